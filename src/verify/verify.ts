import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { MIB, isInside, readUserFile } from '../base/files.ts';
import { applyPatch } from '../git/diffs.ts';
import { ignorePatternFor, snapshotCheckout } from '../git/folders.ts';
import { forkPoint, resolveCommit } from '../git/revisions.ts';
import { openProject, type ProjectOptions } from '../project/project.ts';
import { LITTER } from '../project/stacks/index.ts';
import { taskFrom, type TaskSource } from '../project/task.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import type { StageName, Verdict } from './verdict.ts';
import { openVerifier } from './verifier.ts';

const MAX_PATCH_BYTES = 64 * MIB;

export interface VerifyOptions extends ProjectOptions {
  /** Defaults to the merge base with the default branch, or to `HEAD` with `diff`. */
  readonly base?: string | undefined;
  /** The candidate: a commit, or a patch (its path or its bytes). By default the working tree, untracked files included. */
  readonly head?: string | undefined;
  readonly diff?: string | Uint8Array | undefined;
  readonly task?: TaskSource | undefined;
  readonly cache?: boolean | undefined;
  readonly sandbox?: SandboxChoice | undefined;
  readonly onStage?: ((stage: StageName) => void) | undefined;
}

/** Grades one candidate. No agent is involved, and the checkout is only read. */
export async function verify(options: VerifyOptions = {}): Promise<Verdict> {
  const { diff, sandbox, cache, onStage } = options;
  const project = await openProject(options);
  const { repo } = project;
  const [task, head] = await Promise.all([
    options.task && taskFrom(options.task, repo.stateDir),
    resolveCommit(repo, options.head ?? 'HEAD'),
  ]);
  const patch = typeof diff === 'string' ? await readUserFile(diff, MAX_PATCH_BYTES) : diff && Buffer.from(diff);
  const base =
    options.base === undefined
      ? patch
        ? head
        : await forkPoint(repo, head.id)
      : await resolveCommit(repo, options.base);
  const verifier = await openVerifier({ project, base, task: task || undefined, sandbox, cache });

  if (patch) {
    const applied = await applyPatch(repo, base.tree, patch);
    return 'tree' in applied ? verifier.verify(applied.tree, { onStage }) : verifier.refusePatch(applied.problem);
  }
  if (options.head !== undefined) return verifier.verify(head.tree, { onStage });
  // The task's own files are no part of the answer to it.
  const ownFiles = [task && task.file && realpathSync(task.file), verifier.heldOut.folder].flatMap((path) =>
    path && isInside(repo.root, path) ? relative(repo.root, path) : [],
  );
  return verifier.verify(await snapshotCheckout(repo, [...LITTER, ...ownFiles.map(ignorePatternFor)]), { onStage });
}
