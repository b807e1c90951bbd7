import { commitAsUser, commitPrivately } from '../git/commits.ts';
import { diffTrees, mergeCommits } from '../git/diffs.ts';
import type { Repository } from '../git/repository.ts';
import { findCommit, isAncestor, type Commit } from '../git/revisions.ts';
import { editTree } from '../git/trees.ts';
import { isLogbookEntry } from '../verify/roles.ts';
import { passes } from '../verify/verdict.ts';
import type { Verifier } from '../verify/verifier.ts';

export interface EarlierWork {
  readonly tip: Commit;
  /** The base that it was done on, where this machine knows. */
  readonly base: string | undefined;
}

export interface Carried {
  readonly start: Commit;
  /** What had to be given up, and why. */
  readonly loss?: string | undefined;
}

/** Brings earlier campaigns' gains onto today's base, so that none has to be earned again. */
export async function carryOver(
  repo: Repository,
  { tip, base: oldBase }: EarlierWork,
  base: Commit,
  verifier: Verifier,
): Promise<Carried> {
  if (await hasLanded(repo, tip, verifier)) return { start: base };
  // Commits that the user has since amended or dropped must not come back with the gains.
  const isRewritten =
    oldBase !== undefined && !(await isAncestor(repo, oldBase, base.id)) && (await isAncestor(repo, oldBase, tip.id));
  if (!isRewritten && (await isAncestor(repo, base.id, tip.id))) return { start: tip };

  const ours = isRewritten ? await commitOn(repo, oldBase, base.tree) : base.id;
  const merged = await mergeYielding(repo, ours, tip, verifier);
  if (merged.tree === base.tree) return { start: base, loss: merged.loss };
  const { outcome, findings } = await verifier.verify(merged.tree);
  const holds = passes(outcome) || outcome === 'unknown';
  const tree = holds ? merged.tree : base.tree;
  const parents = isRewritten ? [base.id] : [tip.id, base.id];
  const id = await commitAsUser(repo, { tree, parents, message: 'Bring the banked work up to date\n' });
  const loss = `the earlier gains are given up, as they are ${outcome} on the new base: ${findings[0]?.message}`;
  return { start: { id, tree }, loss: holds ? merged.loss : loss };
}

/** A squash or a rebase leaves no trace in the history, but the logbook's last entry comes along. */
async function hasLanded(repo: Repository, tip: Commit, { visible }: Verifier): Promise<boolean> {
  const parent = await findCommit(repo, `${tip.id}^`);
  const [change, other] = parent ? await diffTrees(repo, parent.tree, tip.tree) : [];
  return change !== undefined && !other && isLogbookEntry(change.path) && visible.has(change.path);
}

/** In a file where the two conflict, the base stands. */
async function mergeYielding(
  repo: Repository,
  ours: string,
  tip: Commit,
  { visible }: Verifier,
): Promise<{ tree: string; loss?: string }> {
  const merged = await mergeCommits(repo, ours, tip.id);
  if ('tree' in merged) return merged;
  const edits = merged.problem.split(', ').map((path) => ({ path, entry: visible.entries.get(path) }));
  const again = await mergeCommits(repo, ours, await commitOn(repo, tip.id, await editTree(repo, tip.tree, edits)));
  return 'tree' in again
    ? { ...again, loss: `the earlier gains in ${merged.problem} are given up, as they conflict with the new base` }
    : { tree: visible.tree, loss: `the earlier gains are given up, as ${merged.problem} conflicts with the new base` };
}

function commitOn(repo: Repository, parent: string, tree: string): Promise<string> {
  return commitPrivately(repo, { tree, parents: [parent], message: 'For merging\n' });
}
