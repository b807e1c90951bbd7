import { firstLine } from '../base/text.ts';
import { lineTo, type Attempt, type Review, type RunState } from './state.ts';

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

/** The finished reviews on the way from the root to a node, oldest first. A sibling's says nothing of this line. */
function reviewsTo(state: Pick<RunState, 'attempts'>, number: number): Review[] {
  return lineTo(state, number).flatMap(({ review }) => (review && !review.isUnfinished ? review : []));
}

/** The blocking findings that a child of this node is to mend. */
export function openAt(state: Pick<RunState, 'attempts'>, number: number): readonly string[] {
  return reviewsTo(state, number).at(-1)?.blocking ?? [];
}

/** Advice is settled once it is given, and a blocking finding once a later review on its line no longer raises it. */
export function settledAt(state: Pick<RunState, 'settled' | 'attempts'>, number: number): string[] {
  const open = openAt(state, number);
  const raised = reviewsTo(state, number).flatMap(({ advisory, blocking }) => [...advisory, ...blocking]);
  return [...new Set([...state.settled, ...raised.filter((finding) => !isAmong(open, finding)).map(titleOf)])];
}

/** A blocking finding that an attempt was told of, and that its own review raises again. */
export function repeatedFinding(state: Pick<RunState, 'attempts'>, { parent, review }: Attempt): string | undefined {
  const before = lineTo(state, parent).findLast((earlier) => earlier.review)?.review?.blocking ?? [];
  const repeated = review?.blocking.find((finding) => isAmong(before, finding));
  return repeated && titleOf(repeated);
}
