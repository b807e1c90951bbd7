import { join } from 'node:path';
import { listFolder, removeFolder } from '../base/files.ts';
import { evict, sweepScratch } from '../base/folders.ts';
import { deleteRefs, listRefs } from '../git/ref-lists.ts';
import { openProject, type ProjectOptions } from '../project/project.ts';
import { summarise } from './overview.ts';
import { attemptRef, listRuns, runFile } from './store.ts';

const DEFAULT_DAYS = 14;
const DAY_MS = 24 * 60 * 60_000;
const KEPT_FILES = ['journal.jsonl', 'receipts.jsonl', 'evidence'];
const CACHES = ['anchors', 'copies', 'dependencies', 'history', 'parsed', 'results'];

export interface GcOptions extends ProjectOptions {
  /** Runs that were last touched more recently than this are left alone. */
  readonly days?: number | undefined;
  readonly dryRun?: boolean | undefined;
}

export interface Collected {
  /** The runs whose attempts and transcripts were let go. */
  readonly runs: readonly string[];
  readonly refs: number;
  /** Those that are under way, can be resumed, wait at the gate, or are too young. */
  readonly kept: number;
}

/** Lets go of the attempts and transcripts of old, finished runs, and of idle caches. Journals and receipts stay. */
export async function gc(options: GcOptions = {}): Promise<Collected> {
  const { days = DEFAULT_DAYS, dryRun = false } = options;
  const { repo } = await openProject(options);
  // What a damaged journal owns is not known, so it is left alone.
  const [states, refs] = await Promise.all([
    listRuns(repo, { onDamaged: () => undefined }),
    listRefs(repo, ['refs/ratchet/runs', 'refs/ratchet/pruned']),
  ]);
  const finished = new Set<string>();
  for (const state of states) {
    const { status, stopped } = await summarise(repo, state);
    const isOver = state.decision !== undefined || (status === 'ended' && stopped !== 'error');
    if (isOver && Date.now() - Date.parse(state.updatedAt) >= days * DAY_MS) finished.add(state.id);
  }
  const runOf = (ref: string): string => ref.replace(/^refs\/ratchet\/\w+\/(.*)[-/]\w+$/, '$1');
  // The larger work may still stand on a part's commit.
  const needed = new Set(states.filter(({ partOf }) => partOf).map(({ id }) => attemptRef(id, 'gate')));
  const unwanted = refs.filter((ref) => finished.has(runOf(ref)) && !needed.has(ref));
  if (!dryRun) {
    await deleteRefs(repo, unwanted);
    for (const id of finished) {
      const names = (await listFolder(runFile(repo, id, '.'))).filter((name) => !KEPT_FILES.includes(name));
      await Promise.all(names.map((name) => removeFolder(runFile(repo, id, name))));
    }
    // The edits of a turn that was cut short lie on top of what the caches hold.
    const caches = states.some(({ openTurns, decision }) => openTurns.length > 0 && !decision) ? [] : CACHES;
    await Promise.all([sweepScratch(repo.stateDir), ...caches.map((name) => evict(join(repo.stateDir, name), 0))]);
  }
  return { runs: [...new Set(unwanted.map(runOf))], refs: unwanted.length, kept: states.length - finished.size };
}
