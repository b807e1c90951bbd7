import { join } from 'node:path';
import { randomId } from '../base/digest.ts';
import { listFolder } from '../base/files.ts';
import type { Repository } from '../git/repository.ts';
import type { Project } from '../project/project.ts';
import { appendReceipts, type Claim } from '../receipts/chain.ts';
import { signingKey } from '../receipts/keys.ts';
import { openJournal, readJournal, type Journal } from '../runtime/journal.ts';
import { withLease } from '../runtime/lease.ts';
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

export function receiptsFile(repo: Repository, id: string): string {
  return runFile(repo, id, 'receipts.jsonl');
}

export async function readRun(repo: Repository, id: string): Promise<RunState | undefined> {
  return stateOf(id, await readJournal<RunEvent>(runFile(repo, id, 'journal.jsonl')));
}

/** Ids start with the second in which the run began, so only this many need reading to find the latest. */
const RECENT = 20;

/** The latest runs, newest first. */
export async function recentRuns(repo: Repository): Promise<RunState[]> {
  const ids = (await listFolder(join(repo.stateDir, 'runs'))).toSorted().slice(-RECENT);
  const runs = await Promise.all(ids.map((id) => readRun(repo, id)));
  return runs.filter((run) => run !== undefined).toSorted((a, b) => b.startedAt.localeCompare(a.startedAt));
}

/** The run of that id, or of that start or end of one. With no name, the latest. */
export async function findRun(repo: Repository, name: string | undefined): Promise<RunState> {
  const ids = await listFolder(join(repo.stateDir, 'runs'));
  const [id, other] = name ? ids.filter((known) => known.startsWith(name) || known.endsWith(name)) : [];
  const run = name === undefined ? (await recentRuns(repo))[0] : id && !other ? await readRun(repo, id) : undefined;
  if (run) return run;
  const message =
    name === undefined ? 'this repository has no run yet' : `${other ? 'more than one' : 'no'} run is named "${name}"`;
  const hint =
    ids.length > 0 ? `the latest are ${ids.toSorted().slice(-3).join(', ')}` : 'start one with `ratchet run`';
  throw searchError('unknown-run', message, hint);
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
    const journal = await openJournal<RunEvent>(runFile(repo, id, 'journal.jsonl'), lease);
    const state = (): RunState => {
      const found = stateOf(id, journal.records);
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
