import { queueError } from '../delivery/errors.ts';
import type { Sighting } from '../delivery/follow.ts';
import { findStanding } from '../delivery/status.ts';
import { patchBetween } from '../git/diffs.ts';
import { findCommit, mergeBase, resolveCommit } from '../git/revisions.ts';
import { readRun } from '../search/store.ts';
import { filesOf } from './patch.ts';
import { reviewOf, type ReviewView } from './review.ts';

const UNGRADED = { verdict: null, review: null, summary: null, evidence: null, chain: null };

/** The head of an item's pull request, with the verdict on its very tree where a run of this clone gave one. */
export async function itemReviewOf(facts: Sighting | null, item: string): Promise<ReviewView> {
  const entry = facts && findStanding(facts.observed.entries, item);
  if (!facts || !entry?.pull)
    throw queueError('not-in-review', `item ${item} has no pull request`, 'see `ratchet status`');
  const { project, forge } = facts.queue;
  const { repo } = project;
  const { pull, ledger } = entry;
  if (!(await findCommit(repo, pull.head))) await forge.fetch(pull.headRef);
  const head = await resolveCommit(repo, pull.head);
  const own = { commit: head.id, isClosed: pull.state !== 'open' };
  const run = ledger.offered && (await readRun(repo, ledger.offered.run));
  if (run?.end?.verdict?.tree === head.tree) return { ...(await reviewOf(project, run, undefined)), ...own };
  const tip = facts.observed.line.base.id;
  const patch = await patchBetween(repo, (await mergeBase(repo, head.id, tip)) ?? tip, head.id);
  return { ...UNGRADED, ...own, files: filesOf(patch) };
}
