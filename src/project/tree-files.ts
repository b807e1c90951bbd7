import { remember } from '../base/memo.ts';
import type { GitPlace } from '../git/git.ts';
import { isRegularFile, listTree, readTexts, type Entry } from '../git/trees.ts';

/** The files of one tree, listed once. */
export interface TreeFiles {
  readonly tree: string;
  readonly entries: ReadonlyMap<string, Entry>;
  has(path: string): boolean;
  text(path: string): Promise<string | undefined>;
  /** Many files in one call of git. */
  texts(paths: readonly string[]): Promise<(string | undefined)[]>;
}

export async function openTree(place: GitPlace, tree: string): Promise<TreeFiles> {
  const entries = new Map<string, Entry>();
  for (const { path, mode, id } of await listTree(place, tree)) entries.set(path, { mode, id });
  const texts = new Map<string, Promise<string | undefined>>();
  const read = async (paths: readonly string[]): Promise<(string | undefined)[]> => {
    const wanted = paths.map((path) => entries.get(path));
    const ids = wanted.filter(isRegularFile).map(({ id }) => id);
    const found = (await readTexts(place, ids)).values();
    return wanted.map((entry) => (isRegularFile(entry) ? found.next().value : undefined));
  };
  return {
    tree,
    entries,
    has: (path) => entries.has(path),
    text: (path) => remember(texts, path, async () => (await read([path]))[0]),
    texts: read,
  };
}
