import { lstatSync, readdirSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import { regainAccess } from '../base/files.ts';

export interface Found {
  /** Relative to where the walk began. */
  readonly path: string;
  readonly entry: Dirent;
}

/** With the root's own path and one more name, this stays within what Linux takes. A runaway script goes further. */
const MAX_FOLDER_BYTES = 2048;
const MAX_LOOKS = 200;

/** Everything below `root`, parents first, following no link. It does not enter a folder for which `enters` is false. */
export function* walk(root: string, enters: (found: Found) => boolean, from = ''): Generator<Found> {
  for (const entry of readdirSync(join(root, from), { withFileTypes: true })) {
    const found = { path: from === '' ? entry.name : `${from}/${entry.name}`, entry };
    yield found;
    if (entry.isDirectory() && canBeNamed(found.path) && enters(found)) yield* walk(root, enters, found.path);
  }
}

/** Makes sure that the owner can read and write all that confined code left below `root`. */
export async function ensureAccess(root: string): Promise<void> {
  if (!isSmallAndOpen(root)) await regainAccess(root);
}

/** A look at a few entries costs less than starting `chmod`. */
function isSmallAndOpen(root: string): boolean {
  const isOpen = (path: string): boolean => {
    const found = lstatSync(join(root, path), { throwIfNoEntry: false });
    const wanted = found?.isDirectory() ? 0o700 : found?.isFile() ? 0o600 : 0;
    return found !== undefined && (found.mode & wanted) === wanted;
  };
  if (!isOpen('.')) return false;
  let left = MAX_LOOKS;
  for (const { path } of walk(root, () => true)) if (--left < 0 || !canBeNamed(path) || !isOpen(path)) return false;
  return true;
}

/** Node puts U+FFFD for bytes that are not UTF-8, and there is no folder of that name. */
function canBeNamed(path: string): boolean {
  return Buffer.byteLength(path) <= MAX_FOLDER_BYTES && !path.includes('\ufffd');
}

/** Git refuses these names in a tree, and a repository that confined code made must never be opened. */
export function isGitName(name: string): boolean {
  return /^(\.git|git~1)[. ]*$/i.test(name);
}
