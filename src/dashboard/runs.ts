import { itemOfRun } from '../delivery/work/job.ts';
import { describeWork } from '../display/runs.ts';
import type { FollowedRun, FollowedRuns } from '../search/follow.ts';
import type { RunSummary } from '../search/overview.ts';
import { searchError } from '../search/errors.ts';
import type { Decision, Stop } from '../search/state.ts';
import { treeOf, type PlacedNode } from '../search/tree.ts';
import { firstLine } from '../base/text.ts';
import { viewOf } from './answers.ts';

const RECENT = 8;
const ASKS: readonly (Stop['reason'] | null)[] = ['question', 'split', 'error'];

export interface RunRow extends RunSummary {
  readonly updatedAt: string;
  /** One line: what its agent is doing, why it needs review, or why it stopped. */
  readonly note: string;
  /** The item of the queue that it works on. */
  readonly item: string | null;
}

export interface Overview {
  /** Changes whenever any run does. */
  readonly revision: string;
  readonly name: string;
  readonly total: number;
  /** Those that wait for a person, the oldest first. */
  readonly waiting: readonly RunRow[];
  readonly running: readonly RunRow[];
  readonly recent: readonly RunRow[];
  readonly damaged: FollowedRuns['damaged'];
}

export interface RunView extends RunRow {
  readonly statement: string;
  readonly base: string;
  /** The short name of the branch that it started from. */
  readonly branch: string | null;
  readonly stop: Stop | null;
  readonly decision: Decision | null;
  readonly nodes: readonly PlacedNode[];
}

export const rowOf = viewOf((run: FollowedRun): RunRow => ({
  ...run.summary,
  updatedAt: run.state.updatedAt,
  note: firstLine(noteOn(run)),
  item: itemOfRun(run.state.id) ?? null,
}));

export const runViewOf = viewOf((run: FollowedRun): RunView => {
  const { task, base, branch, end, decision } = run.state;
  return {
    ...rowOf(run),
    statement: task.statement,
    base: base.id,
    branch: branch?.replace('refs/heads/', '') ?? null,
    stop: end?.stop ?? null,
    decision: decision ?? null,
    nodes: treeOf(run.state),
  };
});

export function overviewOf({ runs, damaged }: FollowedRuns): Omit<Overview, 'revision' | 'name'> {
  const latestOfTask = new Map(runs.toReversed().map((run) => [run.state.task.id, run]));
  // A later run of the same task answers an earlier one's question, but does not decide what that one parked.
  const isWaiting = (run: FollowedRun): boolean => {
    const { status, stopped, item, partOf } = rowOf(run);
    const asks = status === 'interrupted' || (status === 'ended' && ASKS.includes(stopped));
    return (
      item === null &&
      partOf === null &&
      (status === 'at-gate' || (asks && latestOfTask.get(run.state.task.id) === run))
    );
  };
  const isRunning = ({ summary }: FollowedRun): boolean => summary.status === 'running';
  const settled = runs
    .filter((run) => !isWaiting(run) && !isRunning(run) && run.summary.status !== 'at-gate')
    .map(rowOf);
  return {
    total: runs.length,
    waiting: runs.filter(isWaiting).map(rowOf).toReversed(),
    running: runs.filter(isRunning).map(rowOf),
    recent: settled.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt)).slice(0, RECENT),
    damaged,
  };
}

export function runNamed({ runs, damaged }: FollowedRuns, id: string): FollowedRun {
  const found = runs.find(({ state }) => state.id === id);
  if (found) return found;
  const damage = damaged.find(({ run }) => run === id)?.message;
  throw searchError(
    'unknown-run',
    damage ?? `this repository has no run "${id}"`,
    damage ? 'restore it from a backup, or move it away' : 'a run is recorded only in the clone where it ran',
  );
}

function noteOn({ state, summary }: FollowedRun): string {
  const { decision, end } = state;
  if (decision) return decision.reason ?? `by ${decision.by.replace(/ <.*/, '')}`;
  if (summary.status === 'at-gate') {
    const reason = end?.verdict?.findings.find(({ severity }) => severity === 'review');
    return reason?.message ?? (summary.outcome === 'green' ? '' : (end?.stop.message ?? ''));
  }
  if (end) return end.stop.message;
  return summary.status === 'interrupted' ? 'It stopped before its end, and nothing is lost.' : describeWork(state);
}
