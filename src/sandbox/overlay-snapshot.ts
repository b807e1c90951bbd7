import { rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { removeFolder } from '../base/files.ts';
import { withScratch } from '../base/folders.ts';
import { capture } from '../base/output.ts';
import { startProcess } from '../base/process.ts';
import { addToIndex, folderPlace, listIndex, stageAll } from '../git/folders.ts';
import type { Repository } from '../git/repository.ts';
import { readBlobs } from '../git/blobs.ts';
import { MODE, editTree, isRegularFile, listFolders, type PathEntry } from '../git/trees.ts';
import type { Overlay, Sandbox } from './confinement.ts';
import { sandboxError } from './errors.ts';
import { unwantedIn, type ForkSpec } from './fork.ts';
import { ensureAccess, isGitName, walk } from './walk.ts';

const RULE_FILES = ['.gitignore', '.gitattributes'];

/** Turns an overlay's upper layer into a tree, reading only what changed. */
export async function snapshotUpper(
  repo: Repository,
  sandbox: Sandbox,
  spec: ForkSpec,
  overlay: Overlay,
): Promise<string> {
  const { upper } = overlay;
  await ensureAccess(upper);
  const found = [...walk(upper, ({ entry }) => !isGitName(entry.name))];
  const repositories = found.filter(({ entry }) => isGitName(entry.name));
  await Promise.all(repositories.map(({ path }) => removeFolder(join(upper, path))));
  const touched = new Map(found.filter(({ entry }) => !isGitName(entry.name)).map(({ path, entry }) => [path, entry]));
  if (touched.size === 0) return spec.tree;

  const folders = [...touched].filter(([, entry]) => entry.isDirectory()).map(([path]) => path);
  const tracked = await listFolders(repo, spec.tree, ['', ...folders]);
  const untouched = tracked.filter(({ path }) => !touched.has(path));
  const emptied = await replacedFolders(sandbox, overlay, untouched);
  const isGone = ({ path, mode }: PathEntry): boolean => {
    const entry = touched.get(path);
    if (!entry) return emptied.has(posix.dirname(path));
    if (entry.isDirectory()) return mode !== MODE.folder && mode !== MODE.submodule;
    // A whiteout, or anything else that git cannot hold, removes the path.
    return mode === MODE.folder || !(entry.isFile() || entry.isSymbolicLink());
  };
  const gone = tracked.filter(isGone);
  const kept = tracked.filter((entry) => !isGone(entry) && entry.mode !== MODE.folder);
  const rules = kept.filter(
    (e) => !touched.has(e.path) && isRegularFile(e) && RULE_FILES.includes(posix.basename(e.path)),
  );

  return withScratch(repo.stateDir, async (scratch) => {
    // Git reads ignore rules and attributes from the folder that it stages.
    const contents = await readBlobs(
      repo,
      rules.map(({ id }) => id),
    );
    await Promise.all(rules.map(({ path }, index) => writeFile(join(upper, path), contents[index] ?? '')));
    const place = folderPlace(repo, upper, join(scratch, 'index'));
    await addToIndex(
      place,
      kept.filter(({ path }) => touched.has(path)),
    );
    await stageAll(place, unwantedIn(spec));
    const borrowed = new Set(rules.map(({ path }) => path));
    const staged = (await listIndex(place)).filter(({ path }) => !borrowed.has(path));
    await Promise.all(rules.map(({ path }) => rm(join(upper, path))));
    return editTree(repo, spec.tree, [
      ...gone.map(({ path }) => ({ path, entry: undefined })),
      ...staged.map(({ path, ...entry }) => ({ path, entry })),
    ]);
  });
}

/**
 * A folder that was removed and made again hides all that lay in it. That mark is an extended attribute, which Node
 * cannot read, so the overlay is mounted once more and asked for one untouched entry of each folder.
 */
async function replacedFolders(
  sandbox: Sandbox,
  overlay: Overlay,
  untouched: readonly PathEntry[],
): Promise<Set<string>> {
  const witnesses = new Map(untouched.map(({ path }) => [posix.dirname(path), path]));
  witnesses.delete('.');
  if (witnesses.size === 0) return new Set();
  const ask = String.raw`while IFS= read -rd '' path; do [[ -e $path || -L $path ]] || printf '%s\0' "$path"; done`;
  const argv = sandbox.confine({ argv: ['bash', '-c', ask], cwd: overlay.at, mounts: [overlay], hostNetwork: false });
  const input = [...witnesses.values()].map((path) => `${path}\0`).join('');
  const answer = await capture(startProcess({ argv, cwd: '/', env: {} }), { input, timeoutMs: 60_000 });
  if (answer.status !== 0) {
    throw sandboxError('sandbox-broken', `the workspace cannot be read back: ${answer.tail}`, 'run `ratchet doctor`');
  }
  return new Set(
    answer.stdout
      .split('\0')
      .filter(Boolean)
      .map((path) => posix.dirname(path)),
  );
}
