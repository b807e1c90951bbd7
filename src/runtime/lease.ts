import { hostname } from 'node:os';
import { momentOf, systemClock } from '../base/clock.ts';
import { livenessOf, ownId } from '../base/owner.ts';
import { localRefs, type RefUpdate } from '../git/refs.ts';
import { remoteRefs } from '../git/remote-refs.ts';
import type { Repository } from '../git/repository.ts';
import { describeOwner, readLease, standingOf, type LeaseSite, type Owner } from './lease-record.ts';
import { takeOver } from './takeover.ts';
import { Tenure } from './tenure.ts';

const LOCAL_TTL_MS = 60_000;

/** Each heartbeat is a push, and hosts ask for few of those. */
const REMOTE_TTL_MS = 10 * 60_000;

const forsaken = new Set<string>();

/** Proof of ownership. Code that writes takes one. */
export type Lease = Tenure;

export interface LeasePlace {
  /** Keeps the lease on this remote, so that it holds between machines. */
  readonly remote?: string | undefined;
  /** Keeps it under `refs/heads`, for a host that accepts no other refs. All who share a lease must agree on this. */
  readonly asBranch?: boolean;
}

export interface LeaseOptions extends LeasePlace {
  /** How long the lease outlasts its last heartbeat. */
  readonly ttlMs?: number | undefined;
}

export interface LeaseOwner extends Owner {
  readonly epoch: number;
  /** For a person: the process, its machine and when it began. */
  readonly description: string;
}

/** Does `work` as the one owner of `name`, which must be fit for a ref. Throws `lease-held` if there is another. */
export function withLease<T>(
  repo: Repository,
  name: string,
  work: (lease: Lease) => Promise<T>,
  options: LeaseOptions = {},
): Promise<T> {
  return holdLease(leaseSite(repo, name, options), options.ttlMs, work);
}

export function leaseOwner(repo: Repository, name: string, place: LeasePlace = {}): Promise<LeaseOwner | undefined> {
  return ownerAt(leaseSite(repo, name, place));
}

/** Writes refs where the lease lives, and only while it is held. Throws `lease-lost` or `ref-refused`. */
export function writeRefs(lease: Lease, updates: readonly RefUpdate[]): Promise<void> {
  return lease.write(updates);
}

export function leaseSite(repo: Repository, name: string, { remote, asBranch }: LeasePlace): LeaseSite {
  const self = { id: ownId(), pid: process.pid, host: hostname() };
  const ref = `refs/${remote && asBranch ? 'heads/' : ''}ratchet/leases/${name}`;
  const refs = remote ? remoteRefs(repo, remote) : localRefs(repo);
  return { name, ref, refs, clock: systemClock, self, forsaken, livenessOf };
}

export async function holdLease<T>(
  site: LeaseSite,
  ttlMs: number | undefined,
  work: (lease: Lease) => Promise<T>,
): Promise<T> {
  const asked = momentOf(site.clock);
  const stored = await takeOver(site, ttlMs ?? (site.refs.isRemote ? REMOTE_TTL_MS : LOCAL_TTL_MS));
  const lease = new Tenure(site, stored, asked);
  const heartbeats = lease.keepAlive();
  try {
    await lease.begin();
    return await work(lease);
  } finally {
    await lease.release();
    await heartbeats;
  }
}

export async function ownerAt(site: LeaseSite): Promise<LeaseOwner | undefined> {
  const record = (await readLease(site))?.record;
  if (!record || standingOf(record, site) !== 'held') return undefined;
  return { ...record.owner, epoch: record.epoch, description: describeOwner(record) };
}
