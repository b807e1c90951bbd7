import { firstLine } from '../base/text.ts';
import type { Repository } from '../git/repository.ts';
import type { Budget } from '../project/policy.ts';
import { openProject, type ProjectOptions } from '../project/project.ts';
import { passes, type Outcome } from '../verify/verdict.ts';
import { bestCandidate } from './park.ts';
import { countedAttempts, outcomeAfterReview } from './standing.ts';
import type { RunState, Spend, StopReason } from './state.ts';
import { findRun, isRunning, listRuns } from './store.ts';
import { treeOf, type PlacedNode } from './tree.ts';

export interface RunSummary {
  readonly run: string;
  readonly title: string;
  readonly partOf: string | null;
  /** `ended` has nothing that could land by itself. */
  readonly status: 'running' | 'interrupted' | 'at-gate' | 'ended' | 'approved' | 'rejected';
  /** The best candidate's. */
  readonly outcome: Outcome | null;
  readonly score: number | null;
  readonly attempts: number;
  readonly stopped: StopReason | null;
  readonly commit: string | null;
  readonly startedAt: string;
  readonly spend: Spend;
  readonly budget: Budget;
}

export interface Runs {
  /** Newest first. */
  readonly runs: readonly RunSummary[];
  readonly damaged: readonly { readonly run: string; readonly message: string }[];
}

export async function summarise(repo: Repository, state: RunState): Promise<RunSummary> {
  const { id, task, end, decision, startedAt, spend, budget } = state;
  const best = bestCandidate(state);
  const canLand = !state.partOf && end?.commit && end.verdict && passes(end.verdict.outcome);
  return {
    run: id,
    title: firstLine(task.statement),
    partOf: state.partOf ? `a ${state.partOf.kind}` : null,
    status:
      decision?.decision ??
      (end ? (canLand ? 'at-gate' : 'ended') : (await isRunning(repo, id)) ? 'running' : 'interrupted'),
    outcome: best ? outcomeAfterReview(best) : null,
    score: best?.verdict.score ?? null,
    attempts: countedAttempts(state.attempts).length,
    stopped: end?.stop.reason ?? null,
    commit: end?.commit ?? null,
    startedAt,
    spend,
    budget,
  };
}

export async function runs(options: ProjectOptions & { readonly limit?: number | undefined } = {}): Promise<Runs> {
  const { repo } = await openProject(options);
  const damaged: Runs['damaged'][number][] = [];
  const onDamaged = (run: string, { message }: Error): void => {
    damaged.push({ run, message });
  };
  const states = await listRuns(repo, { limit: options.limit, onDamaged });
  return { runs: await Promise.all(states.map((state) => summarise(repo, state))), damaged };
}

export type RunTree = RunSummary & { readonly nodes: readonly PlacedNode[] };

/** A run's tree; by default the latest's. */
export async function tree(options: ProjectOptions & { readonly run?: string | undefined } = {}): Promise<RunTree> {
  const { repo } = await openProject(options);
  const state = await findRun(repo, options.run);
  return { ...(await summarise(repo, state)), nodes: treeOf(state) };
}
