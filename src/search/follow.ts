import { stat } from 'node:fs/promises';
import { systemClock, type Clock } from '../base/clock.ts';
import { messageOf } from '../base/errors.ts';
import { ifPresent } from '../base/files.ts';
import type { Repository } from '../git/repository.ts';
import { takeTurns } from '../base/turns.ts';
import { summarise, type RunSummary, type Runs } from './overview.ts';
import type { RunState } from './state.ts';
import { journalFile, readRun, runIds } from './store.ts';

const POLL_MS = 250;
const MAX_POLL_MS = 5000;
/** A pause lasts this many times as long as the look before it, so that a big repository costs a small share of a core. */
const REST_FACTOR = 5;
/** A killed run leaves its journal as it was. Only its lease tells, and asking for that starts git. */
const LIVENESS_MS = 3000;

export interface FollowedRun {
  readonly state: RunState;
  readonly summary: RunSummary;
}

export interface FollowedRuns {
  /** Newest first. */
  readonly runs: readonly FollowedRun[];
  readonly damaged: Runs['damaged'];
}

interface Reading {
  /** The journal's size and time, from before it was read. */
  readonly stamp: string;
  readonly askedMs: number;
  readonly run?: FollowedRun | undefined;
  readonly damage?: string | undefined;
}

/**
 * Returns a function that gives the runs as they now stand, and reads only the journals that changed since its last call.
 * What has not changed is the same object as before: each run, and the whole answer.
 */
export function followRuns(repo: Repository, clock: Clock = systemClock): () => Promise<FollowedRuns> {
  const inTurn = takeTurns();
  let readings = new Map<string, Reading>();
  let answer: FollowedRuns = { runs: [], damaged: [] };
  return () =>
    inTurn(async () => {
      const stamped = await Promise.all((await runIds(repo)).map(async (id) => [id, await stampOf(repo, id)] as const));
      const next = new Map<string, Reading>();
      let hasChanged = stamped.length !== readings.size;
      for (const [id, stamp] of stamped) {
        const known = readings.get(id);
        const reading = await refresh(repo, id, { stamp, askedMs: clock.elapsedMs() }, known);
        hasChanged ||= reading.run !== known?.run || reading.damage !== known?.damage;
        next.set(id, reading);
      }
      readings = next;
      if (hasChanged) answer = collect(readings);
      return answer;
    });
}

/** Yields what `look` gives: at once, and then whenever it is another object. It ends when the signal aborts. */
export async function* changesOf<T>(look: () => Promise<T>, signal: AbortSignal, pollMs = POLL_MS): AsyncGenerator<T> {
  let last: { value: T } | undefined;
  while (!signal.aborted) {
    const startedMs = systemClock.elapsedMs();
    const value = await look();
    const restMs = Math.min(MAX_POLL_MS, (systemClock.elapsedMs() - startedMs) * REST_FACTOR);
    if (!last || last.value !== value) yield value;
    // The first look reads everything, and says nothing of what later ones cost.
    await systemClock.sleep(last ? Math.max(pollMs, restMs) : pollMs, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    last = { value };
  }
}

/** A journal that cannot be looked at is stamped with the reason, and reading it reports that. */
function stampOf(repo: Repository, id: string): Promise<string> {
  return ifPresent(stat(journalFile(repo, id))).then((found) => `${found?.size} ${found?.mtimeMs}`, messageOf);
}

async function refresh(repo: Repository, id: string, now: Reading, known: Reading | undefined): Promise<Reading> {
  const isSame = known?.stamp === now.stamp;
  if (isSame && (known.run?.summary.status !== 'running' || now.askedMs - known.askedMs < LIVENESS_MS)) return known;
  try {
    const state = isSame ? known.run?.state : await readRun(repo, id);
    if (!state) return now;
    const summary = await summarise(repo, state);
    if (isSame && summary.status === 'running') return { ...known, ...now };
    // A run that ended while its lease was asked for is not interrupted.
    const stamp = summary.status === 'interrupted' ? await stampOf(repo, id) : now.stamp;
    if (stamp !== now.stamp) return await refresh(repo, id, { ...now, stamp }, undefined);
    return { ...now, run: { state, summary } };
  } catch (error) {
    return { ...now, damage: messageOf(error) };
  }
}

function collect(readings: ReadonlyMap<string, Reading>): FollowedRuns {
  const all = [...readings];
  return {
    runs: all
      .flatMap(([, { run }]) => run ?? [])
      .toSorted((a, b) => b.state.startedAt.localeCompare(a.state.startedAt)),
    damaged: all.flatMap(([run, { damage }]) => (damage === undefined ? [] : [{ run, message: damage }])),
  };
}
