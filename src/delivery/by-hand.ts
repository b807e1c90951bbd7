import { hostname } from 'node:os';
import { digest } from '../base/digest.ts';
import { commitPrivately } from '../git/commits.ts';
import { snapshotCheckout } from '../git/folders.ts';
import { isAncestor, resolveCommit } from '../git/revisions.ts';
import { memorySections } from '../project/memory.ts';
import type { ProjectOptions } from '../project/project.ts';
import { LITTER } from '../project/stacks/index.ts';
import type { TaskFile } from '../project/task.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import type { OnProgress } from '../search/progress.ts';
import { offer } from '../search/run.ts';
import type { Section } from '../search/state.ts';
import { passes, type Outcome, type VerdictData } from '../verify/verdict.ts';
import { queueError } from './errors.ts';
import { openQueue, type Line, type Queue } from './queue.ts';
import { record, show, withClaim, type Claim } from './state/claim.ts';
import type { ByHand } from './state/ledger.ts';
import { observe, type Entry } from './state/observe.ts';
import { isListed, type Listed } from './state/reconcile.ts';
import { assess } from './state/standing.ts';
import { findStanding, whyIdle, whyNotStarted } from './status.ts';
import { requestsFor, sectionsFor } from './work/brief.ts';
import { handOff, type Worked } from './work/hand-off.ts';
import { begin, runFor } from './work/job.ts';
import { branchTip, findStart, hasMarkers, onBase } from './work/start.ts';
import { tend, withJob } from './work/tend.ts';

export interface NextOptions extends ProjectOptions {
  /** This item, where it can start, in place of the first in line. */
  readonly item?: string | undefined;
  readonly sandbox?: SandboxChoice | undefined;
}

/** A task that is claimed for this checkout until it is submitted, released or `until` has passed. */
export interface Assignment {
  readonly id: number;
  readonly slug: string;
  readonly title: string;
  readonly job: Worked['job'];
  /** Less its held-out tests, since an agent reads this. */
  readonly task: TaskFile;
  readonly criteria: readonly string[];
  readonly context: readonly Section[];
  /** The commit to start from, and a name for a branch of one's own at it. */
  readonly from: string;
  readonly branch: string;
  readonly until: string;
}

export type Next = { readonly item: Assignment; readonly idle: null } | { readonly item: null; readonly idle: string };

export interface SubmitOptions extends ProjectOptions {
  /** What was done and why, for the pull request. */
  readonly summary?: string | undefined;
  readonly sandbox?: SandboxChoice | undefined;
  readonly onProgress?: OnProgress | undefined;
}

export interface Submitted {
  readonly id: number;
  readonly slug: string;
  readonly outcome: Outcome;
  readonly verdict: VerdictData | null;
  /** Null where the work does not pass. The claim then stands. */
  readonly handedOff: Worked | null;
}

/** Claims the next item for this checkout, which it leaves as it is. Asked again, it gives the same one. */
export async function next(options: NextOptions = {}): Promise<Next> {
  const queue = await openQueue(options);
  const tended = await tend(queue, options);
  const { line } = tended.observed;
  const standings = assess(tended.observed, line.rules, Date.now());
  const held = standings.filter(isListed).find((standing) => isOwn(queue, standing));
  const byHand = held?.ledger.working?.byHand;
  if (held?.state === 'in-progress' && byHand) return { item: await assignment(line, held, byHand), idle: null };

  const wanted = options.item === undefined ? undefined : findStanding(standings, options.item);
  for (const standing of tended.startable.filter(
    ({ order, next }) => next !== 'write' && !order.mention?.design && (!wanted || order.key === wanted.order.key),
  )) {
    const item = await withJob(queue, tended, standing, options, async (claim) => {
      const { from, conflicts } = await findStart(claim);
      const requests = requestsFor(claim);
      const terms = {
        checkout: checkoutId(queue),
        untilMs: Date.now() + line.rules.claimMs,
        from,
        conflicts,
        requests,
      };
      return assignment(claim.line, await begin(claim, { byHand: terms }), terms);
    });
    if (item) return { item, idle: null };
  }
  return { item: null, idle: wanted ? whyNotStarted(wanted) : whyIdle(standings, line) };
}

/** Grades the checkout, uncommitted work included, and hands it off as a worker would if it passes. */
export async function submit(options: SubmitOptions = {}): Promise<Submitted> {
  return withOwnClaim(await openQueue(options), async (claim, { requests }) => {
    const { order, item } = claim;
    const tip = await branchTip(claim);
    const from = await checkoutOnBase(claim, claim.pull?.state === 'open' ? tip : undefined);
    const result = await offer({ ...runFor(claim), from, sandbox: options.sandbox, onProgress: options.onProgress });
    const { commit, outcome, verdict } = result;
    const finished = commit !== null && passes(outcome) && { ...result, commit, summary: options.summary ?? null };
    const handedOff = finished ? await handOff(claim, { result: finished, requests, tip }) : null;
    return { id: item.id, slug: order.slug, outcome, verdict, handedOff };
  });
}

/** Gives the item that this checkout has claimed back to the queue. */
export async function release(options: ProjectOptions = {}): Promise<{ readonly id: number; readonly slug: string }> {
  return withOwnClaim(await openQueue(options), async (claim) => {
    await record(claim, { ...claim.ledger, working: undefined });
    await show(claim, claim.pull?.state === 'open' ? 'changes-requested' : 'ready');
    return { id: claim.item.id, slug: claim.order.slug };
  });
}

function checkoutId({ project }: Queue): string {
  return digest([hostname(), project.repo.root]).slice(0, 16);
}

/** A claim that has run out still serves, for as long as nobody else has taken the item. */
function isOwn(queue: Queue, { ledger, state }: Entry & Pick<Listed, 'state'>): boolean {
  return state !== 'done' && !ledger.outgoing && ledger.working?.byHand?.checkout === checkoutId(queue);
}

async function withOwnClaim<T>(queue: Queue, work: (claim: Claim, byHand: ByHand) => Promise<T>): Promise<T> {
  const observed = await observe(queue);
  const holds = (standing: Listed): boolean => isOwn(queue, standing);
  const since = ({ ledger }: Listed): number => ledger.working?.sinceMs ?? 0;
  const own = assess(observed, observed.line.rules, Date.now()).filter(isListed).filter(holds);
  const [latest] = own.toSorted((a, b) => since(b) - since(a));
  const byHand = latest?.ledger.working?.byHand;
  if (!latest || !byHand)
    throw queueError('no-claim', 'this checkout holds no claim', 'take an item with `ratchet next`');
  const result = await withClaim(queue, observed.line, latest, { holds }, (claim) => work(claim, byHand));
  if (result !== undefined) return result;
  throw queueError('item-busy', `another process has ${latest.order.slug}`, 'see `ratchet status`');
}

async function checkoutOnBase({ queue, line }: Claim, pushed: string | undefined): Promise<string> {
  const { repo } = queue.project;
  const [head, tree] = await Promise.all([resolveCommit(repo, 'HEAD'), snapshotCheckout(repo, LITTER)]);
  const behind = (message: string, commit: string): Error =>
    queueError('work-behind', message, `commit your work, run \`git merge ${commit.slice(0, 12)}\`, and submit again`);
  if (pushed && !(await isAncestor(repo, pushed, head.id)))
    throw behind('the pull request has commits that this checkout lacks', pushed);
  const work = await commitPrivately(repo, { tree, parents: [head.id], message: 'The checkout\n' });
  const { from, conflicts } = await onBase(repo, work, line.base.id);
  if (conflicts.length > 0)
    throw behind(`${line.branch} has moved, and conflicts in ${conflicts.join(', ')}`, line.base.id);
  if (!(await hasMarkers(repo, line.base.id, from))) return from;
  throw queueError('work-behind', 'conflict markers are left in the files', 'find them with `git grep "^<<<<<<< "`');
}

async function assignment(line: Line, standing: Listed, byHand: ByHand): Promise<Assignment> {
  const { item, order, ledger } = standing;
  const { slug, title, criteria, key } = order;
  const { f2p_hidden: _heldOut, hidden_dir: _folder, ...task } = order.task;
  const { from, conflicts, requests, untilMs } = byHand;
  return {
    id: item.id,
    slug,
    title,
    job: ledger.working?.job === 'rework' ? 'rework' : 'build',
    task,
    criteria,
    context: [...sectionsFor({ ...standing, line }, requests, conflicts), ...(await memorySections(line.files))],
    from,
    branch: `work/${key}-${from.slice(0, 7)}`,
    until: new Date(untilMs).toISOString(),
  };
}
