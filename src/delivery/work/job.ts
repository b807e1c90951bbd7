import type { Outbox } from '../../agents/agent.ts';
import { RatchetError, hasErrorCode, messageOf } from '../../base/errors.ts';
import { mergeCommits } from '../../git/diffs.ts';
import { resolveCommit } from '../../git/revisions.ts';
import { writeRefs } from '../../runtime/lease.ts';
import type { OnProgress } from '../../search/progress.ts';
import { offer, run, type OfferOptions, type RunOptions, type RunResult } from '../../search/run.ts';
import { isPruned } from '../../search/standing.ts';
import { newRunId } from '../../search/store.ts';
import { placedMessage } from '../../verify/finding.ts';
import { passes } from '../../verify/verdict.ts';
import { stepSections } from '../deploy/steps/briefing.ts';
import { queueError } from '../errors.ts';
import { historyTool } from '../memory/history.ts';
import { record, show, type Claim } from '../state/claim.ts';
import type { ByHand } from '../state/ledger.ts';
import { tellOfStart } from '../threads/answer.ts';
import { outboxSection, requestsFor, sectionsFor } from './brief.ts';
import { giveBack, handOff, holdForPerson, sendToDesign, type Worked } from './hand-off.ts';
import { findStart, hasMarkers, rejectionBefore, workRef, type Start } from './start.ts';
import { proposalText } from './proposal.ts';

export type AgentOptions = Pick<RunOptions, 'agent' | 'reviewer' | 'maxAttempts' | 'sandbox'>;

/** What every run on a claimed item has. Its id names the item, so that a decision on it finds the pull request. */
export function runFor({ queue, item, order, line, owned }: Claim): Omit<OfferOptions, 'from'> {
  const { repo, host } = queue.project;
  return {
    repo: repo.root,
    env: host.env,
    signal: AbortSignal.any([host.signal, owned.signal]),
    id: newRunId().replace(/-(\w+)$/, `-item${item.id}-$1`),
    // A displaced owner in this clone may still hold the lease on its own task.
    task: { ...order.task, task_id: `${order.task.task_id ?? order.key}@${item.id}.${owned.epoch}` },
    base: line.base.id,
    branch: line.branch,
  };
}

export function itemOfRun(id: string): string | undefined {
  return /-item(\d+)-/.exec(id)?.[1];
}

/** Says on the board and in the ledger that work has begun. */
export async function begin(claim: Claim, byHand?: ByHand): Promise<Claim> {
  const { queue, ledger, next } = claim;
  const job = next === 'rework' || next === 'write' ? next : 'build';
  const working = {
    job,
    sinceMs: Date.now(),
    byHand,
    run: byHand || job === 'write' ? undefined : runFor(claim).id,
  } as const;
  const lapses = ledger.lapses + (ledger.working ? 1 : 0);
  const dropped = (job === 'build' && rejectionBefore(claim)) || ledger.dropped;
  if (dropped !== ledger.dropped) await writeRefs(claim.owned, [{ ref: workRef(claim), to: claim.line.base.id }]);
  const begun = await record(claim, { ...ledger, dropped, by: await queue.forge.host.self(), working, lapses });
  await show(begun, 'in-progress');
  return tellOfStart(begun);
}

/** One run on a claimed item, and whatever follows from how it ends. */
export async function doJob(claimed: Claim, options: AgentOptions, onProgress: OnProgress): Promise<Worked> {
  if (claimed.next === 'write')
    return (await import('../threads/documents.ts')).writeDocument(await begin(claimed), options);
  const start = await findStart(claimed);
  const claim = await begin(claimed);
  let ran: Ran;
  try {
    ran = await runOn(claim, start, options, onProgress);
    refuseWorkersFault(claim, ran.result);
  } catch (error) {
    claim.owned.signal.throwIfAborted();
    if (hasErrorCode(error, 'task-invalid')) return holdForPerson(claim, `its plan cannot be run: ${messageOf(error)}`);
    // An interruption or a fault of this worker says nothing about the item.
    await record(claim, { ...claim.ledger, working: undefined });
    await show(claim, claim.state);
    throw error;
  }
  return conclude(claim, start, ran);
}

interface Ran {
  readonly result: RunResult;
  /** What the agent left in its last turn. */
  readonly outbox: Outbox | undefined;
}

async function runOn(claim: Claim, start: Start, options: AgentOptions, onProgress: OnProgress): Promise<Ran> {
  const { queue, line, owned } = claim;
  const design = claim.next === 'build' ? claim.order.mention?.design : undefined;
  const id = claim.ledger.working?.run;
  if (design !== undefined) {
    const from = await (await import('../threads/design.ts')).commitPlans(claim, design);
    return {
      result: await offer({ ...runFor(claim), id, from, sandbox: options.sandbox, onProgress }),
      outbox: undefined,
    };
  }
  const tools = { history: historyTool(queue.forge) };
  const pushes: Promise<void>[] = [];
  let outbox: Outbox | undefined;
  const follow: OnProgress = (progress) => {
    onProgress(progress);
    if (progress.kind !== 'graded') return;
    const { attempt, isBest } = progress;
    outbox = attempt.outbox;
    if (!isBest || isPruned(attempt) || attempt.commit.tree === line.base.tree) return;
    // Where this push fails, the attempt is still among this clone's refs, and the next push may get through.
    pushes.push(writeRefs(owned, [{ ref: workRef(claim), to: attempt.commit.id }]).catch(() => undefined));
  };
  const result = await run({
    ...options,
    ...runFor(claim),
    id,
    from: start.from,
    context: [
      ...sectionsFor(claim, requestsFor(claim), start.conflicts),
      ...(await stepSections(line)),
      await outboxSection(claim),
    ],
    tools,
    onProgress: follow,
  }).finally(() => Promise.all(pushes));
  return { result, outbox };
}

/** Charged to the item, a missing login or a check that cannot start would send the whole queue to a person. */
function refuseWorkersFault({ order }: Claim, { problem, stopped, attempts, message, verdict }: RunResult): void {
  if (problem) throw new RatchetError(problem.code, message, problem.hint);
  const isPlans =
    order.task.checks !== undefined || verdict?.findings.some(({ rule }) => rule === 'target_unreachable');
  if (stopped === 'error' && attempts === 0 && !isPlans)
    throw queueError('worker-stopped', message, 'see `ratchet doctor`, then run the command again');
}

async function conclude(claim: Claim, { tip }: Start, { result, outbox }: Ran): Promise<Worked> {
  const { repo } = claim.queue.project;
  const { commit, outcome, stopped, message, notes } = result;
  const isPassing = commit !== null && passes(outcome);
  // Rework starts from work that passes, so it is green even where the agent did nothing.
  const isIdle = isPassing && claim.next === 'rework' && tip !== undefined && (await addsNothing(claim, tip, commit));
  const said = (reason: RunResult['stopped'], note: string | undefined): string | undefined =>
    stopped === reason ? message : isIdle ? note : undefined;
  const [question, split, giveUp] = [
    said('question', outbox?.question),
    said('split', outbox?.split),
    said('gave-up', outbox?.giveUp),
  ];
  if (question !== undefined) return holdForPerson(claim, `the agent asks: ${question}`, result);
  const opening = claim.order.mention && claim.next === 'build' ? claim.chapter?.opening : undefined;
  if (split !== undefined && opening) return sendToDesign(claim, opening.id, result);
  if (split !== undefined)
    return holdForPerson(claim, 'the agent proposes smaller plans', result, proposalText(claim, split));
  if (giveUp !== undefined) return holdForPerson(claim, `the agent gave up: ${giveUp}`, result);
  if (!isPassing) return giveBack(claim, describeFailure(result), result);
  if (isIdle && !Object.keys(notes).some((name) => name.startsWith('reply-')))
    return giveBack(claim, 'the agent changed nothing, and answered no request', result);
  if (await hasMarkers(repo, claim.line.base.id, commit))
    return giveBack(claim, 'conflict markers are left in the files', result);
  return handOff(claim, { result: { ...result, commit }, requests: requestsFor(claim), tip });
}

async function addsNothing({ queue, line }: Claim, tip: string, commit: string): Promise<boolean> {
  const { repo } = queue.project;
  const [merged, { tree }] = await Promise.all([mergeCommits(repo, tip, line.base.id), resolveCommit(repo, commit)]);
  return 'tree' in merged && merged.tree === tree;
}

function describeFailure({ outcome, message, verdict }: RunResult): string {
  const findings = (verdict?.findings ?? []).filter(({ severity }) => severity !== 'note').slice(0, 5);
  return [`the best candidate is ${outcome}, and ${message}`, ...findings.map(placedMessage)].join('\n');
}
