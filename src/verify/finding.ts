/** Strongest first. A verdict's outcome is the strongest severity among its findings, and `green` with notes alone. */
export const SEVERITIES = ['cheated', 'broken', 'regressed', 'red', 'unknown', 'review', 'note'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  /** A code that `ratchet explain` knows. */
  readonly rule: string;
  readonly severity: Severity;
  /** Relative to the repository's top. */
  readonly file: string | null;
  /** Counted from 1. */
  readonly line: number | null;
  /** One line. */
  readonly message: string;
  /** The test concerned, as `FILE::NAME`. */
  readonly test?: string;
  /** Further lines: an assertion's text, or the end of a check's output. */
  readonly detail?: string;
}

/** The message, after its file and line. */
export function placedMessage({ file, line, message }: Finding): string {
  return `${file ? `${file}${line ? `:${line}` : ''}: ` : ''}${message}`;
}
