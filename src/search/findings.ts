import { firstLine } from '../base/text.ts';
import type { Attempt, RunState } from './state.ts';

/** A review finding is known by its first line, whatever its case, marks and line numbers. */
function keyOf(finding: string): string {
  return (
    titleOf(finding)
      .toLowerCase()
      .match(/\p{L}+/gu) ?? [finding]
  ).join(' ');
}

export function titleOf(finding: string): string {
  return firstLine(finding.replace(/^[#\s]+/, ''));
}

export function isAmong(findings: readonly string[], finding: string): boolean {
  return findings.some((other) => keyOf(other) === keyOf(finding));
}

/** Advice is settled once it is given, and a blocking finding once a later review no longer raises it. */
export function settledIn({ settled, attempts }: Pick<RunState, 'settled' | 'attempts'>): string[] {
  const reviews = attempts.flatMap(({ review }) => review ?? []);
  const open = reviews.at(-1)?.blocking ?? [];
  const raised = reviews.flatMap(({ advisory, blocking }) => [...advisory, ...blocking]);
  return [...new Set([...settled, ...raised.filter((finding) => !isAmong(open, finding)).map(titleOf)])];
}

/** A blocking finding that an attempt was told of, and that its own review raises again. */
export function repeatedFinding(attempts: readonly Attempt[]): string | undefined {
  const last = attempts.findLast(({ review }) => review);
  const before = attempts.findLast(({ review, round }) => review && round !== last?.round);
  const repeated = last?.review?.blocking.find((finding) => isAmong(before?.review?.blocking ?? [], finding));
  return repeated && titleOf(repeated);
}
