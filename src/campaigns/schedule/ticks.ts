import { Cron } from 'croner';
import type { ScheduleEntry } from '../../project/sections/schedule.ts';
import type { JournalRecord } from '../../runtime/journal.ts';

const DEFAULT_CATCH_UP_MINUTES = 60;

export interface Ending {
  readonly status: 'ran' | 'failed' | 'skipped';
  readonly reason: string;
}

export type TickEvent =
  /** `tick` is null for a run by hand. `cron` tells when the entry's times were changed. */
  | { readonly type: 'began'; readonly tick: string | null; readonly cron: string }
  | ({ readonly type: 'ended' } & Ending);

export type TickRecords = readonly JournalRecord<TickEvent>[];

export interface Tick {
  /** When it was due; for a run by hand, when it began. */
  readonly at: string;
  readonly status: Ending['status'] | 'running' | 'interrupted' | 'missed' | 'due';
  readonly reason: string;
  readonly byHand: boolean;
}

/** One time that the job was started. */
interface Start {
  readonly tick: string | null;
  readonly cron: string;
  readonly beganAt: string;
  /** Absent while it runs, and for good where it was killed. */
  readonly end?: (Ending & { readonly at: string }) | undefined;
}

export interface TickFacts {
  readonly entry: ScheduleEntry;
  readonly records: TickRecords;
  /** Whether a live process holds the entry's lease. */
  readonly isOwned: boolean;
  readonly nowMs: number;
  /** When the entry got these times. No earlier tick was missed. */
  readonly sinceMs?: number | undefined;
}

export function nextTick({ cron, timezone }: ScheduleEntry, nowMs: number): string | null {
  return new Cron(cron, { timezone }).nextRun(new Date(nowMs))?.toISOString() ?? null;
}

export function timesOf({ cron, timezone }: ScheduleEntry): string {
  return timezone ? `${cron} ${timezone}` : cron;
}

/** The latest tick, if it is still to be run. Earlier ones are never made up for. */
export function dueTick(facts: TickFacts): string | undefined {
  return ticksOf(facts, 1).find(({ status }) => status === 'due')?.at;
}

/** What became of the latest ticks and runs by hand, oldest first. It is derived, so a tick that nobody saw has its reason too. */
export function ticksOf(facts: TickFacts, count: number): Tick[] {
  const { entry, nowMs, sinceMs = 0 } = facts;
  const starts = startsIn(facts.records);
  // Ticks from before the entry had these times, or before anything ran it, were never expected.
  const first = starts[starts.findLastIndex(({ cron }) => cron !== timesOf(entry)) + 1];
  const isAfterFirst = (at: string): boolean => first !== undefined && at >= first.beganAt;
  const times = new Cron(entry.cron, { timezone: entry.timezone })
    .previousRuns(count + 1, new Date(nowMs + 1000))
    .filter((date) => date.getTime() <= nowMs)
    .map((date) => date.toISOString());
  const unstarted = times
    .filter((at, index) => index === 0 || isAfterFirst(at))
    .filter((at) => !starts.some(({ tick }) => tick === at))
    .map((at): Tick => ({ at, byHand: false, ...whyNotStarted(facts, starts, at, at === times[0]) }))
    .filter(({ at, status }) => status !== 'missed' || isAfterFirst(at) || Date.parse(at) >= sinceMs);
  const started = starts.slice(-count).map((start): Tick => {
    const { status, reason } = start.end ?? unended(facts.isOwned && start === starts.at(-1));
    return { at: start.tick ?? start.beganAt, byHand: start.tick === null, status, reason };
  });
  return [...started, ...unstarted].toSorted((a, b) => a.at.localeCompare(b.at)).slice(-count);
}

function startsIn(records: TickRecords): Start[] {
  return records.flatMap(({ at, event }, index) => {
    const next = records[index + 1];
    const end = next?.event.type === 'ended' ? { ...next.event, at: next.at } : undefined;
    return event.type === 'began' ? { tick: event.tick, cron: event.cron, beganAt: at, end } : [];
  });
}

function unended(isOwned: boolean): Pick<Tick, 'status' | 'reason'> {
  return isOwned
    ? { status: 'running', reason: 'it is still going' }
    : { status: 'interrupted', reason: 'its process ended early; the next tick goes on with its work' };
}

function whyNotStarted(
  { entry, isOwned, nowMs }: TickFacts,
  starts: readonly Start[],
  at: string,
  isLatest: boolean,
): Pick<Tick, 'status' | 'reason'> {
  const earlier = starts.findLast(({ beganAt }) => beganAt <= at);
  if (earlier && (earlier.end ? earlier.end.at > at : isOwned && earlier === starts.at(-1)))
    return { status: 'skipped', reason: `the run that began at ${earlier.beganAt} was still going` };
  const minutes = entry.catch_up_minutes ?? DEFAULT_CATCH_UP_MINUTES;
  if (isLatest && nowMs - Date.parse(at) <= minutes * 60_000) return { status: 'due', reason: 'it has not begun yet' };
  const reason =
    starts.length === 0
      ? 'nothing has ever run this entry; see `ratchet schedule install`'
      : `nothing called \`ratchet schedule run\` in time`;
  return { status: 'missed', reason };
}
