import type { Clock } from '../base/clock.ts';
import { baseError } from '../base/errors.ts';
import type { Liveness } from '../base/owner.ts';
import type { RefUpdate, Refs } from '../git/refs.ts';
import { tooNew } from './errors.ts';

const VERSION = 1;

export interface Owner {
  readonly id: string;
  readonly pid: number;
  readonly host: string;
}

/** A lease's ref, and all of the world that its protocol touches. */
export interface LeaseSite {
  readonly name: string;
  readonly ref: string;
  readonly refs: Refs;
  readonly clock: Clock;
  readonly self: Owner;
  /** The claims that this process has left where it could not reach the ref to say so. */
  readonly forsaken?: Set<string>;
  livenessOf(ownerId: string): Liveness;
}

/** The message of the commit that a lease's ref points at. */
export interface LeaseRecord {
  readonly epoch: number;
  readonly owner: Owner;
  /** Tells two claims by one process apart, so that no two commits are ever the same. */
  readonly claim: string;
  readonly beat: number;
  readonly sinceMs: number;
  readonly renewedMs: number;
  readonly ttlMs: number;
  /** A release leaves the record in place, since deleting the ref would reset the epoch. */
  readonly released: boolean;
  /** For how much longer, at most, a displaced owner's processes may run. */
  readonly lingerMs: number;
  /** Writes that are decided but perhaps not yet made, on a host without atomic pushes. */
  readonly pending: readonly RefUpdate[];
  /** Text that passes from owner to owner. */
  readonly data: string;
}

export interface StoredLease {
  readonly commit: string;
  readonly record: LeaseRecord;
}

/** Reads the lease. Where the ref is still at `known`, that costs one look at the ref. */
export async function readLease({ ref, refs }: LeaseSite, known?: StoredLease): Promise<StoredLease | undefined> {
  const commit = await refs.read(ref);
  if (commit === undefined) return undefined;
  if (commit === known?.commit) return known;
  const found = await refs.readMessage(ref, commit);
  return { commit: found.commit, record: decode(found.message, ref) };
}

/** Makes the record's commit. Nothing points at it yet. */
export async function draftLease({ name, refs }: LeaseSite, record: LeaseRecord): Promise<StoredLease> {
  const message = `Lease on ${name}\n\n${JSON.stringify({ version: VERSION, ...record })}\n`;
  const parents = [...new Set(record.pending.map(({ to }) => to))];
  return { commit: await refs.writeMessage(message, parents), record };
}

function decode(message: string, ref: string): LeaseRecord {
  let record: (LeaseRecord & { version?: number }) | null;
  try {
    record = JSON.parse(message.slice(message.indexOf('\n\n'))) as typeof record;
  } catch (error) {
    throw damaged(ref, error);
  }
  if ((record?.version ?? 0) > VERSION) throw tooNew(ref);
  if (record?.version !== VERSION || !Number.isInteger(record.epoch)) throw damaged(ref);
  return record;
}

function damaged(ref: string, cause?: unknown): Error {
  const hint = 'point the ref back at its last lease commit, or delete it if its work is finished';
  return baseError('state-damaged', `${ref} does not hold a lease`, hint, { cause });
}

/** `gone`: the owner let go or died, and its processes with it. `expired`: it may only be paused or cut off. */
export function standingOf(record: LeaseRecord, site: LeaseSite): 'held' | 'expired' | 'gone' {
  if (record.released || site.forsaken?.has(record.claim) || site.livenessOf(record.owner.id) === 'dead') return 'gone';
  // A renewal dated far ahead comes from a wrong clock, and must not hold the lease until then.
  return Math.abs(site.clock.wallMs() - record.renewedMs) > record.ttlMs ? 'expired' : 'held';
}

export function describeOwner({ owner, sinceMs }: LeaseRecord): string {
  return `process ${owner.pid} on ${owner.host} since ${new Date(sinceMs).toISOString()}`;
}
