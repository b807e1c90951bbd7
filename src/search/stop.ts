import type { Outbox } from '../agents/agent.ts';
import { counted } from '../base/text.ts';
import type { Budget } from '../project/policy.ts';
import type { Finding } from '../verify/finding.ts';
import { repeatedFinding } from './findings.ts';
import { chargedAttempts, isHeld, lastRound, outcomeAfterReview } from './standing.ts';
import { commitAt, type Attempt, type RunState, type Spend, type Stop } from './state.ts';

const MAX_BARREN_FAILURES = 3;

export const GREEN: Stop = { reason: 'green', message: 'the verifier is satisfied' };
export const FOR_REVIEW: Stop = { reason: 'review', message: 'nothing fails, and a person must judge what is listed' };

export function hasGreen({ attempts }: RunState): boolean {
  return attempts.some((attempt) => outcomeAfterReview(attempt) === 'green');
}

/** Which limit on time, money or tokens is reached, if any. */
export function spentLimit({ minutes, usd, tokens = Infinity }: Budget, spend: Spend): string | undefined {
  if (spend.ms >= minutes * 60_000) return counted(minutes, 'minute');
  if ((spend.usd ?? 0) >= usd) return `$${usd}`;
  return (spend.tokens ?? 0) >= tokens ? counted(tokens, 'token') : undefined;
}

/** The ways out that a round's agents took. While one sibling still tries, nobody has given up. */
export function saidIn(round: readonly Attempt[]): Pick<Outbox, 'question' | 'split' | 'giveUp'> {
  const all = (note: 'question' | 'split' | 'giveUp'): string[] => round.flatMap(({ outbox }) => outbox[note] ?? []);
  const giveUps = all('giveUp');
  return {
    question: all('question')[0],
    split: all('split')[0],
    giveUp: giveUps.length === round.length ? giveUps[0] : undefined,
  };
}

/** Why the run ends after its latest round; undefined where it goes on. */
export function stopOf(state: RunState, spend: Spend): Stop | undefined {
  if (hasGreen(state)) return GREEN;
  const { attempts, budget } = state;
  const latest = lastRound(attempts);
  const { question, split, giveUp } = saidIn(latest);
  if (question !== undefined) return { reason: 'question', message: question };
  if (split !== undefined) return { reason: 'split', message: split };

  const [repeated] = latest.flatMap((attempt) => repeatedFinding(state, attempt) ?? []);
  if (repeated) return { reason: 'review', message: `the reviewing agent raised the same finding twice: ${repeated}` };
  // A review goes back to the agent once.
  const review = attempts.find((attempt) => attempt.verdict.outcome === 'review' && !isHeld(attempt));
  if (review && (!latest.includes(review) || latest.some((attempt) => isTolerable(state, attempt)))) return FOR_REVIEW;
  if (giveUp !== undefined) return { reason: 'gave-up', message: giveUp };

  const isUsedUp = chargedAttempts(attempts).length >= budget.attempts;
  const limit = isUsedUp ? counted(budget.attempts, 'attempt') : spentLimit(budget, spend);
  if (!limit) return faultOf(state);
  return review || attempts.some(isHeld)
    ? FOR_REVIEW
    : { reason: 'budget', message: `the budget of ${limit} is spent` };
}

function isTolerable({ tolerated = [] }: RunState, attempt: Attempt): boolean {
  const isExcused = ({ severity, rule }: Finding): boolean =>
    severity === 'note' || (severity === 'review' && tolerated.includes(rule));
  return !isHeld(attempt) && attempt.verdict.findings.every(isExcused);
}

/** Faults that further turns will not mend. Resuming the run gives them another chance. */
export function faultOf(state: RunState): Stop | undefined {
  const recent = state.attempts.slice(state.resumedAfter);
  if (recent.length >= 2 && recent.slice(-2).every(({ verdict }) => verdict.outcome === 'unknown')) {
    return { reason: 'error', message: 'twice in a row, Ratchet could not tell' };
  }
  const isBarren = ({ ending, commit, parent }: Attempt): boolean =>
    (ending.kind === 'failed' || ending.kind === 'silent') && commit.tree === commitAt(state, parent).tree;
  const ending = recent.at(-1)?.ending;
  if (recent.length < MAX_BARREN_FAILURES || !recent.slice(-MAX_BARREN_FAILURES).every(isBarren)) return undefined;
  const cause = ending?.kind === 'failed' ? ending.message : 'it stayed silent';
  return {
    reason: 'error',
    message: `the agent failed ${MAX_BARREN_FAILURES} times in a row and changed nothing: ${cause}`,
  };
}
