import type { CodeHost, Pull } from '../forges/ports.ts';
import { refuseOtherCommit, type Approved } from '../gate/approval.ts';
import { hostBranch, reachedBranch } from '../gate/destinations.ts';
import { gateError } from '../gate/errors.ts';
import { approveRun, rejectRun, type Decided } from '../gate/gate.ts';
import type { LandOptions, Landing } from '../gate/land.ts';
import { mergeBase } from '../git/revisions.ts';
import type { ProjectOptions } from '../project/project.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import { offer } from '../search/run.ts';
import { readRun } from '../search/store.ts';
import { isShipping } from './deploy/gate/course.ts';
import { queueError } from './errors.ts';
import { openQueue, type Queue } from './queue.ts';
import { relabel, withClaim, type Claim } from './state/claim.ts';
import { observe } from './state/observe.ts';
import { isListed, reconcile, type Listed } from './state/reconcile.ts';
import { assess } from './state/standing.ts';
import { findStanding } from './status.ts';
import { commandBody } from './threads/ask.ts';
import { decisionWords } from './threads/command.ts';
import { runFor } from './work/job.ts';
import { branchTip } from './work/start.ts';

export interface ItemOptions extends ProjectOptions {
  /** Its number, or its plan's name. */
  readonly item: string;
  /** The run that the person saw. The decision fails if the pull request shows another. */
  readonly run?: string | undefined;
}

export interface ApproveItemOptions extends ItemOptions, Pick<Approved, 'commit'>, Pick<LandOptions, 'onStage'> {
  readonly sandbox?: SandboxChoice | undefined;
}

type Found = Omit<Claim, 'owned'>;

export interface Named {
  readonly item: number;
  readonly slug: string;
  /** The decision is on deployed work. It is now on the item's thread, where a worker finds it. */
  readonly isShipped?: boolean;
}

/** Lands the head of an item's pull request on the local board, through the gate. Approving twice lands once. */
export async function approveItem(options: ApproveItemOptions): Promise<Named & Decided & Landing> {
  const found = await listedAs(options);
  if (found.pull?.state === 'merged') return approveMerged(found, found.pull, options);
  return underReview(found, options, async (claim, pull) => {
    const { queue, line, owned } = claim;
    refuseOtherCommit(pull.head, options.commit);
    const run = (await ownRunOf(claim, pull)) ?? (await gradeAgain(claim, pull, options));
    const destination = hostBranch(queue.project, queue.forge, line.branch, owned);
    const decided = await approveRun(queue.project, run, { head: pull.head, destination, onStage: options.onStage });
    await recordApproval(queue.forge.host, pull);
    return decided;
  });
}

/** Accepts deployed work, or writes down what an approval that died after its landing has not. */
async function approveMerged(
  found: Found,
  pull: Pull,
  { commit }: ApproveItemOptions,
): Promise<Named & Decided & Landing> {
  const { queue, line, item, order, ledger } = found;
  refuseOtherCommit(pull.head, commit);
  const isShipped = (await decideShipped(found, 'accept')) || undefined;
  if (queue.forge.host.recordReview && ledger.shipment?.gate !== 'after-deploy') {
    const run = await ownRunOf(found, pull);
    if (run)
      await approveRun(queue.project, run, { head: pull.head, destination: reachedBranch(line.branch, line.base) });
    await recordApproval(queue.forge.host, pull);
    await showStates(queue);
  }
  const decided = { run: ledger.offered?.run ?? '', commit: pull.head, decision: 'approved' } as const;
  return { item: item.id, slug: order.slug, isShipped, ...decided, branch: line.branch, landed: line.base.id };
}

async function recordApproval(host: CodeHost, { id, head }: Pull): Promise<void> {
  const last = (await host.reviews(id)).at(-1);
  if (last?.decision !== 'approved' || last.commit !== head)
    await host.recordReview?.(id, { decision: 'approved', body: '', commit: head });
  // The branch holds the commit by now, so this merges nothing: it makes the host write that down.
  await host.ensureMerged({ id, head });
}

/** Asks for changes on the local board. The reason becomes the task of the next rework. */
export async function rejectItem(
  options: ItemOptions & { readonly reason: string },
): Promise<Named & Omit<Decided, 'run'>> {
  const found = await listedAs(options);
  const { item, order, pull: merged } = found;
  if (merged && (await decideShipped(found, 'reject', options.reason)))
    return { item: item.id, slug: order.slug, isShipped: true, commit: merged.head, decision: 'rejected' };
  return underReview(found, options, async (claim, pull) => {
    const run = await ownRunOf(claim, pull);
    if (run) await rejectRun(claim.queue.project, run, options.reason);
    const review = { decision: 'changes-requested', body: options.reason, commit: pull.head } as const;
    await claim.queue.forge.host.recordReview?.(pull.id, review);
    // A review alone lifts no hold, or a reviewing bot could keep the rework going for ever.
    if (claim.ledger.hold) await say(claim, 'retry');
    return { commit: pull.head, decision: 'rejected' as const };
  });
}

/** Sends an item that needs a person back to work. It is the comment `@ratchet retry`, for any board. */
export async function retryItem(options: ItemOptions & { readonly answer?: string | undefined }): Promise<Named> {
  const found = await listedAs(options);
  const { queue, item, order, state } = found;
  if (state !== 'needs-human')
    throw queueError('not-waiting', `${order.slug} is ${state}, and needs no person`, 'see `ratchet status`');
  await say(found, 'retry', options.answer);
  await showStates(queue);
  return { item: item.id, slug: order.slug };
}

/** Under `gate: after-deploy` a decision is a comment, on any board. False where the item is not at that gate. */
async function decideShipped(found: Found, verb: 'accept' | 'reject', reason = ''): Promise<boolean> {
  const { line, order, state, ledger } = found;
  if (!isShipping(found, line)) return false;
  const { isTested, undo } = ledger.shipment ?? {};
  const isAsked = verb === 'reject' ? !undo : (isTested && !undo) || state === 'needs-human';
  if (!isAsked)
    throw queueError('item-busy', `${order.slug} is being ${undo ? 'reverted' : 'deployed'}`, 'see `ratchet status`');
  await say(found, verb, reason);
  return true;
}

async function say({ queue, item }: Found, verb: 'accept' | 'reject' | 'retry', words?: string): Promise<void> {
  const { board } = queue.forge;
  await board.addComment(item.id, commandBody(board, decisionWords(verb, words)));
}

async function underReview<T extends object>(
  { queue, line, ...standing }: Found,
  options: ItemOptions,
  decide: (claim: Claim, pull: Pull) => Promise<T>,
): Promise<Named & T> {
  const { item, order, state, pull } = standing;
  if (!queue.forge.host.recordReview) {
    const hint = pull ? `decide on ${pull.url}` : 'decide on its pull request, once it has one';
    throw queueError('review-on-host', `${order.slug} is reviewed on ${queue.forge.host.kind}`, hint);
  }
  const holds = (now: Listed): boolean =>
    now.pull?.state === 'open' && now.state !== 'done' && now.state !== 'in-progress';
  if (!holds(standing)) {
    const code = state === 'in-progress' ? 'item-busy' : 'not-in-review';
    throw queueError(code, `${order.slug} is ${state}, so there is nothing to decide`, 'see `ratchet status`');
  }
  const { offered } = standing.ledger;
  if (options.run !== undefined && (offered?.run !== options.run || offered.commit !== pull?.head)) {
    const message = `the pull request of ${order.slug} does not show the run ${options.run}`;
    throw gateError('other-commit', message, `look at it with \`ratchet status ${item.id}\`, and name the item`);
  }
  const decided = await withClaim(queue, line, standing, { holds }, async (claim) =>
    pull && pull.head === (await branchTip(claim)) ? decide(claim, pull) : undefined,
  );
  if (!decided)
    throw queueError('item-busy', `${order.slug} changed just now`, 'look at it again with `ratchet status`');
  await showStates(queue);
  return { item: item.id, slug: order.slug, ...decided };
}

async function listedAs(options: ItemOptions): Promise<Found> {
  const queue = await openQueue(options);
  const observed = await observe(queue);
  const standing = findStanding(assess(observed, observed.line.rules, Date.now()), options.item);
  if (isListed(standing)) return { ...standing, queue, line: observed.line };
  throw queueError('unknown-item', `${standing.order.slug} is not on the board`, 'run `ratchet sync`');
}

async function showStates(queue: Queue): Promise<void> {
  const observed = await observe(queue);
  const actions = reconcile(observed, observed.line.rules, Date.now());
  await Promise.all(
    actions.filter((action) => action.kind === 'show').map((action) => relabel(queue.forge.board, action)),
  );
}

/** The run that graded the head, where it was made in this clone and nobody has turned it down. */
async function ownRunOf({ queue, ledger: { offered } }: Found, { head }: Pull): Promise<string | undefined> {
  const run = offered?.commit === head ? await readRun(queue.project.repo, offered.run) : undefined;
  return run?.decision?.decision === 'rejected' ? undefined : run?.id;
}

/** Another machine's word is no verdict here, and a person may have pushed since. */
async function gradeAgain(claim: Claim, { head }: Pull, options: ApproveItemOptions): Promise<string> {
  const { queue, line } = claim;
  const base = (await mergeBase(queue.project.repo, head, line.base.id)) ?? line.base.id;
  return (await offer({ ...runFor(claim), base, from: head, sandbox: options.sandbox })).run;
}
