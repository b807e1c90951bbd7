import { remember } from '../base/memo.ts';
import { Recent } from '../base/recent.ts';
import type { Repository } from '../git/repository.ts';
import { readTexts } from '../git/blobs.ts';
import { isObjectId } from '../git/git.ts';
import { findEntries, isRegularFile, listTree, type Entry, type PathEntry } from '../git/trees.ts';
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

/** A base and the work on it are opened by each part of a command, and by each call to a server. */
const listings = new Recent<ReadonlyMap<string, Entry>>(3);

/** What a tree of that id holds cannot change. */
function wholeListing(repo: Repository, tree: string): Promise<ReadonlyMap<string, Entry>> {
  const list = async (): Promise<ReadonlyMap<string, Entry>> => byPath(await listTree(repo, tree));
  return isObjectId(tree) ? listings.get(`${tree} ${repo.commonDir}`, list) : list();
}

function byPath(listed: readonly PathEntry[]): ReadonlyMap<string, Entry> {
  return new Map(listed.map(({ path, mode, id }) => [path, { mode, id }]));
}

/** With `only`, it holds just those paths. */
export async function openTree(repo: Repository, tree: string, only?: readonly string[]): Promise<TreeFiles> {
  const entries = only ? byPath(await findEntries(repo, tree, only)) : await wholeListing(repo, tree);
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
