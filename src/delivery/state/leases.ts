import { baseError, hasErrorCode } from '../../base/errors.ts';
import { readRefMessages } from '../../git/ref-messages.ts';
import { tooNew } from '../../runtime/errors.ts';
import { describeOwner, readLease, standingOf, type LeaseSite } from '../../runtime/lease-record.ts';
import { leaseSite, withLease, type Lease } from '../../runtime/lease.ts';
import type { Line, Queue } from '../queue.ts';

const VERSION = 1;

/** One of the queue's leases, as it was seen. */
export interface Seen {
  readonly commit: string;
  /** Describes the owner, while there is one. */
  readonly owner: string | undefined;
  readonly data: unknown;
}

function siteOf({ forge }: Queue, name: string): LeaseSite {
  return leaseSite(forge.repo, `queue/${name}`, forge.leases);
}

/** All of the queue's leases by name, for the price of one. */
export async function readLeases(queue: Queue): Promise<Map<string, Seen>> {
  const { forge, known } = queue;
  const site = siteOf(queue, '');
  const leases = new Map<string, Seen>();
  for (const found of await readRefMessages(forge.repo, forge.leases.remote, site.ref, known.messages)) {
    const refs = { ...site.refs, read: () => Promise.resolve(found.commit), readMessage: () => Promise.resolve(found) };
    const record = (await readLease({ ...site, ref: found.ref, refs }))?.record;
    if (!record) continue;
    const owner = standingOf(record, site) === 'held' ? describeOwner(record) : undefined;
    leases.set(found.ref.slice(site.ref.length), { commit: found.commit, owner, data: decode(record.data, found.ref) });
  }
  return leases;
}

/** Where a lease's ref stands now. */
export function leaseCommit(queue: Queue, name: string): Promise<string | undefined> {
  const { refs, ref } = siteOf(queue, name);
  return refs.read(ref);
}

/** Does `work` as the owner of a lease. Undefined where there is another. */
export async function ifFree<T>(
  { forge }: Queue,
  { rules }: Line,
  name: string,
  work: (lease: Lease) => Promise<T>,
): Promise<T | undefined> {
  let isOwner = false;
  const own = (lease: Lease): Promise<T> => {
    isOwner = true;
    return work(lease);
  };
  try {
    return await withLease(forge.repo, `queue/${name}`, own, { ...forge.leases, ttlMs: rules.leaseMs });
  } catch (error) {
    if (!isOwner && hasErrorCode(error, 'lease-held')) return undefined;
    throw error;
  }
}

export function storeIn(lease: Lease, data: object): Promise<void> {
  return lease.store(JSON.stringify({ version: VERSION, data }));
}

function decode(text: string, ref: string): unknown {
  if (text === '') return undefined;
  let stored: { version: number; data: unknown };
  try {
    stored = JSON.parse(text) as typeof stored;
  } catch (cause) {
    throw baseError('state-damaged', `${ref} holds no record of the queue`, 'point it back, or delete it', { cause });
  }
  if (stored.version > VERSION) throw tooNew(ref);
  return stored.data;
}
