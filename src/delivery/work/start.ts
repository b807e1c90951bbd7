import { commitPrivately } from '../../git/commits.ts';
import { mergeWithMarkers, patchBetween } from '../../git/diffs.ts';
import type { Repository } from '../../git/repository.ts';
import { isAncestor } from '../../git/revisions.ts';
import { branchOf } from '../orders.ts';
import type { Claim } from '../state/claim.ts';

/** Where work on an item goes on from. */
export interface Start {
  /** The base, with any earlier work merged in. */
  readonly from: string;
  /** The files in which that merge left conflicts. */
  readonly conflicts: readonly string[];
  /** Where the item's branch stands. */
  readonly tip: string | undefined;
}

/** Holds an item's best work so far. No pull request shows it, so it may be red. */
export function workRef({ queue, order }: Claim): string {
  return `refs/${queue.forge.leases.asBranch ? 'heads/' : ''}ratchet/work/${order.key}`;
}

export function branchTip({ queue, order }: Claim): Promise<string | undefined> {
  return queue.forge.fetch(`refs/heads/${branchOf(order)}`);
}

/** The id of the command that rejected the work on the item's branch, where new work is to begin. */
export function rejectionBefore({ chapter, pull }: Claim): string | undefined {
  return pull?.state === 'open' ? undefined : chapter?.rejection?.id;
}

export async function findStart(claim: Claim): Promise<Start> {
  const { queue, ledger, line } = claim;
  const { repo } = queue.project;
  const rejection = rejectionBefore(claim);
  const isUntouched = ledger.by === undefined || (rejection !== undefined && rejection !== ledger.dropped);
  const [tip, kept] = await Promise.all([
    branchTip(claim),
    isUntouched ? undefined : queue.forge.fetch(workRef(claim)),
  ]);
  // What a person has pushed to the branch counts for more than unfinished work that lacks it.
  const pushed = rejection === undefined ? tip : undefined;
  const earlier = kept && (!pushed || (await isAncestor(repo, pushed, kept))) ? kept : pushed;
  return { tip, ...(earlier ? await onBase(repo, earlier, line.base.id) : { from: line.base.id, conflicts: [] }) };
}

/** `work` with `base` merged into it. Conflicts stay in the files, as markers. */
export async function onBase(repo: Repository, work: string, base: string): Promise<Omit<Start, 'tip'>> {
  if (await isAncestor(repo, base, work)) return { from: work, conflicts: [] };
  const { tree, conflicts } = await mergeWithMarkers(repo, work, base);
  return { from: await commitPrivately(repo, { tree, parents: [work, base], message: 'Merge the base\n' }), conflicts };
}

/** No check reads a document or a comment, so the verdict alone would let a marker through. */
export async function hasMarkers(repo: Repository, base: string, commit: string): Promise<boolean> {
  return /^\+(<{7,}|>{7,}) [\da-f]{40}/m.test((await patchBetween(repo, base, commit)).toString());
}
