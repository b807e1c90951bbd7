import { readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifPresent, isInside, writeAtomically } from '../base/files.ts';

/** What became of one file that Ratchet sets up. */
export interface Installed {
  readonly file: string;
  readonly action: 'created' | 'updated' | 'unchanged' | 'kept';
  /** Why it was kept, and what to do by hand. */
  readonly note?: string;
}

/** The file's new text, or why it stays. `before` is undefined where there is no file. */
export type Revise = (before: string | undefined) => string | { readonly keep: string };

/** Changes a file below `root`, unless a link leads out of it. */
export async function reviseFile(root: string, file: string, revise: Revise, mode?: number): Promise<Installed> {
  const path = join(root, file);
  if (!isInside(await realpath(root), await nearestReal(path)))
    return { file, action: 'kept', note: 'it links to a place outside the repository' };
  // Unlike `decodeText` this keeps a byte-order mark, since the text is written back.
  const before = await ifPresent(readFile(path, 'utf8'));
  if (before?.includes('\uFFFD')) return { file, action: 'kept', note: 'it is not UTF-8 text' };
  const after = revise(before);
  if (typeof after !== 'string') return { file, action: 'kept', note: after.keep };
  if (after === before) return { file, action: 'unchanged' };
  await writeAtomically(path, after, mode);
  return { file, action: before === undefined ? 'created' : 'updated' };
}

async function nearestReal(path: string): Promise<string> {
  return (await ifPresent(realpath(path))) ?? nearestReal(dirname(path));
}
