import { hasErrorCode, messageOf } from '../../base/errors.ts';
import { paragraphs } from '../../base/markdown.ts';
import { clip, closingNothing } from '../../base/text.ts';
import type { Pull } from '../../forges/ports.ts';
import { commitAsUser } from '../../git/commits.ts';
import { isAncestor, resolveCommit } from '../../git/revisions.ts';
import { writeRefs } from '../../runtime/lease.ts';
import type { RunResult } from '../../search/run.ts';
import { prepareShipment } from '../deploy/before-merge.ts';
import { testingText } from '../deploy/texts.ts';
import { MAX_TITLE_LENGTH, branchOf } from '../orders.ts';
import { record, type Claim } from '../state/claim.ts';
import type { Request } from '../state/feedback.ts';
import { withRound, type Ledger, type Outgoing, type Round } from '../state/ledger.ts';
import { isMention } from '../threads/command.ts';
import { pushBranch } from './branches.ts';
import { replyName } from './brief.ts';
import { finish, send } from './outgoing.ts';
import { workRef } from './start.ts';
import { fenced } from '../markup.ts';
import { answerText, holdText, pullBody, replyText, returnText, type Reworked } from './texts.ts';

const MAX_REASON_LENGTH = 2000;
const MAX_SUBJECT_LENGTH = 72;

/** How one round of work on an item ended. */
export interface Worked {
  readonly item: number;
  readonly slug: string;
  readonly job: Round['job'] | 'refinement' | 'design';
  /** `answered`: with words, on its thread. `lost`: the lease passed to another worker, and nothing more was written. */
  readonly ending: Round['ending'] | 'answered' | 'lost';
  readonly reason: string;
  readonly run: string | null;
  readonly outcome: RunResult['outcome'] | null;
  readonly stopped: RunResult['stopped'] | null;
  readonly pull: { readonly id: number; readonly url: string; readonly commit: string } | null;
}

/** A run whose candidate passes, with what it was asked and where the branch stood when it began. */
export interface Finished {
  readonly result: RunResult & { readonly commit: string };
  readonly requests: readonly Request[];
  readonly tip: string | undefined;
}

/** Pushes passing work, fenced, and shows it in the item's one pull request. */
export async function handOff(claim: Claim, finished: Finished): Promise<Worked> {
  const { queue, order, line, ledger, owned } = claim;
  const { result, requests, tip } = finished;
  const open = claim.pull?.state === 'open' ? claim.pull : undefined;
  const commit = open && tip ? await followUp(claim, result, tip) : result.commit;
  const prepared = await prepareShipment(claim, result, commit);
  if ('failure' in prepared) {
    await writeRefs(owned, [{ ref: workRef(claim), to: commit }]);
    // No agent can mend a step that cannot start.
    return (prepared.isUnknown ? holdForPerson : giveBack)(claim, prepared.failure, result);
  }
  const { shipment, note } = prepared;
  const withdrawn = await whyWithdrawn(claim, open);
  if (withdrawn) {
    await record(claim, ended(claim, 'withdrawn', result));
    return worked(claim, 'withdrawn', withdrawn, result);
  }
  const body = pullBody(claim, result, commit, testingText(shipment));
  const after: Ledger = {
    ...ended(claim, 'offered', result),
    returns: 0,
    lastReturn: undefined,
    reworks: ledger.reworks + (open ? 1 : 0),
    answered: [...ledger.answered, ...requests.filter(({ kind }) => kind !== 'conflict').map(({ key }) => key)],
    offered: { commit, run: result.run, base: line.base.id, report: claim.chapter && reportOf(claim, finished, body) },
    shipment,
  };
  const shown = { title: clip(order.title, MAX_TITLE_LENGTH), body };
  const answers = answersTo(finished, { commit, isChanged: commit !== tip, outcome: result.outcome });
  const outgoing = { after, note, offer: { commit, pull: open?.id, ...shown, ...answers } };
  const intending = await record(claim, { ...ledger, outgoing });
  try {
    const push = { branch: branchOf(order), commit, from: tip };
    await pushBranch(queue.forge, owned, push, [{ ref: workRef(claim), to: commit }]);
  } catch (error) {
    if (!hasErrorCode(error, 'ref-refused', 'branch-in-use')) throw error;
    return giveBack(claim, `its branch could not be written: ${messageOf(error)}`, result);
  }
  const pull = await finish(intending, outgoing);
  if (pull?.state !== 'open') return worked(claim, 'withdrawn', 'it was closed during the hand-off', result);
  return { ...worked(claim, 'offered', '', result), pull: { id: pull.id, url: pull.url, commit } };
}

/** Red work goes back to the queue, with the reason on the item's thread. */
export async function giveBack(claim: Claim, why: string, result: RunResult): Promise<Worked> {
  const reason = clip(why, MAX_REASON_LENGTH);
  const after = { ...ended(claim, 'returned', result), returns: claim.ledger.returns + 1, lastReturn: reason };
  await send(claim, { after, note: { key: `return-${claim.owned.epoch}`, text: returnText(reason, result.run) } });
  return worked(claim, 'returned', reason, result);
}

/** Work that comments asked for, and that an agent finds too big, gets a design first. */
export async function sendToDesign(claim: Claim, splitAt: string, result: RunResult): Promise<Worked> {
  await record(claim, { ...ended(claim, 'returned', result), splitAt });
  return worked(claim, 'returned', 'it is too big for one run, and gets a design first', result);
}

/** `text` is for the item's thread, where it says more than the reason. */
export async function holdForPerson(claim: Claim, why: string, result?: RunResult, text?: string): Promise<Worked> {
  const reason = clip(why, MAX_REASON_LENGTH);
  const hold = { reason, requests: claim.requests.map(({ key }) => key) };
  const after = { ...(result ? ended(claim, 'held', result) : { ...claim.ledger, working: undefined }), hold };
  await send(claim, { after, note: { key: `hold-${claim.owned.epoch}`, text: holdText(claim, why, text) } });
  return worked(claim, 'held', reason, result);
}

export function worked(
  { item, order, pull }: Pick<Claim, 'item' | 'order' | 'pull'>,
  ending: Worked['ending'],
  reason: string,
  result?: RunResult,
): Worked {
  const facts = {
    run: result?.run ?? null,
    outcome: result?.outcome ?? null,
    stopped: result?.stopped ?? null,
    pull: null,
  };
  return { item: item.id, slug: order.slug, job: jobOn(pull), ending, reason, ...facts };
}

function jobOn(pull: Pull | undefined): Round['job'] {
  return pull?.state === 'open' ? 'rework' : 'build';
}

function ended({ ledger, pull }: Claim, ending: Round['ending'], { run, outcome, attempts, spend }: RunResult): Ledger {
  const times = { startedMs: ledger.working?.sinceMs ?? Date.now(), endedMs: Date.now() };
  const round = { job: jobOn(pull), run, ...times, ending, outcome, attempts, usd: spend.usd, tokens: spend.tokens };
  return withRound({ ...ledger, lapses: 0 }, round);
}

async function whyWithdrawn({ queue: { forge }, item }: Claim, open: Pull | undefined): Promise<string | undefined> {
  const [now, pull] = await Promise.all([forge.board.item(item.id), open && forge.host.pull(open.id)]);
  if (now?.state !== 'open') return 'the item was closed meanwhile';
  return open && pull?.state !== 'open' ? `its pull request was ${pull?.state ?? 'deleted'} meanwhile` : undefined;
}

function messageFor(subject: string, { run, outcome }: RunResult): string {
  return `${clip(closingNothing(subject), MAX_SUBJECT_LENGTH)}\n\nRatchet-Run: ${run}\nRatchet-Verdict: ${outcome}\n`;
}

/** Rework adds a commit with the graded tree, so a reviewer sees what changed and no pushed commit is lost. */
async function followUp({ queue, line, order }: Claim, result: Finished['result'], tip: string): Promise<string> {
  const { repo } = queue.project;
  const [graded, head, isCurrent] = await Promise.all([
    resolveCommit(repo, result.commit),
    resolveCommit(repo, tip),
    isAncestor(repo, line.base.id, tip),
  ]);
  if (isCurrent && graded.tree === head.tree) return tip;
  // The local board lands by fast-forward, and the default branch must keep its own line of first parents.
  const merge = queue.forge.host.kind === 'local' ? [line.base.id, tip] : [tip, line.base.id];
  const message = messageFor(`Rework: ${order.title}`, result);
  return commitAsUser(repo, { tree: graded.tree, parents: isCurrent ? [tip] : merge, message });
}

function answersTo(
  { result, requests }: Finished,
  reworked: Reworked,
): Pick<NonNullable<Outgoing['offer']>, 'replies' | 'answer'> {
  const answers = requests.map((request, index) => ({ ...request, words: result.notes[replyName(index)] }));
  const replies = answers.flatMap(({ inline, key, words }) =>
    inline ? { to: inline.id, key: `reply-${key}`, text: replyText(reworked, words && clip(words, 1000)) } : [],
  );
  const others = answers.filter((answer) => !answer.inline && !isMention(answer));
  const text = answerText(reworked, others, result.summary);
  return { replies, answer: others.length > 0 ? { key: `answer-${result.run}`, text } : undefined };
}

/** For the result on the item's thread: what the pull request says, and the agent's words on each command. */
function reportOf(claim: Claim, { result, requests }: Finished, body: string): string {
  const replies = requests.flatMap((request, index) => (isMention(request) && result.notes[replyName(index)]) || []);
  return paragraphs(
    ...replies.map((words) => fenced(words, 1000)),
    body.replace(claim.queue.forge.closing(claim.item.id), '').trim(),
  );
}
