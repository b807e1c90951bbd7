import { systemClock } from '../base/clock.ts';
import { isPassing } from './errors.ts';
import { openQueue } from './queue.ts';
import { observe } from './state/observe.ts';
import { assess, type State } from './state/standing.ts';
import { itemStatus, type ItemStatus } from './status.ts';
import { outlastingOutage } from './work/outage.ts';
import { workOn, type WorkEvent, type WorkOptions } from './work/work.ts';

const WORTH_SAYING: readonly State[] = ['in-review', 'changes-requested', 'needs-human', 'done'];

/** `was` is null for how an item stood when the watch began. */
export type WatchEvent =
  | WorkEvent
  | { readonly kind: 'changed'; readonly item: ItemStatus; readonly was: State | null };

export interface WatchOptions extends Omit<WorkOptions, 'until' | 'parallel' | 'item' | 'onEvent'> {
  /** Answers commands and, after each decision, reworks that item or takes the next. */
  readonly auto?: boolean | undefined;
  /** Looks one time, where it would otherwise poll until it is stopped. */
  readonly once?: boolean | undefined;
  readonly onEvent: (event: WatchEvent) => void;
}

/** Tells of the items that this user last worked on. Without `auto` it writes nothing. */
export async function watch(options: WatchOptions): Promise<void> {
  const { auto, once, onEvent } = options;
  const queue = await openQueue(options);
  let seen: Map<string, State> | undefined;
  let pollMs = 0;

  const look = async (): Promise<void> => {
    const self = await queue.forge.host.self();
    const observed = await observe(queue);
    pollMs = observed.line.rules.pollMs;
    const standings = assess(observed, observed.line.rules, Date.now());
    const own = standings.filter(({ ledger }) => ledger.by === self);
    const before = seen;
    seen = new Map(own.map(({ order, state }) => [order.key, state]));
    const changed = own.filter(
      ({ order, state }) =>
        WORTH_SAYING.includes(state) && (before ? before.get(order.key) !== state : state !== 'done'),
    );
    for (const standing of changed)
      onEvent({ kind: 'changed', item: itemStatus(standing), was: before?.get(standing.order.key) ?? null });
    if (!auto) return;
    const commanded = standings.filter(({ chapter, next }) => chapter && next);
    for (const { order } of new Set([...own.filter(({ next }) => next === 'rework'), ...commanded]))
      await workOn(queue, { ...options, until: 'once', item: order.slug });
    const isDecided = ({ state, pull }: (typeof own)[number]): boolean => state === 'done' || pull?.state === 'closed';
    const decisions = before ? changed.filter(isDecided).length : 0;
    for (let taken = 0; taken < decisions; taken++) await workOn(queue, { ...options, until: 'once' });
  };

  await outlastingOutage(queue, { until: once ? 'once' : undefined, onEvent }, look);
  if (once) return;
  for (;;) {
    await systemClock.sleep(pollMs, queue.project.host.signal);
    await look().catch((error: unknown) => {
      if (!isPassing(error)) throw error;
      onEvent({ kind: 'trouble', error });
    });
  }
}
