import { hasErrorCode, messageOf, type RatchetError } from '../../base/errors.ts';
import { systemClock } from '../../base/clock.ts';
import { carryBoard } from '../../forges/local/carry.ts';
import type { ProjectOptions } from '../../project/project.ts';
import type { RunProgress } from '../../search/progress.ts';
import { ship, type ShipEvent } from '../deploy/gate/ship.ts';
import { isPassing, queueError } from '../errors.ts';
import { openQueue, type Queue } from '../queue.ts';
import type { Claim } from '../state/claim.ts';
import type { Listed } from '../state/reconcile.ts';
import { assess } from '../state/standing.ts';
import { findStanding, whyIdle, whyNotStarted } from '../status.ts';
import { outlastingOutage } from './outage.ts';
import { worked, type Worked } from './hand-off.ts';
import { doJob, type AgentOptions } from './job.ts';
import { tend, withJob, type Tended } from './tend.ts';

/** Looks that start nothing before the queue counts as idle, where each still finds something to mend or to lose. */
const MAX_BARREN_LOOKS = 5;
const MAX_FAILING_ITEMS = 3;

export type WorkEvent =
  | ShipEvent
  | { readonly kind: 'claimed'; readonly item: number; readonly slug: string; readonly job: Worked['job'] }
  | { readonly kind: 'progress'; readonly item: number; readonly progress: RunProgress }
  | { readonly kind: 'worked'; readonly worked: Worked }
  /** These two come only from a worker that goes on polling. */
  | { readonly kind: 'idle'; readonly reason: string }
  | { readonly kind: 'trouble'; readonly error: RatchetError };

export interface WorkOptions extends ProjectOptions, AgentOptions {
  /** `once`: one item, or one for each of `parallel`. By default it polls until it is stopped. */
  readonly until?: 'once' | 'idle' | undefined;
  /** How many items are worked on at once. */
  readonly parallel?: number | undefined;
  /** Works on this item alone. */
  readonly item?: string | undefined;
  /** Resolves when the next look need not wait for the poll. */
  readonly woken?: ((signal: AbortSignal) => Promise<void>) | undefined;
  readonly onEvent?: ((event: WorkEvent) => void) | undefined;
}

export interface WorkResult {
  readonly worked: readonly Worked[];
  /** Why nothing more can start, or the one `item` that was asked for. Null where something can. */
  readonly idle: string | null;
}

/** Takes items from the queue, and offers each for review or gives it back. It merges only under `gate: after-deploy`. */
export async function work(options: WorkOptions = {}): Promise<WorkResult> {
  return workOn(await openQueue(options), options);
}

export async function workOn(queue: Queue, options: WorkOptions): Promise<WorkResult> {
  const shift = new Shift(queue, options);
  const last = await shift.run().finally(() => shift.drain());
  return { worked: shift.worked, idle: last.startable.length > 0 ? null : idleReason(last, options) };
}

function idleReason({ observed }: Tended, { item }: WorkOptions): string {
  const standings = assess(observed, observed.line.rules, Date.now());
  return item === undefined ? whyIdle(standings, observed.line) : whyNotStarted(findStanding(standings, item));
}

/** One process's time at the queue. However many items it works on, it polls once. */
class Shift {
  readonly worked: Worked[] = [];
  readonly #queue: Queue;
  readonly #options: WorkOptions;
  readonly #running = new Map<number, Promise<void>>();
  /** Items that ended in a fault of the agent's, with none that did not since. */
  readonly #failing = new Set<number>();
  #fault: { readonly error: unknown } | undefined;

  constructor(queue: Queue, options: WorkOptions) {
    this.#queue = queue;
    this.#options = options;
  }

  async run(): Promise<Tended> {
    const { until } = this.#options;
    let last = await outlastingOutage(this.#queue, this.#options, () =>
      carryBoard(this.#queue.forge).then(() => this.#look(false)),
    );
    for (let barren = 0, wasHasty = false; ;) {
      const started = await this.#fill(last);
      if (until === 'once' && started > 0) {
        await this.drain();
        this.#rethrow();
        return this.#look(true);
      }
      barren = started > 0 ? 0 : barren + 1;
      const isSure = !wasHasty && !last.isStale && last.startable.length === 0;
      if (this.#running.size > 0) await this.#pause(last);
      else if (started === 0 && (isSure || barren >= MAX_BARREN_LOOKS)) {
        if (until) return last;
        this.#options.onEvent?.({ kind: 'idle', reason: idleReason(last, this.#options) });
        await this.#pause(last);
      }
      this.#rethrow();
      wasHasty = started > 0;
      last = await this.#look(wasHasty, last);
    }
  }

  async drain(): Promise<void> {
    await Promise.all(this.#running.values());
  }

  /** A worker that polls outlasts a forge that is down, and a broken plan. */
  async #look(isHasty: boolean, last?: Tended): Promise<Tended> {
    const { sandbox, item } = this.#options;
    try {
      const seen = await tend(this.#queue, { sandbox, isHasty });
      const tended = (await this.#ship(seen)) ? { ...(await tend(this.#queue, { sandbox })), isStale: true } : seen;
      for (const error of tended.troubles) this.#options.onEvent?.({ kind: 'trouble', error });
      if (item === undefined) return tended;
      const { order } = findStanding(tended.observed.entries, item);
      return { ...tended, startable: tended.startable.filter((other) => other.order.key === order.key) };
    } catch (error) {
      if (!last || !this.#outlasts(error)) throw error;
      return { ...last, startable: [], isStale: false };
    }
  }

  async #ship({ observed, shippable }: Tended): Promise<boolean> {
    const { item } = this.#options;
    const only = item === undefined ? undefined : findStanding(observed.entries, item).order.key;
    const due = shippable.map(({ order }) => order.key).filter((key) => only === undefined || key === only);
    return due.length > 0 && ship(this.#queue, observed.line, due, this.#options);
  }

  #outlasts(error: unknown): boolean {
    if (!isPassing(error) || this.#options.until || this.#queue.project.host.signal.aborted) return false;
    this.#options.onEvent?.({ kind: 'trouble', error });
    return true;
  }

  /** Until an item ends or the next poll is due. */
  async #pause({ observed }: Tended): Promise<void> {
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, this.#queue.project.host.signal]);
    const isFull = this.#running.size >= (this.#options.parallel ?? 1);
    const poll = isFull
      ? []
      : [
          systemClock.sleep(observed.line.rules.pollMs, signal),
          ...(this.#options.woken ? [this.#options.woken(signal)] : []),
        ];
    await Promise.race([...this.#running.values(), ...poll]).finally(() => over.abort());
  }

  /** What this worker has just returned goes last, so that one bad item cannot keep it from the others. */
  async #fill(tended: Tended): Promise<number> {
    const returns = ({ item }: Listed): number =>
      this.worked.filter((done) => done.item === item.id && done.ending === 'returned').length;
    const { parallel = 1, until } = this.#options;
    let started = 0;
    for (const standing of tended.startable.toSorted((a, b) => returns(a) - returns(b))) {
      if ((until === 'once' ? started : this.#running.size) >= parallel || this.#fault) break;
      if (!this.#running.has(standing.item.id) && (await this.#start(tended, standing))) started++;
    }
    return started;
  }

  /** Resolves as soon as it is known whether the item is ours. */
  #start(tended: Tended, standing: Listed): Promise<boolean> {
    const { id } = standing.item;
    return new Promise((resolve) => {
      const claimed = withJob(this.#queue, tended, standing, this.#options, (claim) => {
        resolve(true);
        return this.#work(claim);
      });
      const ended = claimed
        .then((done) => done && this.#note(done))
        .catch((error: unknown) => {
          if (hasErrorCode(error, 'lease-lost')) this.#note(worked(standing, 'lost', messageOf(error)));
          else if (!this.#outlasts(error)) this.#fault ??= { error };
        })
        .finally(() => {
          this.#running.delete(id);
          resolve(false);
        });
      this.#running.set(id, ended);
    });
  }

  #work(claim: Claim): Promise<Worked> {
    const { agent, reviewer, maxAttempts, sandbox, onEvent } = this.#options;
    const item = claim.item.id;
    onEvent?.({ kind: 'claimed', item, slug: claim.order.slug, job: claim.next === 'rework' ? 'rework' : 'build' });
    return doJob(claim, { agent, reviewer, maxAttempts, sandbox }, (progress) =>
      onEvent?.({ kind: 'progress', item, progress }),
    );
  }

  #note(done: Worked): void {
    this.worked.push(done);
    this.#options.onEvent?.({ kind: 'worked', worked: done });
    if (done.stopped === 'error') this.#failing.add(done.item);
    else this.#failing.clear();
    if (this.#failing.size < MAX_FAILING_ITEMS) return;
    const message = `${MAX_FAILING_ITEMS} items in a row ended in a fault, the last because ${done.reason}`;
    this.#fault ??= {
      error: queueError('worker-stopped', message, 'see `ratchet doctor`, and try the agent with `ratchet run`'),
    };
  }

  #rethrow(): void {
    this.#queue.project.host.signal.throwIfAborted();
    if (this.#fault) throw this.#fault.error;
  }
}
