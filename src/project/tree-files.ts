import { remember } from '../base/memo.ts';
import type { GitPlace } from '../git/git.ts';
import { isRegularFile, listTree, readTexts, type Entry } from '../git/trees.ts';

/** The files of one tree, listed once. */
export interface TreeFiles {
  readonly tree: string;
  readonly entries: ReadonlyMap<string, Entry>;
  has(path: string): boolean;
  text(path: string): Promise<string | undefined>;
}

export async function openTree(place: GitPlace, tree: string): Promise<TreeFiles> {
  const entries = new Map<string, Entry>();
  for (const { path, mode, id } of await listTree(place, tree)) entries.set(path, { mode, id });
  const texts = new Map<string, Promise<string | undefined>>();
  const read = async (entry?: Entry): Promise<string | undefined> =>
    isRegularFile(entry) ? (await readTexts(place, [entry.id]))[0] : undefined;
  return {
    tree,
    entries,
    has: (path) => entries.has(path),
    text: (path) => remember(texts, path, () => read(entries.get(path))),
  };
}
