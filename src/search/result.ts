import type { Outcome, VerdictData } from '../verify/verdict.ts';
import { searchError } from './errors.ts';
import { settledAt } from './findings.ts';
import { countedAttempts, outcomeAfterReview } from './standing.ts';
import { lineTo, type Attempt, type Review, type RunState, type Spend, type Stop, type StopReason } from './state.ts';

export interface RunResult {
  readonly run: string;
  /** The verdict's, or `review` where a reviewing agent holds the candidate back. */
  readonly outcome: Outcome;
  /** The best candidate, squashed on the base. Null where there is none to offer. */
  readonly commit: string | null;
  readonly attempts: number;
  readonly stopped: StopReason;
  readonly message: string;
  readonly problem: Stop['problem'] | null;
  readonly verdict: VerdictData | null;
  /** The reviewing agent's findings on the candidate, and those that need not be raised again. */
  readonly review: (Review & { readonly settled: readonly string[] }) | null;
  readonly spend: Spend;
  /** What the agent noticed and left. Its word, never evidence, as are the next two. */
  readonly findings: readonly string[];
  readonly summary: string | null;
  /** The other Markdown files that the candidate's attempts left in the outbox, by name less `.md`. */
  readonly notes: Readonly<Record<string, string>>;
}

export function resultOf(state: RunState): RunResult {
  const { id, end, attempts, spend } = state;
  if (!end)
    throw searchError('unknown-run', `the run ${id} was rejected before its end`, 'start another with `ratchet run`');
  const { stop, commit, verdict } = end;
  const line = lineTo(state, end.node ?? 0);
  const review = line.at(-1)?.review;
  return {
    run: id,
    outcome: end.node !== null && verdict ? outcomeAfterReview({ verdict, review }) : 'unknown',
    commit,
    attempts: countedAttempts(attempts).length,
    stopped: stop.reason,
    message: stop.message,
    problem: stop.problem ?? null,
    verdict,
    review: review ? { ...review, settled: settledAt(state, end.node ?? 0) } : null,
    spend,
    findings: [...new Set(attempts.flatMap(({ outbox }) => outbox.findings))],
    summary: summaryOf(line) ?? null,
    notes: Object.fromEntries(line.flatMap(({ outbox }) => Object.entries(outbox.notes ?? {}))),
  };
}

export function summaryOf(line: readonly Attempt[]): string | undefined {
  return line.findLast(({ outbox }) => outbox.summary)?.outbox.summary;
}
