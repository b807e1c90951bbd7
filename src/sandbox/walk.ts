import { readdirSync, type Dirent } from 'node:fs';
import { join } from 'node:path';

export interface Found {
  /** Relative to where the walk began. */
  readonly path: string;
  readonly entry: Dirent;
}

/** Everything below `root`, parents first, following no link. It does not enter a folder for which `enters` is false. */
export function* walk(root: string, enters: (found: Found) => boolean, from = ''): Generator<Found> {
  for (const entry of readdirSync(join(root, from), { withFileTypes: true })) {
    const found = { path: from === '' ? entry.name : `${from}/${entry.name}`, entry };
    yield found;
    if (entry.isDirectory() && enters(found)) yield* walk(root, enters, found.path);
  }
}

/** Git refuses these names in a tree, and a repository that confined code made must never be opened. */
export function isGitName(name: string): boolean {
  return /^(\.git|git~1)[. ]*$/i.test(name);
}
