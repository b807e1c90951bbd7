import { appendFileSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { inspect } from 'node:util';
import { MAX_MESSAGE_LENGTH, PLAN_FILE, WHOLE_FILE, type Message, type Plan, type Row } from '../../protocol.ts';

/** Carries the report's path from the preload to the runner's reporter. */
export const REPORT_VARIABLE = 'RATCHET_REPORT';

export interface Report {
  readonly plan: Plan;
  write(message: Message): void;
  row(row: Row): void;
  fault(file: string | undefined, error: unknown, name?: string): void;
}

// Tests replace these with fakes, and the report must get out all the same.
const [append, stringify] = [appendFileSync, JSON.stringify];
const START_FOLDER = process.cwd();

export function openReport(path = process.env[REPORT_VARIABLE] ?? ''): Report {
  const write = (message: Message): void => append(path, `${stringify(message)}\n`);
  const row = (given: Row): void =>
    write({ type: 'row', ...given, message: given.message?.slice(0, MAX_MESSAGE_LENGTH) });
  return {
    plan: JSON.parse(readFileSync(join(dirname(path), PLAN_FILE), 'utf8')) as Plan,
    write,
    row,
    fault: (file, error, name = WHOLE_FILE) =>
      row({ file, name, status: 'failed', isFault: true, ...failure(error, file) }),
  };
}

/** An error's text, and the line of `file` at which its stack passes. */
export function failure(error: unknown, file: string | undefined): Pick<Row, 'message' | 'line'> {
  const { message, stack } = (error ?? {}) as { message?: unknown; stack?: unknown };
  const text = typeof error === 'string' ? error : typeof message === 'string' ? message : inspect(error);
  const frames = typeof stack === 'string' ? stack : text;
  // Mocha shortens the paths in a stack.
  const spellings = file ? [file, encodeURI(file), relative(START_FOLDER, file)] : [];
  const position = spellings.map((name) => frames.split(`${name}:`)[1]).find(Boolean);
  return { message: text.split(/\n\s+at .*:\d+/)[0]?.trim(), line: Number.parseInt(position ?? '', 10) || undefined };
}

/** For runners that share a process with the tests: an error that ends the process is part of the report. */
export function reportCrashes(report: Report): void {
  process.on('uncaughtExceptionMonitor', (error) => {
    if (process.listenerCount('uncaughtException') === 0) report.fault(undefined, error, '(uncaught error)');
  });
}

export function fullName(titles: readonly string[]): string {
  return titles.join(' > ');
}
