import { hasErrorCode, messageOf } from '../../../base/errors.ts';
import { paragraphs } from '../../../base/markdown.ts';
import { clip, closingNothing } from '../../../base/text.ts';
import { commitAsUser, commitPrivately } from '../../../git/commits.ts';
import { mergeCommits, type Combined } from '../../../git/diffs.ts';
import { resolveCommit } from '../../../git/revisions.ts';
import { taskFrom } from '../../../project/task.ts';
import { reasonOf } from '../../../search/standing.ts';
import { passes } from '../../../verify/verdict.ts';
import { openVerifier } from '../../../verify/verifier.ts';
import { pushBranch, showPull } from '../../work/branches.ts';
import { fenced } from '../../markup.ts';
import type { Undo } from '../shipment.ts';
import { mergeThroughHost, mergedResult } from './merge.ts';
import type { Voyage } from './voyage.ts';

/** Opens the one pull request that takes the merged change back. */
export async function proposeRevert(voyage: Voyage): Promise<void> {
  const { claim, pull } = voyage;
  const { line, order, owned } = claim;
  const { forge, project } = claim.queue;
  const undo: Undo = voyage.shipment.undo ?? { reason: '' };
  const branch = `ratchet/revert-${pull.id}`;
  const title = clip(`Revert: ${closingNothing(order.title)}`, 72);
  const tip = await forge.fetch(`refs/heads/${branch}`);
  let { commit } = undo;
  if (commit === undefined || commit !== tip) {
    const undone = await treeWithout(voyage);
    if ('problem' in undone) return voyage.callPerson(`its revert conflicts with later work in ${undone.problem}`);
    if (undone.tree === line.base.tree)
      return voyage.announce('ended', `${line.branch} no longer holds the change, so the work ends here.`, {
        end: 'reverted',
      });
    const message = `${title}\n\nThis takes back ${pull.mergeCommit ?? pull.head}.\n`;
    commit = await commitAsUser(project.repo, { tree: undone.tree, parents: [line.base.id], message });
    await voyage.save({ undo: { ...undo, commit } });
    try {
      await pushBranch(forge, owned, { branch, commit, from: tip });
    } catch (error) {
      if (!hasErrorCode(error, 'ref-refused', 'branch-in-use')) throw error;
      return voyage.callPerson(`the branch of its revert could not be written: ${messageOf(error)}`);
    }
  }
  // An earlier worker may have opened it, and a person may have decided on it since.
  const made = (await forge.host.pulls()).find(
    (other) => !other.isFork && other.branch === branch && other.head === commit,
  );
  const body = paragraphs(`This reverts ${pull.url || `#${pull.id}`}.`, fenced(undo.reason));
  const { id, url } = made ?? (await showPull(forge, owned, { branch, base: line.branch, title, body }));
  const text = `${url || `#${id}`} reverts the change. Ratchet merges and deploys it as soon as the host allows.`;
  await voyage.announce('reverting', text, { undo: { ...undo, commit, pull: id } });
}

/** The default branch, less the change. Both sides descend from the change, so that git takes it as their base. */
async function treeWithout(voyage: Voyage): Promise<Combined> {
  const { queue, line } = voyage.claim;
  const { repo } = queue.project;
  const { from, to } = await voyage.merged();
  const after = (tree: string): Promise<string> => commitPrivately(repo, { tree, parents: [to], message: 'Revert\n' });
  return mergeCommits(repo, await after(line.base.tree), await after((await resolveCommit(repo, from)).tree));
}

export async function mergeRevert(voyage: Voyage): Promise<void> {
  const revert = voyage.claim.shipping?.revert;
  if (!revert) return;
  const { from, conflicts } = await mergedResult(voyage, revert);
  if (conflicts.length > 0) return voyage.callPerson(`its revert #${revert.id} conflicts in ${conflicts.join(', ')}`);
  const { failure, isFresh } = await judgeRevert(voyage, from);
  if (failure !== undefined) return voyage.callPerson(`its revert #${revert.id} would break later work: ${failure}`);
  // Grading takes time, so the facts are read again first. The verdict is then in the cache.
  if (!isFresh) await mergeThroughHost(voyage, revert);
}

/** A revert drops the change's tests, so `review` is the best that it can get. */
async function judgeRevert(voyage: Voyage, merged: string): Promise<{ failure?: string; isFresh: boolean }> {
  const { claim, sandbox } = voyage;
  const { queue, line } = claim;
  const { project } = queue;
  const { tree } = await resolveCommit(project.repo, merged);
  if (tree === (await resolveCommit(project.repo, (await voyage.merged()).from)).tree) return { isFresh: false };
  const task = await taskFrom({ statement: 'Revert', proof: 'none' });
  const verdict = await (await openVerifier({ project, base: line.base, task, sandbox })).verify(tree);
  const failure = passes(verdict.outcome) ? undefined : `it is ${verdict.outcome}: ${reasonOf({ verdict })}`;
  return { failure, isFresh: !verdict.cached };
}
