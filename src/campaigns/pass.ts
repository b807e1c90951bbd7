import { isDeepStrictEqual } from 'node:util';
import { findCommits } from '../git/revisions.ts';
import type { Budget } from '../project/policy.ts';
import { openTree } from '../project/tree-files.ts';
import { repeatedFinding, settledAt } from '../search/findings.ts';
import { resultOf, type RunResult } from '../search/result.ts';
import { resume, run } from '../search/run.ts';
import { lastRound } from '../search/standing.ts';
import { attemptNumbered, type RunState } from '../search/state.ts';
import { faultOf as faultOfRun, saidIn } from '../search/stop.ts';
import { findRun, newRunId, readRun } from '../search/store.ts';
import { NO_CHANGE } from '../verify/verdict.ts';
import { passContext, passTask } from './briefing.ts';
import { INHERITED, backslideOf, faultOf, heldTwice } from './judge.ts';
import type { Sitting } from './sitting.ts';
import { bankedPasses, type CampaignSettings, type CampaignStop, type Pass, type Refusal } from './state.ts';

/** A fresh pass on other files soon does better than a fourth try at the same ones. */
const DEFAULT_ATTEMPTS_PER_PASS = 3;

const UNCHANGED: Refusal = { ...NO_CHANGE, file: null };

/** One run of the one loop, on the last banked commit. */
export async function makePass(sitting: Sitting): Promise<void> {
  const { project, series, policy, live } = sitting;
  const campaign = sitting.campaign();
  // Forks at a stall would race for one bank, and every other gain among them would be thrown away.
  const { agent, reviewer, parallel = 1, strategy, sandbox, settled, spend } = campaign;
  const { minutes, usd, tokens, attempts } = policy.budget;
  const budget: Budget = {
    attempts: campaign.maxAttempts ?? Math.min(attempts, DEFAULT_ATTEMPTS_PER_PASS),
    minutes: minutes - spend.ms / 60_000,
    usd: usd - (spend.usd ?? 0),
    tokens: tokens && tokens - (spend.tokens ?? 0),
  };
  const [id, tip] = [newRunId(), await sitting.tip()];
  const context = await passContext(campaign, await openTree(project.repo, tip.tree), policy);
  await series.journal.append({ type: 'began', run: id });
  sitting.report({ kind: 'pass', number: campaign.passes.length + 1 });
  const work = { id, task: passTask(campaign), base: tip.id, branch: series.ref, firstAttempt: campaign.turns + 1 };
  await run({
    ...live,
    ...work,
    partOf: { kind: 'campaign' },
    tolerated: INHERITED,
    agent,
    reviewer,
    parallel,
    strategy,
    sandbox,
    settled,
    budget,
    context,
  });
  await settlePass(sitting, await findRun(project.repo, id));
}

/** Takes up the pass that a crash cut short. It goes on only as it was asked for, and on what it began on. */
export async function recoverPass(sitting: Sitting, id: string, askedBefore: CampaignSettings): Promise<void> {
  const { project, series, live } = sitting;
  const [campaign, state, tip] = [sitting.campaign(), await readRun(project.repo, id), await sitting.tip()];
  const crewOf = ({ agent, reviewer, metric }: CampaignSettings): unknown => [agent, reviewer, metric];
  const isWanted = !campaign.finish && isDeepStrictEqual(crewOf(campaign), crewOf(askedBefore));
  const fits = state && state.decision?.decision !== 'rejected' && [state.base.id, state.end?.commit].includes(tip.id);
  if (fits && (state.end || isWanted)) {
    sitting.report({ kind: 'pass', number: campaign.passes.length + 1 });
    if (isWanted) await resume({ ...live, run: id });
    return settlePass(sitting, await findRun(project.repo, id));
  }
  await series.journal.append({ type: 'passed', turns: state ? turnsIn(state) : 0, spend: state?.spend ?? { ms: 0 } });
}

async function settlePass(sitting: Sitting, state: RunState): Promise<void> {
  const { series } = sitting;
  const result = resultOf(state);
  const refusal = await refusalOf(sitting, state, result);
  const commit = refusal ? null : result.commit;
  if (commit && (await sitting.tip()).id !== commit) await series.move(state.base.id, commit);

  const failed = state.attempts
    .filter(({ number, changes }) => number !== state.end?.node && changes.length > 0)
    .flatMap((attempt) => faultOf(attempt) ?? []);
  const pass: Pass = {
    number: sitting.campaign().passes.length + 1,
    run: state.id,
    outcome: result.outcome,
    commit,
    attempts: result.attempts,
    refusals: refusal ? [...failed, refusal] : failed,
    metrics: (commit && result.verdict?.metrics) || {},
    review: result.review && { blocking: result.review.blocking, advisory: result.review.advisory },
    summary: result.summary,
    lesson: state.attempts.findLast(({ outbox }) => outbox.notes?.['lesson'])?.outbox.notes?.['lesson'] ?? null,
  };
  const stop = endOf(state, result, commit !== null);
  const [turns, settled] = [turnsIn(state), settledAt(state, state.end?.node ?? 0)];
  await series.journal.append({
    type: 'passed',
    pass: { ...pass, isCutShort: stop?.reason === 'error' && !commit },
    turns,
    spend: state.spend,
    settled,
    stop,
  });
  sitting.report({ kind: 'passed', pass });
}

async function refusalOf(sitting: Sitting, state: RunState, { commit }: RunResult): Promise<Refusal | undefined> {
  const { repo } = sitting.project;
  const best = attemptNumbered(state, state.end?.node ?? 0);
  const fault = best && best.commit.tree !== state.base.tree ? faultOf(best) : UNCHANGED;
  if (fault || !best || !commit) return fault ?? UNCHANGED;
  const campaign = sitting.campaign();
  const parents = await findCommits(
    repo,
    bankedPasses(campaign).map((pass) => `${pass.commit}^`),
  );
  const earlierTrees = parents.flatMap((parent) => parent?.tree ?? []);
  return backslideOf(campaign, sitting.policy, best.verdict, earlierTrees);
}

/** An agent's word can end the campaign. It has had no part in what was banked. */
function endOf(state: RunState, result: RunResult, isBanked: boolean): CampaignStop | undefined {
  const { attempts } = state;
  const { stopped, message, problem } = result;
  if (stopped === 'error') return { reason: 'error', message, problem: problem ?? undefined };
  // A pass's attempts run out just as its run would notice that the agent is broken.
  const fault = stopped === 'budget' ? faultOfRun(state) : undefined;
  if (fault) return { reason: 'error', message: fault.message };
  const latest = lastRound(attempts);
  const { question, giveUp } = saidIn(latest);
  if (question !== undefined) return { reason: 'question', message: question };
  if (giveUp !== undefined) return { reason: 'gave-up', message: giveUp };
  const [repeated] = isBanked ? [] : latest.flatMap((attempt) => repeatedFinding(state, attempt) ?? []);
  return repeated === undefined ? undefined : heldTwice(repeated);
}

function turnsIn({ attempts, ungraded }: RunState): number {
  return Math.max(0, ...[...attempts, ...ungraded].map(({ number }) => number));
}
