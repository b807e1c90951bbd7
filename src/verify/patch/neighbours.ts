import { once } from '../../base/memo.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import { importedPaths, type Paths } from '../syntax/imports.ts';
import { languageOf, parse } from '../syntax/parse.ts';

const MAX_NEIGHBOURS = 500;

/** A file of code, which is parsed only when asked. */
export interface Neighbour {
  readonly path: string;
  readonly text: string;
  imports(): Promise<readonly string[]>;
}

export function neighbourOf(path: string, text: string, known: Paths): Neighbour {
  const imports = once(async () => {
    const parsed = await parse(path, text);
    return parsed ? importedPaths(parsed, known) : [];
  });
  return { path, text, imports };
}

/** Gives the base's code that lies nearest to a file, in that file's language. Each is read once. */
export function neighbourFinder(base: TreeFiles): (path: string) => Promise<Neighbour[]> {
  const read = new Map<string, Neighbour>();
  return async (path) => {
    const folders = path.split('/');
    const nearest = [...base.entries.keys()]
      .filter((other) => languageOf(other) && languageOf(other) === (languageOf(path) ?? languageOf(other)))
      .map((other) => ({ other, shared: other.split('/').findIndex((name, at) => name !== folders[at]) }))
      .toSorted((a, b) => b.shared - a.shared)
      .slice(0, MAX_NEIGHBOURS)
      .map(({ other }) => other);
    const unread = nearest.filter((other) => !read.has(other));
    const texts = await base.texts(unread);
    unread.forEach((other, index) => read.set(other, neighbourOf(other, texts[index] ?? '', base.entries)));
    return nearest.flatMap((other) => read.get(other) ?? []);
  };
}
