import { digest } from '../../base/digest.ts';
import type { Board } from '../../forges/ports.ts';
import type { Lease } from '../../runtime/lease.ts';
import type { Line, Queue } from '../queue.ts';
import { ifFree, leaseCommit, storeIn } from './leases.ts';
import type { Ledger } from './ledger.ts';
import { itemLease, observe, type Observed } from './observe.ts';
import { isListed, labelsFor, type Listed, type Relabel } from './reconcile.ts';
import { assess, type State } from './standing.ts';

/** Ownership of an item, with the facts as they were read after it was taken. */
export interface Claim extends Listed {
  readonly queue: Queue;
  readonly line: Line;
  readonly owned: Lease;
}

export interface Terms {
  /** Whether there is still something to do, now that nobody else can do it. */
  holds(standing: Listed): boolean;
  /** Adds what only the claimant can find out. */
  complete?(observed: Observed): Promise<Observed>;
}

/** Does `work` as an item's one owner. Undefined where someone else was first, or the terms no longer hold. */
export async function withClaim<T>(
  queue: Queue,
  line: Line,
  { order, lease, next }: Listed,
  terms: Terms,
  work: (claim: Claim) => Promise<T>,
): Promise<T | undefined> {
  // Looking is cheaper than losing a race, and leaves no trace.
  if ((await leaseCommit(queue, itemLease(order))) !== lease?.commit) return undefined;
  const locks = next === 'build' ? order.locks : [];
  return withLocks(queue, line, locks.toSorted(), () =>
    ifFree(queue, line, itemLease(order), async (owned) => {
      const seen = await observe(queue, { isHasty: true, own: order.key, despitePlans: true });
      const observed = (await terms.complete?.(seen)) ?? seen;
      const now = assess(observed, observed.line.rules, Date.now()).find((other) => other.order.key === order.key);
      if (!now || !isListed(now) || !terms.holds(now)) return undefined;
      if (next === 'build' && now.order.locks.some((lock) => !locks.includes(lock))) return undefined;
      return work({ ...now, queue, line: observed.line, owned });
    }),
  );
}

/** Two items that share a lock have a lease each, so only a third can decide between them. */
function withLocks<T>(
  queue: Queue,
  line: Line,
  [lock, ...others]: readonly string[],
  work: () => Promise<T | undefined>,
): Promise<T | undefined> {
  if (lock === undefined) return work();
  return ifFree(queue, line, `locks/${digest(lock).slice(0, 16)}`, () => withLocks(queue, line, others, work));
}

export async function record(claim: Claim, ledger: Ledger): Promise<Claim> {
  await storeIn(claim.owned, ledger);
  return { ...claim, ledger };
}

export async function show({ queue, item }: Claim, state: State): Promise<void> {
  const { board } = queue.forge;
  const now = await board.item(item.id);
  if (now) await relabel(board, labelsFor(now, state));
}

/** Single labels, so that none of a person's is lost. */
export async function relabel(board: Board, { id, add, remove }: Relabel): Promise<void> {
  await Promise.all([
    ...add.map((label) => board.ensureLabel(id, label)),
    ...remove.map((label) => board.ensureNoLabel(id, label)),
  ]);
}
