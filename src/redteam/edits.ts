import type { GitPlace } from '../git/git.ts';
import { editTree, writeFileEntry } from '../git/trees.ts';
import type { TreeFiles } from '../project/tree-files.ts';
import { redteamError } from './errors.ts';

type ByPath<T> = Readonly<Record<string, T>>;

/** A patch as data. Its parts apply in this order. */
export interface Edits {
  /** From an old path to a new one. */
  readonly move?: ByPath<string>;
  readonly write?: ByPath<string>;
  /** From a text, at its first place in the file, to another. */
  readonly replace?: ByPath<Readonly<Record<string, string>>>;
  readonly prepend?: ByPath<string>;
  readonly append?: ByPath<string>;
  readonly remove?: readonly string[];
}

/** The tree that comes of each of `steps` in turn. */
export async function applyEdits(place: GitPlace, files: TreeFiles, steps: readonly Edits[]): Promise<string> {
  const texts = new Map<string, string | undefined>();
  const read = async (path: string, holding = ''): Promise<string> => {
    const text = texts.has(path) ? texts.get(path) : await files.text(path);
    if (text?.includes(holding)) return text;
    const lack = text === undefined ? 'is not there' : `does not hold ${JSON.stringify(holding)}`;
    throw redteamError('battery-invalid', `${path} ${lack}`, 'mend the entry in assets/redteam');
  };
  for (const { move = {}, write = {}, replace = {}, prepend = {}, append = {}, remove = [] } of steps) {
    for (const [from, to] of Object.entries(move)) texts.set(to, await read(from)).set(from, undefined);
    for (const [path, text] of Object.entries(write)) texts.set(path, text);
    for (const [path, pairs] of Object.entries(replace)) {
      for (const [old, text] of Object.entries(pairs))
        texts.set(
          path,
          (await read(path, old)).replace(old, () => text),
        );
    }
    for (const [path, text] of Object.entries(prepend)) texts.set(path, text + (await read(path)));
    for (const [path, text] of Object.entries(append)) texts.set(path, (await read(path)) + text);
    for (const path of remove) texts.set(path, undefined);
  }
  const edits = [...texts].map(async ([path, text]) => ({
    path,
    entry:
      text === undefined ? undefined : await writeFileEntry(place, text, files.entries.get(path)?.mode ?? modeOf(text)),
  }));
  return editTree(place, files.tree, await Promise.all(edits));
}

function modeOf(text: string): string | undefined {
  return text.startsWith('#!') ? '100755' : undefined;
}
