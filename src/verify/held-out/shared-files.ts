import { mergeTexts } from '../../git/diffs.ts';
import type { Repository } from '../../git/repository.ts';
import { readTexts } from '../../git/blobs.ts';
import { findEntries, writeFileEntry, type Edit, type Entry, type PathEntry } from '../../git/trees.ts';
import { projectError } from '../../project/errors.ts';

/** A tracked file that holds both visible and held-out targets. Agents get it with the held-out tests cut out. */
export interface SharedFile {
  readonly path: string;
  readonly names: readonly string[];
  readonly whole: Entry;
  readonly cut: Entry;
}

export async function shareFile(
  repo: Repository,
  { path, ...whole }: PathEntry,
  names: readonly string[],
): Promise<SharedFile> {
  const cut = names.length > 0 ? await cutEntry(repo, path, whole, names) : undefined;
  if (cut) return { path, names, whole, cut };
  const message = `${path} holds both visible and held-out targets, and the held-out ones cannot be cut out of it`;
  throw projectError(
    'task-invalid',
    message,
    'name each as FILE::NAME, a test that is written out by itself; or move them to a file of their own',
  );
}

async function cutEntry(
  repo: Repository,
  path: string,
  entry: Entry,
  names: readonly string[],
): Promise<Entry | undefined> {
  const [{ withoutTests }, [text = '']] = await Promise.all([import('./cut.ts'), readTexts(repo, [entry.id])]);
  const cut = await withoutTests(path, text, names);
  return cut === undefined ? undefined : writeFileEntry(repo, cut, entry.mode);
}

async function editsOf(
  repo: Repository,
  tree: string,
  files: readonly SharedFile[],
  change: (file: SharedFile, now: Entry) => Promise<Entry>,
): Promise<Edit[]> {
  const found = await findEntries(
    repo,
    tree,
    files.map(({ path }) => path),
  );
  const present = files.flatMap((file) => found.filter(({ path }) => path === file.path).map((now) => ({ file, now })));
  return Promise.all(present.map(async ({ file, now }) => ({ path: file.path, entry: await change(file, now) })));
}

/** A version in which the held-out tests can no longer be found is not shown at all. */
export function cutShared(repo: Repository, tree: string, files: readonly SharedFile[]): Promise<Edit[]> {
  return editsOf(repo, tree, files, async ({ path, names, whole, cut }, now) =>
    now.id === whole.id ? cut : ((await cutEntry(repo, path, now, names)) ?? cut),
  );
}

/** Puts the held-out tests back beside whatever the agent added. */
export function restoreShared(repo: Repository, tree: string, files: readonly SharedFile[]): Promise<Edit[]> {
  return editsOf(repo, tree, files, async ({ whole, cut }, now) =>
    now.id === cut.id ? whole : writeFileEntry(repo, await mergeTexts(repo, [whole.id, cut.id, now.id]), whole.mode),
  );
}

export async function changesHeldOut(
  repo: Repository,
  { path, names, whole }: SharedFile,
  now: Entry | undefined,
): Promise<boolean> {
  if (now === undefined || now.id === whole.id) return now === undefined;
  const [{ changesTests }, [before = '', after = '']] = await Promise.all([
    import('./cut.ts'),
    readTexts(repo, [whole.id, now.id]),
  ]);
  return changesTests(path, before, after, names);
}
