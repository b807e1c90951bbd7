import { commitPrivately } from '../git/commits.ts';
import { diffTrees } from '../git/diffs.ts';
import { snapshotCheckout } from '../git/folders.ts';
import type { Repository } from '../git/repository.ts';
import { forkPoint, resolveCommit, type Commit } from '../git/revisions.ts';
import { pathMatcher } from '../project/patterns.ts';
import { loadPolicy } from '../project/policy.ts';
import { LITTER } from '../project/stacks/index.ts';
import { openTree } from '../project/tree-files.ts';
import { refuseUncommitted } from '../search/start.ts';
import { campaignError } from './errors.ts';
import type { Footing } from './state.ts';

export interface FootingOptions {
  /** Defaults to `HEAD`, and then the checkout must hold no uncommitted work, unless `branch` takes it in. */
  readonly base?: string | undefined;
  /** Limits the work to the files that differ from the merge base with the default branch. */
  readonly branch?: boolean | undefined;
}

/** `unfinished` is the footing of a campaign that this one goes on with. */
export async function findFooting(
  repo: Repository,
  options: FootingOptions & Pick<Footing, 'onto'>,
  unfinished: Footing | undefined,
): Promise<Footing> {
  const { onto } = options;
  const head = await resolveCommit(repo, options.base ?? 'HEAD');
  if (!options.branch) {
    if (options.base === undefined && !unfinished) await refuseUncommitted(repo, undefined);
    return { base: head, onto, isSnapshot: false };
  }
  const tree = options.base === undefined ? await snapshotCheckout(repo, LITTER) : head.tree;
  const scope = await changedOnBranch(repo, head, tree);
  if (tree === head.tree) return { base: head, onto, isSnapshot: false, scope };
  const id =
    unfinished?.base.tree === tree
      ? unfinished.base.id
      : await commitPrivately(repo, { tree, parents: [head.id], message: 'Uncommitted work\n' });
  return { base: { id, tree }, onto, isSnapshot: true, scope };
}

async function changedOnBranch(repo: Repository, head: Commit, tree: string): Promise<string[]> {
  const fork = await forkPoint(repo, head.id);
  const { allowedPaths } = await loadPolicy(await openTree(repo, tree), repo.root);
  const isAllowed = pathMatcher(allowedPaths.length > 0 ? allowedPaths : ['.']);
  const changes = await diffTrees(repo, fork.tree, tree);
  const scope = changes.filter(({ path, after }) => after && isAllowed(path)).map(({ path }) => path);
  if (scope.length > 0) return scope;
  const message = `since ${fork.id.slice(0, 12)}, this branch has changed no file that a pass may change`;
  throw campaignError('bad-campaign', message, 'leave out --branch to work on the whole repository');
}
