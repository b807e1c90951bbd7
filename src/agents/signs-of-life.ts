import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { hasErrorCode } from '../base/errors.ts';
import { walk } from '../sandbox/walk.ts';
import type { Workspace } from '../sandbox/workspace.ts';

/** Many commands print only at their end. While they work they still write: edits, or a transcript in their home. */
export function hasWrittenSince({ home, fork }: Workspace, sinceMs: number): boolean {
  try {
    for (const folder of [home.onHost, fork.writtenRoot])
      for (const { path } of walk(folder, () => true)) if (lstatSync(join(folder, path)).mtimeMs > sinceMs) return true;
    return false;
  } catch (error) {
    // A path that vanished during the walk was just removed by the agent. What cannot be read shows nothing.
    return hasErrorCode(error, 'ENOENT', 'ENOTDIR');
  }
}
