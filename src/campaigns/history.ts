import type { MetricSetting } from '../project/policy.ts';
import { openProject, type ProjectOptions } from '../project/project.ts';
import { remember } from '../base/memo.ts';
import type { RunState } from '../search/state.ts';
import { listRuns } from '../search/store.ts';
import { passes } from '../verify/verdict.ts';

export interface MetricPoint {
  readonly at: string;
  readonly run: string;
  readonly commit: string;
  readonly value: number;
  /** `base`: what a run started from. `candidate`: what it ended with, which passed and need not have landed. */
  readonly kind: 'base' | 'candidate';
}

export interface MetricHistory {
  readonly name: string;
  readonly direction: MetricSetting['direction'];
  /** Oldest first, and each tree once. */
  readonly points: readonly MetricPoint[];
}

/** Each metric's values over time, from the verdicts of recorded runs. It measures nothing. */
export async function metricHistory(options: ProjectOptions = {}): Promise<MetricHistory[]> {
  return metricHistoryOf(await listRuns((await openProject(options)).repo));
}

export function metricHistoryOf(runs: readonly RunState[]): MetricHistory[] {
  const series = new Map<string, Pick<MetricHistory, 'direction'> & { readonly byTree: Map<string, MetricPoint> }>();
  for (const state of runs.toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))) {
    const { id: run, base, end, startedAt, decision } = state;
    const verdict = end?.verdict?.metrics ? end.verdict : state.rootVerdict;
    const commit = verdict === end?.verdict && decision?.decision !== 'rejected' ? end?.commit : undefined;
    for (const [name, movement] of Object.entries(verdict?.metrics ?? {})) {
      const { byTree } = remember(series, name, () => ({ direction: movement.direction, byTree: new Map() }));
      remember(byTree, base.tree, () => ({ at: startedAt, run, commit: base.id, value: movement.base, kind: 'base' }));
      if (!commit || !verdict || !passes(verdict.outcome)) continue;
      const at = new Date(Date.parse(startedAt) + state.spend.ms).toISOString();
      remember(byTree, verdict.tree, () => ({ at, run, commit, value: movement.candidate, kind: 'candidate' }));
    }
  }
  return [...series].map(([name, { direction, byTree }]) => ({
    name,
    direction,
    points: [...byTree.values()].toSorted((a, b) => a.at.localeCompare(b.at)),
  }));
}
