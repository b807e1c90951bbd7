import { remember } from '../base/memo.ts';
import type { Repository } from '../git/repository.ts';
import { readTexts } from '../git/blobs.ts';
import { findEntries, isRegularFile, listTree, type Entry } from '../git/trees.ts';
import { parsedOnce } from './parsed.ts';

/** The files of one tree, listed once. */
export interface TreeFiles {
  readonly tree: string;
  readonly entries: ReadonlyMap<string, Entry>;
  has(path: string): boolean;
  text(path: string): Promise<string | undefined>;
  /** Many files in one call of git. */
  texts(paths: readonly string[]): Promise<(string | undefined)[]>;
  /** What `parse` makes of these files alone. It runs once for each version of them. */
  parsed<Value>(paths: readonly string[], parse: () => Promise<Value>): Promise<Value>;
}

/** With `only`, it holds just those paths. */
export async function openTree(repo: Repository, tree: string, only?: readonly string[]): Promise<TreeFiles> {
  const entries = new Map<string, Entry>();
  for (const { path, mode, id } of await (only ? findEntries(repo, tree, only) : listTree(repo, tree)))
    entries.set(path, { mode, id });
  const texts = new Map<string, Promise<string | undefined>>();
  const read = async (paths: readonly string[]): Promise<(string | undefined)[]> => {
    const wanted = paths.map((path) => entries.get(path));
    const ids = wanted.filter(isRegularFile).map(({ id }) => id);
    const found = (await readTexts(repo, ids)).values();
    return wanted.map((entry) => (isRegularFile(entry) ? found.next().value : undefined));
  };
  return {
    tree,
    entries,
    has: (path) => entries.has(path),
    text: (path) => remember(texts, path, async () => (await read([path]))[0]),
    texts: read,
    parsed: (paths, parse) =>
      parsedOnce(
        repo.stateDir,
        paths.map((path) => [path, entries.get(path)]),
        parse,
      ),
  };
}
