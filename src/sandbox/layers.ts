import { execFile } from 'node:child_process';
import { link, mkdir } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { promisify } from 'node:util';
import { byRecency, cacheFolder, touch } from '../base/folders.ts';
import { conversionsOf } from '../git/conversions.ts';
import { diffTrees, type Change } from '../git/diffs.ts';
import { addToIndex, exportIndex, folderPlace, resetFolder } from '../git/folders.ts';
import type { Repository } from '../git/repository.ts';
import { MODE } from '../git/trees.ts';

/** A base that differs from every anchor in more files than this gets one of its own. */
const MAX_DRIFT = 200;

/** A whole tree on disk that never changes. Any nearby tree is the anchor under one small layer. */
export interface Anchor {
  readonly tree: string;
  readonly folder: string;
}

export async function anchorNear(repo: Repository, tree: string): Promise<Anchor> {
  const cache = join(repo.stateDir, 'anchors');
  const suffix = `-${(await conversionsOf(repo)).id}`;
  for (const name of (await byRecency(cache)).filter((each) => each.endsWith(suffix)).slice(0, 3)) {
    const cached = name.slice(0, -suffix.length);
    // Git may have collected the tree of an old anchor.
    const drift = await diffTrees(repo, cached, tree).catch(() => undefined);
    const folder = join(cache, name);
    if (drift && drift.length <= MAX_DRIFT && (await touch(folder))) return { tree: cached, folder };
  }
  const folder = await cacheFolder(repo.stateDir, join(cache, tree + suffix), (draft) =>
    resetFolder(folderPlace(repo, draft, `${draft}.index`), tree),
  );
  return { tree, folder };
}

/** Fills `layer` with what turns the anchor into `tree`. */
export async function writeLayer(repo: Repository, anchor: Anchor, tree: string, layer: string): Promise<void> {
  await mkdir(layer, { recursive: true });
  const changes = await diffTrees(repo, anchor.tree, tree, true);
  const files = changes.flatMap(({ path, after }) => (after && after.mode !== MODE.folder ? { path, ...after } : []));
  if (files.length > 0) {
    const place = folderPlace(repo, anchor.folder, `${layer}.index`);
    await addToIndex(place, files);
    await exportIndex(place, layer);
  }
  await writeWhiteouts(layer, removedTops(changes));
}

/** The removed paths whose folder is still there, and that nothing replaced. */
function removedTops(changes: readonly Change[]): string[] {
  const present = new Set(changes.filter(({ after }) => after).map(({ path }) => path));
  const removed = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  return [...removed].filter((path) => !present.has(path) && !removed.has(posix.dirname(path)));
}

/** An overlay reads the device 0:0 as "nothing is here". Node cannot make one, but it can link one. */
async function writeWhiteouts(layer: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const model = `${layer}.whiteout`;
  await promisify(execFile)('/bin/sh', ['-c', 'mknod "$0" c 0 0', model]);
  for (const path of paths) {
    await mkdir(dirname(join(layer, path)), { recursive: true });
    await link(model, join(layer, path));
  }
}
