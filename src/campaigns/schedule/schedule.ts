import { hasErrorCode, messageOf } from '../../base/errors.ts';
import { firstLine } from '../../base/text.ts';
import type { AgentOptions } from '../../flows/agent-runs.ts';
import { openForge } from '../../forges/open.ts';
import type { ScheduleEntry } from '../../project/sections/schedule.ts';
import { homeAt, safeName, type Home } from '../../runtime/home.ts';
import { holdLease, ownerAt, type Lease } from '../../runtime/lease.ts';
import { describeJob, openSchedule, timedSinceMs, type Schedule, type ScheduleOptions } from './entries.ts';
import { runJob } from './jobs.ts';
import { dueTick, nextTick, ticksOf, timesOf } from './ticks.ts';
import type { Ending, Tick, TickEvent, TickFacts } from './ticks.ts';

const KEPT_TICKS = 100;
const DEFAULT_AUDITED_TICKS = 10;

export interface RunScheduleOptions extends ScheduleOptions, AgentOptions {
  /** Runs the latest tick however late it is, unless it has run: for a timer that knows the times itself. */
  readonly tick?: boolean | undefined;
  readonly onBegin?: ((name: string, job: string) => void) | undefined;
}

export interface AuditedEntry {
  readonly name: string;
  readonly cron: string;
  readonly job: string;
  readonly next: string | null;
  /** Oldest first. */
  readonly ticks: readonly Tick[];
}

export type Ran = Ending & { readonly name: string; readonly tick: string | null };

/** Each entry, with its next tick and what became of its latest ones. It runs nothing. */
export async function auditSchedule(
  options: ScheduleOptions & { readonly limit?: number | undefined } = {},
): Promise<AuditedEntry[]> {
  const schedule = await openSchedule(options);
  const timedSince = await timedSinceMs(schedule);
  const audit = async ([name, entry]: Schedule['entries'][number]): Promise<AuditedEntry> => {
    const facts = await factsOf(await homeOf(schedule, name, options), entry);
    const sinceMs = timedSince.get(name) ?? facts.nowMs;
    const ticks = ticksOf({ ...facts, sinceMs }, Math.min(options.limit ?? DEFAULT_AUDITED_TICKS, KEPT_TICKS));
    return { name, cron: timesOf(entry), job: describeJob(entry), next: nextTick(entry, facts.nowMs), ticks };
  };
  return Promise.all(schedule.entries.map(audit));
}

/** Runs the entries that are due, each tick at most once; or the named one now. One that fails stops no other. */
export async function runSchedule(options: RunScheduleOptions = {}): Promise<Ran[]> {
  const schedule = await openSchedule(options);
  const isByHand = options.name !== undefined && !options.tick;
  const askedMs = Date.now();
  const ran: Ran[] = [];
  for (const [name, entry] of schedule.entries) {
    const home = await homeOf(schedule, name, options);
    const timed = options.tick ? { ...entry, catch_up_minutes: Infinity } : entry;
    const tick = isByHand ? null : dueTick({ ...(await factsOf(home, timed)), nowMs: askedMs });
    if (tick === undefined) continue;
    const ending = await holdLease(home.site, undefined, (lease) =>
      runTick({ schedule, home, lease, name, entry, tick }, options),
    ).catch(asSkipped);
    ran.push({ name, tick, ...ending });
  }
  return ran;
}

interface Turn {
  readonly schedule: Schedule;
  readonly home: Home<TickEvent>;
  readonly lease: Lease;
  readonly name: string;
  readonly entry: ScheduleEntry;
  readonly tick: string | null;
}

async function runTick(turn: Turn, { agent, maxAttempts, sandbox, onBegin }: RunScheduleOptions): Promise<Ending> {
  const { schedule, home, lease, name, entry, tick } = turn;
  const journal = await home.journal.roll(lease, (records) => records.slice(-2 * KEPT_TICKS));
  if (tick && journal.records.some(({ event }) => event.type === 'began' && event.tick === tick))
    return { status: 'skipped', reason: 'another process has just run this tick' };
  await journal.append({ type: 'began', tick, cron: timesOf(entry) });
  onBegin?.(name, describeJob(entry));
  const signal = AbortSignal.any([schedule.project.host.signal, lease.signal]);
  const { status, reason } = await runJob(schedule.project, entry, { agent, maxAttempts, sandbox, signal })
    .catch(asSkipped)
    .catch((error: unknown): Ending => {
      signal.throwIfAborted();
      return { status: 'failed', reason: messageOf(error) };
    });
  const ending = { status, reason: firstLine(reason, 300) };
  await journal.append({ type: 'ended', ...ending });
  return ending;
}

/** Overlaps are settled by the lease: the entry's own, or that of the same work begun by hand. */
function asSkipped(error: unknown): Ending {
  if (hasErrorCode(error, 'lease-held')) return { status: 'skipped', reason: messageOf(error) };
  throw error;
}

async function factsOf({ site, journal }: Home<TickEvent>, entry: ScheduleEntry): Promise<TickFacts> {
  const isOwned = (await ownerAt(site)) !== undefined;
  return { entry, isOwned, records: await journal.read(), nowMs: Date.now() };
}

async function homeOf(
  { project, settings }: Schedule,
  name: string,
  { shared }: ScheduleOptions,
): Promise<Home<TickEvent>> {
  const forge = shared ? await openForge(project, { settings }) : undefined;
  return homeAt(forge?.repo ?? project.repo, `schedule/${safeName(name)}`, forge?.leases);
}
