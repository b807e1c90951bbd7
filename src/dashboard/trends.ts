import { curvesOf, type Curve } from '../campaigns/asymptote.ts';
import { metricHistoryOf, type MetricHistory } from '../campaigns/history.ts';
import type { FollowedRuns } from '../search/follow.ts';
import { viewOf } from './answers.ts';
import { rowOf, type RunRow } from './runs.ts';

export interface Cycle {
  readonly title: string;
  readonly endedMs: number;
  readonly ms: number;
  /** Its page, as the parts of an address. */
  readonly place: readonly string[];
}

export interface Trends {
  readonly metrics: readonly MetricHistory[];
  /** All runs together, then each agent's where there are several. */
  readonly curves: readonly Curve[];
  /** Of the runs that landed outside the queue. */
  readonly cycles: readonly Cycle[];
  readonly costs: readonly { readonly atMs: number; readonly usd: number }[];
}

export const trendsOf = viewOf(({ runs }: FollowedRuns): Trends => {
  const states = runs.map(({ state }) => state);
  const byAgent = curvesOf(states, 'agent');
  return {
    metrics: metricHistoryOf(states),
    curves: [...curvesOf(states), ...(byAgent.length > 1 ? byAgent : [])],
    cycles: runs
      .map(rowOf)
      .filter(({ status, item }) => status === 'approved' && item === null)
      .map(cycleOf),
    costs: states.flatMap(({ startedAt, spend: { usd } }) =>
      usd === undefined ? [] : { atMs: Date.parse(startedAt), usd },
    ),
  };
});

function cycleOf({ run, title, startedAt, updatedAt }: RunRow): Cycle {
  const endedMs = Date.parse(updatedAt);
  return { title, endedMs, ms: endedMs - Date.parse(startedAt), place: ['runs', run] };
}
