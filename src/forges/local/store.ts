import { setImmediate } from 'node:timers/promises';
import { systemClock } from '../../base/clock.ts';
import { randomId } from '../../base/digest.ts';
import { takeTurns } from '../../base/turns.ts';
import { commitFiles } from '../../git/file-commits.ts';
import { localRefs } from '../../git/refs.ts';
import { remoteRefs } from '../../git/remote-refs.ts';
import { fetchRef } from '../../git/remotes.ts';
import { isAncestor } from '../../git/revisions.ts';
import { readTexts } from '../../git/blobs.ts';
import { listTree } from '../../git/trees.ts';
import type { Project } from '../../project/project.ts';
import { runtimeError, unwritten, tooNew } from '../../runtime/errors.ts';
import { sharedLook } from '../shared-look.ts';
import { BOARD_REF, Records, damaged, parseRecord } from './records.ts';

const VERSION = 1;
const VERSION_FILE = 'version';

/** A swap that is lost means that another writer won, so the board as a whole never stalls. */
const MAX_SWAPS = 200;
const MAX_REFUSALS = 5;
const MAX_BACKOFF_MS = 1500;

export interface Store {
  read(): Promise<Records>;
  /** Applies `change` to the newest board, again after each lost race. It sets records only once it cannot throw. */
  update<T>(change: (records: Records) => T): Promise<T>;
}

interface Snapshot {
  readonly commit: string | undefined;
  readonly byPath: ReadonlyMap<string, unknown>;
}

/** Gives what tells the caller, for when the change is stored. */
type Waiting = (records: Records) => () => void;

/** The board as a line of commits under one ref, which moves only by compare-and-swap. */
export function openStore({ repo, host }: Project, remote: string | undefined): Store {
  const refs = remote ? remoteRefs(repo, remote) : localRefs(repo);
  const inTurn = takeTurns();
  const byBlob = new Map<string, unknown>();
  let latest: Snapshot = { commit: undefined, byPath: new Map() };
  let gathering: { changes: Waiting[]; stored: Promise<void> } | undefined;

  async function refresh(): Promise<Snapshot> {
    const commit = await fetchRef(repo, remote, BOARD_REF, latest.commit);
    if (commit !== latest.commit) latest = { commit, byPath: commit ? await load(commit) : new Map() };
    return latest;
  }

  async function load(commit: string): Promise<Map<string, unknown>> {
    const entries = (await listTree(repo, commit)).filter(({ path }) => path.endsWith('.json'));
    const unread = entries.filter(({ id }) => !byBlob.has(id));
    const [version, ...texts] = await readTexts(repo, [`${commit}:${VERSION_FILE}`, ...unread.map(({ id }) => id)]);
    if (Number(version) > VERSION) throw tooNew(BOARD_REF);
    if (Number(version) !== VERSION) throw damaged(VERSION_FILE);
    unread.forEach(({ id, path }, index) => byBlob.set(id, parseRecord(path, texts[index])));
    const kept = new Set(entries.map(({ id }) => id));
    for (const id of byBlob.keys()) if (!kept.has(id)) byBlob.delete(id);
    return new Map(entries.map(({ id, path }) => [path, byBlob.get(id)]));
  }

  /** Whether the records are now on the board. Throws where the ref refuses a write that no rival explains. */
  async function swap(parent: string | undefined, records: Records): Promise<boolean> {
    const files = new Map([[VERSION_FILE, `${VERSION}\n`], ...records.changed]);
    // The random part keeps two writers from making one commit, which both would take for their own.
    const message = `Change the board\n\nWrite: ${randomId()}\n`;
    const commit = await commitFiles(repo, { parent, message, timeMs: systemClock.wallMs(), files });
    for (let refusals = 1; ; refusals++) {
      const reply = await refs.swap([{ ref: BOARD_REF, from: parent ?? null, to: commit }]);
      if (reply.status !== 'unsure') break;
      const now = await fetchRef(repo, remote, BOARD_REF, parent);
      if (now !== parent) return now !== undefined && isAncestor(repo, commit, now);
      if (refusals === MAX_REFUSALS) {
        const hint = 'check that you may push refs under refs/ratchet/, or name a forge in ratchet.yaml';
        throw unwritten(BOARD_REF, reply.reason, hint);
      }
      await backOff(refusals);
    }
    latest = { commit, byPath: records.byPath };
    return true;
  }

  function backOff(tries: number): Promise<void> {
    return systemClock.sleep(Math.random() * Math.min(25 * 2 ** tries, MAX_BACKOFF_MS), host.signal);
  }

  async function storeAll(changes: readonly Waiting[]): Promise<void> {
    // Lets in the writes that were started together with the first.
    await setImmediate();
    gathering = undefined;
    for (let tries = 1; tries <= MAX_SWAPS; tries++) {
      const { commit, byPath } = await refresh();
      const records = new Records(byPath);
      const answers = changes.map((change) => change(records));
      if (records.changed.size === 0 || (await swap(commit, records))) return answers.forEach((answer) => answer());
      await backOff(tries);
    }
    throw runtimeError('ref-refused', `others changed ${BOARD_REF} first, ${MAX_SWAPS} times`, 'run fewer workers');
  }

  return {
    read: sharedLook(inTurn, async () => new Records((await refresh()).byPath)),
    update: (change) =>
      new Promise((resolve, reject) => {
        const changes: Waiting[] = [];
        gathering ??= { changes, stored: inTurn(() => storeAll(changes)) };
        gathering.stored.catch(reject);
        gathering.changes.push((records) => {
          try {
            const result = change(records);
            return () => resolve(result);
          } catch (error) {
            return () => reject(error);
          }
        });
      }),
  };
}
