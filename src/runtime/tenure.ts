import { momentOf, msSince, type Moment } from '../base/clock.ts';
import { messageOf } from '../base/errors.ts';
import { takeTurns } from '../base/turns.ts';
import type { RefUpdate, SwapReply } from '../git/refs.ts';
import { runtimeError, unwritten } from './errors.ts';
import { describeOwner, draftLease, readLease } from './lease-record.ts';
import type { LeaseRecord, LeaseSite, StoredLease } from './lease-record.ts';

const BEATS_PER_TTL = 3;
const PUSH_TRIES = 3;

/** An owner's processes stop a little before others may take over. */
const SAFE_SHARE_OF_TTL = 0.9;

/** One owner's time with a lease. Its private fields make the type nominal: only `holdLease` hands one out. */
export class Tenure {
  readonly site: LeaseSite;
  readonly #lost = new AbortController();
  readonly #inTurn = takeTurns();
  readonly #watchers = new Set<(deadline: Moment) => void>();
  readonly #quietAtMs: number;
  #stored: StoredLease;
  /** A moment no later than the last renewal. */
  #renewed: Moment;

  constructor(site: LeaseSite, stored: StoredLease, asked: Moment) {
    this.site = site;
    this.#stored = stored;
    this.#renewed = asked;
    this.#quietAtMs = site.clock.elapsedMs() + stored.record.lingerMs;
  }

  get epoch(): number {
    return this.#stored.record.epoch;
  }

  /** Aborts with a `lease-lost` error when the lease is lost or released. */
  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  /** What this owner or an earlier one last gave to `store`. */
  get data(): string {
    return this.#stored.record.data;
  }

  /** Throws `lease-lost` unless this is still the owner. An overdue lease is renewed. */
  assertHeld(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#refresh();
      if (this.#ageMs() > this.#stored.record.ttlMs / 2) await this.#advance({});
    });
  }

  /** Keeps text in the lease itself, where every machine finds it and no displaced owner can change it. */
  store(data: string): Promise<void> {
    return this.#inTurn(() => this.#advance({ data }));
  }

  /** Writes refs in the lease's own repository, in one transaction with the check of the lease. */
  write(updates: readonly RefUpdate[]): Promise<void> {
    return this.#inTurn(async () => {
      if ((await this.#swap({}, updates)) === 'done') return;
      // Without atomic pushes the write is decided by one swap of the lease, and whoever owns that next finishes it.
      const pending: RefUpdate[] = [];
      for (const update of updates) {
        const from = update.from === undefined ? await this.site.refs.read(update.ref) : update.from;
        pending.push({ ...update, from: from ?? null });
      }
      await this.#advance({ pending });
      const [refusal] = await this.#finishPending();
      if (refusal) throw refusal;
    });
  }

  /** Calls `watcher` now and at each renewal with the moment by which this owner's processes must have stopped. */
  watchDeadline(watcher: (deadline: Moment) => void): () => void {
    this.#watchers.add(watcher);
    watcher(this.#deadline());
    return () => this.#watchers.delete(watcher);
  }

  /** How long a displaced owner's processes may still run. Elapsed time measures it, so no clock needs to be right. */
  lingerMs(): number {
    return Math.max(0, this.#quietAtMs - this.site.clock.elapsedMs());
  }

  /** Waits, unless the lease is lost or the signal aborts first, and then throws the reason. */
  async sleep(durationMs: number, signal?: AbortSignal): Promise<void> {
    const either = AbortSignal.any(signal ? [this.signal, signal] : [this.signal]);
    await this.site.clock.sleep(durationMs, either).finally(() => either.throwIfAborted());
  }

  /** Finishes the last owner's writes, which leaves its late push nothing to change. Refusals were that owner's. */
  async begin(): Promise<void> {
    await this.#inTurn(() => this.#finishPending());
  }

  /** Renews the lease until it is lost or released. */
  async keepAlive(): Promise<void> {
    const { ttlMs } = this.#stored.record;
    while (!this.signal.aborted) {
      try {
        await this.site.clock.sleep(Math.max(ttlMs / BEATS_PER_TTL - this.#ageMs(), ttlMs / 10), this.signal);
        await this.#inTurn(() => this.#advance({}));
      } catch (error) {
        // A renewal that fails is tried again for as long as the lease lasts.
        if (this.#ageMs() > ttlMs) this.#lose(`it could not be renewed: ${messageOf(error)}`);
      }
    }
  }

  async release(): Promise<void> {
    // Where the release fails, the lease is someone else's already or expires by itself. This process need not wait for that.
    const forsake = (): unknown => this.site.forsaken?.add(this.#stored.record.claim);
    await this.#inTurn(() => this.#advance({ released: true })).catch(forsake);
    this.#lose('it was released');
  }

  async #finishPending(): Promise<Error[]> {
    const { pending } = this.#stored.record;
    const refusals: Error[] = [];
    for (const update of pending) {
      let reply = await this.site.refs.swap([update]);
      for (let tries = 1; tries < PUSH_TRIES && reply.status !== 'done'; tries++)
        reply = await this.site.refs.swap([update]);
      if (reply.status !== 'done' && !(await this.#landed([update]))) refusals.push(refused([update], reply));
    }
    if (pending.length > 0) await this.#advance({ pending: [] });
    return refusals;
  }

  async #advance(change: Partial<LeaseRecord>): Promise<void> {
    await this.#swap(change, []);
  }

  async #swap(change: Partial<LeaseRecord>, updates: readonly RefUpdate[]): Promise<'done' | 'not-atomic'> {
    this.signal.throwIfAborted();
    const { ref, refs, clock } = this.site;
    const [current, asked] = [this.#stored, momentOf(clock)];
    const renewal = { beat: current.record.beat + 1, renewedMs: asked.wallMs, lingerMs: this.lingerMs() };
    // A push skips a ref that it does not change, check and all. A local transaction can check without changing.
    const checksOnly = updates.length > 0 && !refs.isRemote;
    const next = checksOnly ? current : await draftLease(this.site, { ...current.record, ...renewal, ...change });
    const reply = await refs.swap([{ ref, from: current.commit, to: next.commit }, ...updates]);
    if (reply.status === 'not-atomic') return reply.status;
    if (reply.status === 'unsure') {
      await this.#refresh();
      const landed = checksOnly ? await this.#landed(updates) : this.#stored.commit === next.commit;
      // An earlier swap whose reply was lost has landed since, so this one started from the wrong commit.
      if (!landed && this.#stored.record.beat > current.record.beat) return this.#swap(change, updates);
      if (!landed) throw refused(updates.length > 0 ? updates : [{ ref }], reply);
    }
    this.#stored = next;
    if (!checksOnly) this.#noteRenewal(asked);
    return 'done';
  }

  async #landed(updates: readonly RefUpdate[]): Promise<boolean> {
    for (const { ref, to } of updates) if ((await this.site.refs.read(ref)) !== to) return false;
    return true;
  }

  async #refresh(): Promise<void> {
    this.signal.throwIfAborted();
    const found = await readLease(this.site, this.#stored);
    if (found?.record.claim === this.#stored.record.claim) this.#stored = found;
    else this.#lose(found ? `it passed to ${describeOwner(found.record)}` : 'its ref was deleted');
    this.signal.throwIfAborted();
  }

  #noteRenewal(asked: Moment): void {
    this.#renewed = asked;
    for (const watcher of this.#watchers) watcher(this.#deadline());
  }

  #deadline(): Moment {
    const safeMs = this.#stored.record.ttlMs * SAFE_SHARE_OF_TTL;
    return { wallMs: this.#renewed.wallMs + safeMs, elapsedMs: this.#renewed.elapsedMs + safeMs };
  }

  #ageMs(): number {
    return msSince(this.#renewed, this.site.clock);
  }

  #lose(cause: string): void {
    const message = `this process no longer owns ${this.site.name}: ${cause}`;
    this.#lost.abort(runtimeError('lease-lost', message, 'let the new owner finish, or run the command again'));
  }
}

function refused(updates: readonly { readonly ref: string }[], reply: SwapReply): Error {
  const reason = reply.status === 'unsure' ? reply.reason : reply.status;
  return unwritten(
    updates.map(({ ref }) => ref).join(', '),
    reason,
    'mend what git reports, then run the command again',
  );
}
