import { paragraphs } from '../../base/markdown.ts';
import { diffTrees } from '../../git/diffs.ts';
import { resolveCommit } from '../../git/revisions.ts';
import { openTree } from '../../project/tree-files.ts';
import type { RunResult } from '../../search/result.ts';
import { findRun } from '../../search/store.ts';
import type { Claim } from '../state/claim.ts';
import type { Note } from '../state/ledger.ts';
import { HIGH_RISK, concernsOf, type Changed } from './concerns.ts';
import { attachFiles, attest } from './evidence.ts';
import { gateOf, type Shipment } from './shipment.ts';
import { AFTER_DEPLOY, BEFORE_MERGE, choicesIn, decideSteps, type Choices } from './steps/decide.ts';
import { runSteps, type Tested } from './steps/run.ts';
import { withSite } from './steps/site.ts';
import { describeBad, evidenceText, gateText } from './texts.ts';

export interface Examined extends Tested {
  readonly concerns: readonly string[];
  /** Of the receipts, where there was anything to sign. */
  readonly head: string | undefined;
}

/** Runs the steps that come before the merge on `commit`, which has the tree that the run graded. */
export async function examine(claim: Claim, result: RunResult, commit: string, choices: Choices): Promise<Examined> {
  const { queue, line, order } = claim;
  const { repo } = queue.project;
  const { settings } = line.policy;
  const { run } = result;
  const changed = await changeOf(claim, line.base.id, commit);
  const change = { paths: changed.paths, choices, isHighRisk: order.risk === 'high' };
  const [early, late] = [decideSteps(BEFORE_MERGE, settings, change), decideSteps(AFTER_DEPLOY, settings, change)];
  const tested = early.some(({ status }) => status === 'not-run')
    ? await withSite(claim, { commit, sandbox: (await findRun(repo, run)).sandbox, isDeployed: false }, (site) =>
        runSteps({ claim, site, run }, early),
      )
    : { steps: early, bad: undefined };
  const steps = [...tested.steps, ...late];
  const hasSteps = gateOf(line.policy) === 'after-deploy' || steps.some(({ status }) => status !== 'not-configured');
  return {
    steps,
    bad: tested.bad,
    concerns: [...(change.isHighRisk ? [HIGH_RISK] : []), ...(await concernsOf(result, changed, settings))],
    head: hasSteps ? await attest(claim, run, commit, steps) : undefined,
  };
}

export async function changeOf({ queue }: Claim, from: string, to: string): Promise<Changed> {
  const { repo } = queue.project;
  const [before, after] = await Promise.all([resolveCommit(repo, from), resolveCommit(repo, to)]);
  const [changes, tree] = await Promise.all([diffTrees(repo, before.tree, after.tree), openTree(repo, after.tree)]);
  return { paths: changes.map(({ path }) => path), tree };
}

export type Prepared =
  | { readonly failure: string; readonly isUnknown: boolean }
  | { readonly shipment: Shipment; readonly note: Note | undefined };

/** Tests work that is about to be offered as `commit`. A failure keeps it from review. */
export async function prepareShipment(claim: Claim, result: RunResult, commit: string): Promise<Prepared> {
  const { line, ledger } = claim;
  const { run } = result;
  const choices = choicesIn(result.notes);
  const { steps, bad, concerns, head } = await examine(claim, result, commit, choices);
  if (bad) return { failure: describeBad(bad), isUnknown: bad.step.status === 'unknown' };
  // Some forges count in whole seconds.
  const begunMs = Math.floor((ledger.working?.sinceMs ?? Date.now()) / 1000) * 1000;
  // A rejection of the pull request outlasts its rework.
  const sinceMs = (claim.pull?.state === 'open' ? ledger.shipment?.sinceMs : undefined) ?? begunMs;
  const offered = { gate: gateOf(line.policy), commit, base: line.base.id, run, sinceMs };
  const shipment: Shipment = { ...offered, choices, steps, concerns, heard: [], effects: [] };
  const urls = await attachFiles(claim, run, steps);
  // The answer to a mention lists the steps already.
  if (head === undefined || (claim.order.mention && urls.size === 0)) return { shipment, note: undefined };
  const shown = evidenceText({ steps, fresh: steps, urls, run, head });
  const text = paragraphs(`${commit} is offered, and its verdict is ${result.outcome}.`, gateText(shipment), shown);
  return { shipment, note: { key: `steps-${run}`, text } };
}
