import { hasErrorCode, messageOf } from '../../../base/errors.ts';
import { paragraphs } from '../../../base/markdown.ts';
import { clip, firstLine } from '../../../base/text.ts';
import type { Pull } from '../../../forges/ports.ts';
import { auditRun } from '../../../gate/audit.ts';
import { resolveCommit } from '../../../git/revisions.ts';
import { performEffect } from '../../../runtime/effects.ts';
import { offer } from '../../../search/run.ts';
import { reasonOf } from '../../../search/standing.ts';
import { readRun } from '../../../search/store.ts';
import { passes } from '../../../verify/verdict.ts';
import { runFor } from '../../work/job.ts';
import { onBase } from '../../work/start.ts';
import { fenced } from '../../markup.ts';
import { changeOf, examine } from '../before-merge.ts';
import { concernsOf } from '../concerns.ts';
import { isBad } from '../steps/decide.ts';
import { describeBad } from '../texts.ts';
import { mergeFacts } from './course.ts';
import type { Voyage } from './voyage.ts';

const STALL_MS = 10 * 60_000;
/** After so many tries on the same facts, only other facts are worth another. */
const MAX_STALLS = 3;

/** A failure under this name sends the pull request back to rework, as any red check does. */
const MERGED_STATUS = 'ratchet/merged-result';

/** Merges the item's pull request, or first grades the merged result. Grading takes time, so the facts are read again. */
export async function merge(voyage: Voyage): Promise<void> {
  const { claim, pull } = voyage;
  const { from, conflicts } = await mergedResult(voyage, pull);
  if (conflicts.length > 0)
    return stall(voyage, pull, `it conflicts with ${claim.line.branch} in ${conflicts.join(', ')}`);
  if (!(await isVouchedFor(voyage, from))) return grade(voyage, from);
  await mergeThroughHost(voyage, pull, async () =>
    (await claim.queue.forge.board.item(claim.item.id))?.state === 'open' ? undefined : 'the item was closed',
  );
}

export async function mergedResult({ claim }: Voyage, { head, headRef }: Pull): ReturnType<typeof onBase> {
  await claim.queue.forge.fetch(headRef);
  return onBase(claim.queue.project.repo, head, claim.line.base.id);
}

/** Anyone who can push can write a ledger, so only this machine's signed receipts say that a tree passed. */
async function isVouchedFor({ claim, shipment }: Voyage, merged: string): Promise<boolean> {
  const { queue, line } = claim;
  const { project } = queue;
  const run = await readRun(project.repo, shipment.run);
  if (!run?.end?.verdict || run.decision?.decision === 'rejected') return false;
  const [{ intact, claims }, { tree }] = await Promise.all([
    auditRun(project, run),
    resolveCommit(project.repo, merged),
  ]);
  const { verdict } = run.end;
  const isGraded = claims.some(
    (said) => said.tree === tree && said.base === line.base.id && said.outcome === verdict.outcome,
  );
  const steps = claims.findLast(({ kind }) => kind === 'evidence')?.steps;
  if (!intact || !isGraded || !passes(verdict.outcome) || !steps || steps.some(isBad)) return false;
  const change = await changeOf(claim, line.base.id, merged);
  const concerns = await concernsOf({ outcome: verdict.outcome, verdict, review: null }, change, line.policy.settings);
  return concerns.every((concern) => shipment.concerns.includes(concern));
}

async function grade(voyage: Voyage, from: string): Promise<void> {
  const { claim, pull, shipment, sandbox } = voyage;
  const result = await offer({ ...runFor(claim), from, sandbox }).catch((error: unknown) => {
    if (hasErrorCode(error, 'task-invalid')) return messageOf(error);
    throw error;
  });
  if (typeof result === 'string') return stall(voyage, pull, `its task cannot be graded: ${result}`);
  const { outcome, verdict, commit, run } = result;
  const failure = `the merged result is ${outcome}: ${(verdict && reasonOf({ verdict })) ?? result.message}`;
  if (outcome === 'unknown' || commit === null) return stall(voyage, pull, failure);
  if (!passes(outcome)) return sendBack(voyage, failure);
  const { steps, bad, concerns } = await examine(claim, result, commit, shipment.choices);
  if (bad?.step.status === 'unknown') return stall(voyage, pull, describeBad(bad));
  if (bad) return sendBack(voyage, `on the merged result, ${describeBad(bad)}`);
  const fresh = concerns.filter((concern) => !shipment.concerns.includes(concern));
  // An approval answers what its giver could see, and no more.
  if (fresh.length > 0)
    return stall(voyage, pull, `on the merged result ${fresh.join('; ')}, so a person must merge it`);
  await voyage.save({ run, steps });
}

async function sendBack(voyage: Voyage, reason: string): Promise<void> {
  const status = { name: MERGED_STATUS, state: 'failure', description: firstLine(reason) } as const;
  await voyage.claim.queue.forge.host.ensureStatus(voyage.pull.head, status);
  await stall(voyage, voyage.pull, reason);
}

/** `objection` is the last look before the merge. */
export async function mergeThroughHost(
  voyage: Voyage,
  pull: Pull,
  objection: () => Promise<string | undefined> = () => Promise.resolve(undefined),
): Promise<void> {
  const { queue, line } = voyage.claim;
  const { forge } = queue;
  const { id, head } = pull;
  const isMerged = async (): Promise<boolean> => (await forge.host.pull(id))?.state === 'merged';
  let hasMoved = false;
  const outcome = await performEffect(voyage.journal, {
    key: `merge ${id} ${head}`,
    observe: async () => ((await isMerged()) ? 'present' : 'absent'),
    async act() {
      const [tip, objected] = await Promise.all([forge.fetch(`refs/heads/${line.branch}`), objection()]);
      hasMoved = tip !== line.base.id || objected !== undefined;
      if (hasMoved) return objected ?? `${line.branch} has moved`;
      const result = await forge.host.ensureMerged({ id, head });
      return result.status === 'merged' ? undefined : result.reason;
    },
    check: async () => ((await isMerged()) ? undefined : 'the host does not show it as merged'),
  });
  if (outcome.status === 'failed' && !hasMoved)
    await stall(voyage, pull, `the host did not merge it: ${outcome.reason}`);
}

async function stall(voyage: Voyage, pull: Pull, why: string): Promise<void> {
  const { shipping, line } = voyage.claim;
  const reason = clip(why, 2000);
  const facts = shipping?.view ? mergeFacts(pull, shipping.view, line) : '';
  const earlier = voyage.shipment.stall;
  const times = earlier?.facts === facts ? earlier.times + 1 : 1;
  const text = paragraphs(`Ratchet has not merged ${pull.url || `#${pull.id}`} at ${pull.head}.`, fenced(reason));
  await voyage.announce(`stalled-${pull.head.slice(0, 12)}`, text, {
    stall: { facts, reason, times, untilMs: times > MAX_STALLS ? Number.MAX_SAFE_INTEGER : Date.now() + STALL_MS },
  });
}
