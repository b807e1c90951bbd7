import { counted } from '../base/text.ts';
import type { Budget } from '../project/policy.ts';
import type { Outcome } from '../verify/verdict.ts';
import type { Attempt, RunState, Spend, Stop } from './state.ts';

/** Best first. */
const RANKING: readonly Outcome[] = ['green', 'review', 'red', 'unknown', 'regressed', 'broken', 'cheated'];
const MAX_BARREN_FAILURES = 3;

/** Nothing is built on a pruned attempt. Work that was only cut short is not held against itself. */
export function isPruned({ verdict: { outcome }, ending }: Attempt): boolean {
  return outcome === 'cheated' || (['regressed', 'broken'].includes(outcome) && ending.kind !== 'interrupted');
}

/** Of equals, the latest. */
export function bestOf(attempts: readonly Attempt[]): Attempt | undefined {
  const rank = ({ verdict }: Attempt): number => RANKING.indexOf(verdict.outcome);
  return attempts.toSorted((a, b) => rank(a) - rank(b) || b.verdict.score - a.verdict.score || b.number - a.number)[0];
}

/** The attempt to go on from; undefined for the base. */
export function select(attempts: readonly Attempt[]): Attempt | undefined {
  const last = attempts.at(-1);
  if (last && !isPruned(last)) {
    const best = bestOf(attempts);
    // An attempt may give up some lint or tidiness for a while, but not targets that were already won.
    if (last.ending.kind === 'interrupted' || last.verdict.parts.targets >= (best?.verdict.parts.targets ?? 0))
      return last;
  }
  return bestOf(attempts.filter((attempt) => !isPruned(attempt)));
}

export function countedAttempts(attempts: readonly Attempt[]): Attempt[] {
  return attempts.filter(({ verdict }) => verdict.outcome !== 'unknown');
}

/** Which limit on time, money or tokens is reached, if any. */
export function spentLimit({ minutes, usd, tokens = Infinity }: Budget, spend: Spend): string | undefined {
  if (spend.ms >= minutes * 60_000) return counted(minutes, 'minute');
  if ((spend.usd ?? 0) >= usd) return `$${usd}`;
  return (spend.tokens ?? 0) >= tokens ? counted(tokens, 'token') : undefined;
}

/** Why the run ends here; undefined where it goes on. */
export function stopOf(state: RunState, spend: Spend): Stop | undefined {
  const { attempts, budget } = state;
  const last = attempts.at(-1);
  if (last?.verdict.outcome === 'green') return { reason: 'green', message: 'the verifier is satisfied' };
  const charged = countedAttempts(attempts).filter(({ ending }) => ending.kind !== 'interrupted');
  const limit = charged.length >= budget.attempts ? counted(budget.attempts, 'attempt') : spentLimit(budget, spend);
  const review = attempts.find(({ verdict }) => verdict.outcome === 'review');
  const forReview: Stop = { reason: 'review', message: 'nothing fails, and a person must judge what is listed' };

  const { question, split, giveUp } = last?.outbox ?? {};
  if (question !== undefined) return { reason: 'question', message: question };
  if (split !== undefined) return { reason: 'split', message: split };
  // A review goes back to the agent once.
  if (review && review !== last) return forReview;
  if (giveUp !== undefined) return { reason: 'gave-up', message: giveUp };
  if (limit) return review ? forReview : { reason: 'budget', message: `the budget of ${limit} is spent` };
  return faultOf(state);
}

/** Faults that further turns will not mend. Resuming the run gives them another chance. */
function faultOf({ attempts, base, resumedAfter }: RunState): Stop | undefined {
  const recent = attempts.slice(resumedAfter);
  if (recent.length >= 2 && recent.slice(-2).every(({ verdict }) => verdict.outcome === 'unknown')) {
    return { reason: 'error', message: 'twice in a row, Ratchet could not tell' };
  }
  const isBarren = ({ ending, commit, parent }: Attempt): boolean =>
    (ending.kind === 'failed' || ending.kind === 'silent') &&
    commit.tree === (attempts[parent - 1]?.commit ?? base).tree;
  const ending = recent.at(-1)?.ending;
  if (recent.length < MAX_BARREN_FAILURES || !recent.slice(-MAX_BARREN_FAILURES).every(isBarren)) return undefined;
  const cause = ending?.kind === 'failed' ? ending.message : 'it stayed silent';
  return {
    reason: 'error',
    message: `the agent failed ${MAX_BARREN_FAILURES} times in a row and changed nothing: ${cause}`,
  };
}
