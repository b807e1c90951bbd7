import { randomId } from '../base/digest.ts';
import { runtimeError, unwritten } from './errors.ts';
import { describeOwner, draftLease, readLease, standingOf } from './lease-record.ts';
import type { LeaseRecord, LeaseSite, StoredLease } from './lease-record.ts';

/** A lost race is tried again only if the winner has let go already, so a few tries are plenty. */
const MAX_TRIES = 5;

/** Takes a free lease with the next epoch. Of any number of racers, the swap lets one through. */
export async function takeOver(site: LeaseSite, ttlMs: number): Promise<StoredLease> {
  const claim = randomId();
  let previous = await readLease(site);
  let reason = '';
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    refuseIfHeld(previous, site);
    const next = await draftLease(site, successor(previous?.record, site, claim, ttlMs));
    const reply = await site.refs.swap([{ ref: site.ref, from: previous?.commit ?? null, to: next.commit }]);
    if (reply.status === 'done') return next;
    if (reply.status === 'unsure') reason = reply.reason;
    previous = await readLease(site, previous).catch((error: unknown) => {
      site.forsaken?.add(claim);
      throw error;
    });
    if (previous?.record.claim === claim) return previous;
  }
  refuseIfHeld(previous, site);
  const hint = 'check that you may write this ref, then run the command again';
  throw unwritten(site.ref, reason, hint);
}

function refuseIfHeld(stored: StoredLease | undefined, site: LeaseSite): void {
  if (!stored || standingOf(stored.record, site) !== 'held') return;
  const message = `${site.name} is owned by ${describeOwner(stored.record)}`;
  throw runtimeError('lease-held', message, 'wait for that process to finish, or end it and run the command again');
}

function successor(previous: LeaseRecord | undefined, site: LeaseSite, claim: string, ttlMs: number): LeaseRecord {
  const nowMs = site.clock.wallMs();
  const displacedMs = previous && standingOf(previous, site) !== 'gone' ? previous.ttlMs : 0;
  return {
    epoch: (previous?.epoch ?? 0) + 1,
    owner: site.self,
    claim,
    beat: 0,
    sinceMs: nowMs,
    renewedMs: nowMs,
    ttlMs,
    released: false,
    lingerMs: Math.max(previous?.lingerMs ?? 0, displacedMs),
    pending: previous?.pending ?? [],
    data: previous?.data ?? '',
  };
}
