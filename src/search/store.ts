import { join } from 'node:path';
import { randomId } from '../base/digest.ts';
import { RatchetError } from '../base/errors.ts';
import { listFolder } from '../base/files.ts';
import { remember } from '../base/memo.ts';
import type { Repository } from '../git/repository.ts';
import type { Project } from '../project/project.ts';
import { appendReceipts, type Claim } from '../receipts/chain.ts';
import { signingKey } from '../receipts/keys.ts';
import { openJournal, readJournal, type Journal, type JournalRecord } from '../runtime/journal.ts';
import { leaseOwner, withLease } from '../runtime/lease.ts';
import { searchError } from './errors.ts';
import { stateOf, type RunEvent, type RunState } from './state.ts';

export function newRunId(): string {
  return `${new Date()
    .toISOString()
    .replace(/\D/g, '')
    .replace(/^(\d{8})(\d{6}).*/, '$1-$2')}-${randomId(2)}`;
}

export function runFile(repo: Repository, id: string, name: string): string {
  return join(repo.stateDir, 'runs', id, name);
}

export function journalFile(repo: Repository, id: string): string {
  return runFile(repo, id, 'journal.jsonl');
}

export function receiptsFile(repo: Repository, id: string): string {
  return runFile(repo, id, 'receipts.jsonl');
}

export function evidenceFolder(repo: Repository, id: string): string {
  return runFile(repo, id, 'evidence');
}

export function attemptRef(id: string, node: number | 'gate'): string {
  return `refs/ratchet/runs/${id}/${node}`;
}

export function prunedRef(id: string, node: number): string {
  return `refs/ratchet/pruned/${id}-${node}`;
}

/** `stateOf` turns any first part of these into the run as it then stood. */
export function readRecords(repo: Repository, id: string): Promise<readonly JournalRecord<RunEvent>[]> {
  return readJournal<RunEvent>(journalFile(repo, id));
}

export async function readRun(repo: Repository, id: string): Promise<RunState | undefined> {
  return stateOf(id, await readRecords(repo, id));
}

/** Ids start with the second in which the run began, so only this many need reading to find the latest. */
const RECENT = 20;

type OnDamaged = (id: string, error: RatchetError) => void;

export function recentRuns(repo: Repository, onDamaged?: OnDamaged): Promise<RunState[]> {
  return listRuns(repo, { limit: RECENT, onDamaged });
}

/** Oldest first. */
export async function runIds(repo: Repository): Promise<string[]> {
  return (await listFolder(join(repo.stateDir, 'runs'))).toSorted();
}

/** Newest first. A damaged journal is an error, unless `onDamaged` takes it. */
export async function listRuns(
  repo: Repository,
  {
    limit = Infinity,
    onDamaged,
  }: { readonly limit?: number | undefined; readonly onDamaged?: OnDamaged | undefined } = {},
): Promise<RunState[]> {
  const runs: RunState[] = [];
  for (const id of (await runIds(repo)).slice(-limit)) {
    const run = await readRun(repo, id).catch((error: unknown) => {
      if (!onDamaged || !(error instanceof RatchetError)) throw error;
      onDamaged(id, error);
    });
    if (run) runs.push(run);
  }
  return runs.toSorted((a, b) => b.startedAt.localeCompare(a.startedAt));
}

/** The run of that id, or of that start or end of one. With no name, the latest. */
export async function findRun(repo: Repository, name: string | undefined): Promise<RunState> {
  const ids = await runIds(repo);
  const [id, other] = name ? ids.filter((known) => known.startsWith(name) || known.endsWith(name)) : [];
  const run = name === undefined ? await latestRun(repo, ids) : id && !other ? await readRun(repo, id) : undefined;
  if (run) return run;
  const message =
    name === undefined ? 'this repository has no run yet' : `${other ? 'more than one' : 'no'} run is named "${name}"`;
  const hint = ids.length > 0 ? `the latest are ${ids.slice(-3).join(', ')}` : 'start one with `ratchet run`';
  throw searchError('unknown-run', message, hint);
}

/** Runs that began in the same second are told apart by their journals. */
async function latestRun(repo: Repository, ids: readonly string[]): Promise<RunState | undefined> {
  const secondOf = (id: string): string => id.replace(/-[^-]*$/, '');
  let latest: RunState | undefined;
  for (const id of ids.toReversed()) {
    if (latest && secondOf(id) !== secondOf(latest.id)) break;
    const run = await readRun(repo, id);
    if (run && (!latest || run.startedAt > latest.startedAt)) latest = run;
  }
  return latest;
}

export async function isRunning(repo: Repository, id: string): Promise<boolean> {
  return (await leaseOwner(repo, `run-${id}`)) !== undefined;
}

/** A run's journal and receipts, open to its one owner. */
export interface OwnedRun {
  readonly id: string;
  readonly journal: Journal<RunEvent>;
  state(): RunState;
  /** Returns the chain's new head. */
  sign(...claims: Claim[]): Promise<string>;
}

export async function ownRun<T>({ repo, host }: Project, id: string, work: (run: OwnedRun) => Promise<T>): Promise<T> {
  const key = await signingKey(host);
  return withLease(repo, `run-${id}`, async (lease) => {
    const journal = await openJournal<RunEvent>(journalFile(repo, id), lease);
    const states = new Map<number, RunState | undefined>();
    const state = (): RunState => {
      const { records } = journal;
      if (!states.has(records.length)) states.clear();
      const found = remember(states, records.length, () => stateOf(id, records));
      if (!found) throw searchError('unknown-run', `the run ${id} never started`, 'start one with `ratchet run`');
      return found;
    };
    return work({
      id,
      journal,
      state,
      sign: (...claims) => appendReceipts({ file: receiptsFile(repo, id), run: id, key, lease }, claims),
    });
  });
}
