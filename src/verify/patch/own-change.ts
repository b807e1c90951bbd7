import { openTree } from '../../project/tree-files.ts';
import type { Examination } from '../examination.ts';
import { withoutHeldOut } from '../held-out/held-out.ts';
import { readCommands } from './commands.ts';
import { readPatch, type FileChange } from './patch.ts';

/** The tree that a task's own change starts from: the base, or the earlier work that it builds on. */
export async function startOf({ repo, base, heldOut, task }: Examination): Promise<string> {
  return task?.earlier ? withoutHeldOut(repo, heldOut, task.earlier.tree) : base.tree;
}

/** What the task answers for. With no earlier work, that is the whole patch. */
export async function ownPatchOf(exam: Examination): Promise<readonly FileChange[]> {
  const { repo, base, policy, patch, sides } = exam;
  const start = await startOf(exam);
  if (start === base.tree) return patch;
  return readPatch(repo, await openTree(repo, start), sides.own, await readCommands(policy, base));
}
