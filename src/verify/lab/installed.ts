import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { digest, randomId } from '../../base/digest.ts';
import { ifPresent, writeAtomically } from '../../base/files.ts';
import { capture } from '../../base/output.ts';
import { startProcess } from '../../base/process.ts';
import { untrackedPaths } from '../../git/folders.ts';
import type { Repository } from '../../git/repository.ts';
import { MODE } from '../../git/trees.ts';
import { pathMatcher } from '../../project/patterns.ts';
import type { Project } from '../../project/project.ts';
import { isInstalled } from '../../project/stacks/index.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import type { Attachment } from '../../sandbox/fork.ts';

/** What the user's checkout holds besides its tracked files, and that workspaces need. */
export interface CheckoutExtras {
  /** Dependencies that the user installed. */
  readonly installed: readonly Attachment[];
  /** Submodules, and the ignored files that the policy lists. */
  readonly provided: readonly Attachment[];
}

export async function findExtras({ repo }: Project, base: TreeFiles, copy: readonly string[]): Promise<CheckoutExtras> {
  const attach = (path: string, isMounted: boolean): Attachment[] => {
    const found = statSync(join(repo.root, path), { throwIfNoEntry: false });
    const source = found && realpathSync(join(repo.root, path));
    return source ? [{ path, source, isMounted: isMounted && found.isDirectory(), isUsers: true }] : [];
  };
  const untracked = await untrackedPaths(repo);
  const isListed = pathMatcher(copy);
  const listed = [...new Set([...copy, ...untracked.filter(isListed)])].filter((path) => !base.has(path));
  return {
    installed: untracked
      .filter((path) => isInstalled(path) && !listed.includes(path))
      .flatMap((path) => attach(path, true)),
    provided: [
      ...submodulesOf(repo, base).flatMap(({ path, isPopulated }) => (isPopulated ? attach(path, true) : [])),
      ...listed.flatMap((path) => attach(path, false)),
    ],
  };
}

export function submodulesOf({ root }: Repository, base: TreeFiles): { path: string; isPopulated: boolean }[] {
  return [...base.entries]
    .filter(([, { mode }]) => mode === MODE.submodule)
    .map(([path]) => ({ path, isPopulated: existsSync(join(root, path)) && readdirSync(join(root, path)).length > 0 }));
}

/** What tools keep among the dependencies, and change on every run. */
const CACHES = ['.cache', '.vite', '.vite-temp', '__pycache__'];

/** A token that stays the same for as long as nothing in the attachments changes. */
export async function generationOf({ repo, host }: Project, attachments: readonly Attachment[]): Promise<string> {
  if (attachments.length === 0) return '';
  const sources = attachments.map(({ source }) => source);
  const stamp = join(repo.stateDir, 'generations', digest(attachments));
  const known = await ifPresent(readFile(stamp, 'utf8'));
  if (known) {
    // `find` walks a large folder several times faster than Node can.
    const pruned = CACHES.flatMap((name) => ['-name', name, '-prune', '-o']);
    const argv = ['find', ...sources, ...pruned, '-cnewer', stamp, '-print', '-quit'];
    const changed = await capture(startProcess({ argv, cwd: repo.root, env: host.env }), { timeoutMs: 60_000 });
    if (changed.status === 0 && changed.stdout === '') return known;
  }
  const fresh = randomId();
  await writeAtomically(stamp, fresh);
  return fresh;
}
