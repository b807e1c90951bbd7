import { NO_CHANGE, type Outcome, type VerdictData } from '../verify/verdict.ts';
import type { Attempt } from './state.ts';

/** Best first. */
const RANKING: readonly Outcome[] = ['green', 'review', 'red', 'unknown', 'regressed', 'broken', 'cheated'];

type Graded = Pick<Attempt, 'verdict' | 'review'>;

export function isHeld({ review }: Graded): boolean {
  return review !== undefined && review.blocking.length > 0;
}

/** The verdict's outcome, unless a reviewing agent holds the attempt back. */
export function outcomeAfterReview(node: Graded): Outcome {
  return isHeld(node) ? 'review' : node.verdict.outcome;
}

/** Nothing is built on a pruned attempt. Work that was only cut short is not held against itself. */
export function isPruned({ verdict: { outcome, findings }, ending }: Attempt): boolean {
  if (outcome === 'cheated' || findings.some(({ rule }) => rule === 'disk_filled')) return true;
  return ['regressed', 'broken'].includes(outcome) && ending.kind !== 'interrupted';
}

/** Below zero where `a` is the better. */
export function compareStanding(a: Graded, b: Graded): number {
  const rank = (node: Graded): number => RANKING.indexOf(outcomeAfterReview(node));
  const toJudge = ({ verdict }: Graded): number =>
    verdict.outcome === 'review' ? verdict.findings.filter(({ severity }) => severity === 'review').length : 0;
  return (
    rank(a) - rank(b) ||
    Number(isHeld(a)) - Number(isHeld(b)) ||
    b.verdict.score - a.verdict.score ||
    toJudge(a) - toJudge(b)
  );
}

/** Of equals, the last. Changing nothing breaks no check and so scores well, but unfinished work is worth more. */
export function bestOf<Node extends Graded>(nodes: readonly Node[]): Node | undefined {
  const working = nodes.filter(({ verdict }) => !verdict.findings.some(({ message }) => message === NO_CHANGE.message));
  return (working.some(({ verdict }) => verdict.outcome === 'red') ? working : nodes).reduce<Node | undefined>(
    (best, node) => (best && compareStanding(best, node) < 0 ? best : node),
    undefined,
  );
}

export function countedAttempts(attempts: readonly Attempt[]): Attempt[] {
  return attempts.filter(({ verdict }) => verdict.outcome !== 'unknown');
}

/** Those that the budget pays for. */
export function chargedAttempts(attempts: readonly Attempt[]): Attempt[] {
  return countedAttempts(attempts).filter(({ ending }) => ending.kind !== 'interrupted');
}

export function lastRound(attempts: readonly Attempt[]): Attempt[] {
  return attempts.filter(({ round }) => round === attempts.at(-1)?.round);
}

/** Why a node is not green, in the words of its strongest finding. */
export function reasonOf({ verdict, review }: Graded): string | undefined {
  return review?.blocking[0] ?? describeStrongest(verdict);
}

function describeStrongest({ outcome, findings: [first] }: VerdictData): string | undefined {
  if (outcome === 'green' || !first) return undefined;
  return `${first.file ? `${first.file}${first.line ? `:${first.line}` : ''}: ` : ''}${first.message}`;
}
