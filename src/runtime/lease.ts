import { hostname } from 'node:os';
import { systemClock } from '../base/clock.ts';
import { livenessOf, ownId } from '../base/owner.ts';
import { localRefs, type RefUpdate } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import { describeOwner, readLease, standingOf, type LeaseSite, type Owner } from './lease-record.ts';
import { takeOver } from './takeover.ts';
import { Tenure, momentOf } from './tenure.ts';

const LOCAL_TTL_MS = 60_000;

/** Proof of ownership. Code that writes takes one. */
export type Lease = Tenure;

export interface LeaseOptions {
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
  return holdLease(leaseSite(repo, name), options.ttlMs ?? LOCAL_TTL_MS, work);
}

export function leaseOwner(repo: Repository, name: string): Promise<LeaseOwner | undefined> {
  return ownerAt(leaseSite(repo, name));
}

/** Writes refs where the lease lives, and only while it is held. Throws `lease-lost` or `ref-refused`. */
export function writeRefs(lease: Lease, updates: readonly RefUpdate[]): Promise<void> {
  return lease.write(updates);
}

export function leaseSite(repo: Repository, name: string): LeaseSite {
  const self = { id: ownId(), pid: process.pid, host: hostname() };
  return { name, ref: `refs/ratchet/leases/${name}`, refs: localRefs(repo), clock: systemClock, self, livenessOf };
}

export async function holdLease<T>(site: LeaseSite, ttlMs: number, work: (lease: Lease) => Promise<T>): Promise<T> {
  const asked = momentOf(site.clock);
  const lease = new Tenure(site, await takeOver(site, ttlMs), asked);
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
