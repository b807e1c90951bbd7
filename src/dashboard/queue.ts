import type { Sighting } from '../delivery/follow.ts';
import { metricsOf, type Metrics } from '../delivery/metrics.ts';
import type { Entry } from '../delivery/state/observe.ts';
import type { QueueStatus } from '../delivery/status.ts';
import { viewOf } from './answers.ts';
import type { Cycle } from './trends.ts';

export interface QueueView extends Pick<QueueStatus, 'items' | 'branch' | 'next' | 'idle' | 'paused'> {
  /** Otherwise pull requests are decided on their host. */
  readonly decidesHere: boolean;
  readonly metrics: Metrics | null;
  readonly cycles: readonly Cycle[];
}

const NO_QUEUE: QueueView = {
  items: [],
  branch: '',
  next: null,
  idle: null,
  paused: null,
  decidesHere: false,
  metrics: null,
  cycles: [],
};

const sightedView = viewOf(({ queue, observed: { entries }, status }: Sighting): QueueView => {
  const { items, branch, next, idle, paused } = status;
  const decidesHere = queue.forge.host.recordReview !== undefined;
  return {
    items,
    branch,
    next,
    idle,
    paused,
    decidesHere,
    metrics: metricsOf(entries),
    cycles: entries.flatMap(cycleOf),
  };
});

export function queueViewOf(sighting: Sighting | null): QueueView {
  return sighting ? sightedView(sighting) : NO_QUEUE;
}

function cycleOf(entry: Entry): Cycle[] {
  const { order, pull } = entry;
  const ms = pull?.state === 'merged' ? metricsOf([entry]).cycleTime.medianMs : null;
  return ms === null ? [] : [{ title: order.title, endedMs: pull?.closedMs ?? 0, ms, place: ['queue', order.slug] }];
}
