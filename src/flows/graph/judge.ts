import { RatchetError } from '../../base/errors.ts';
import { firstLine } from '../../base/text.ts';
import type { Commit } from '../../git/revisions.ts';
import { writeRefs } from '../../runtime/lease.ts';
import { bestCandidate } from '../../search/park.ts';
import { chargedAttempts, isHeld, reasonOf } from '../../search/standing.ts';
import type { RunState } from '../../search/state.ts';
import { readRun } from '../../search/store.ts';
import { withTrackedHeldOut } from '../../verify/held-out/held-out.ts';
import { outcomeOf, passes, type VerdictData } from '../../verify/verdict.ts';
import { budgetLeft } from './budget.ts';
import type { GraphNode } from './load.ts';
import type { Pass } from './pass.ts';
import { commitOf } from './stage.ts';
import type { Begun, Tried } from './state.ts';

const NOTHING = { reason: null, attempts: 0, lastAttempt: 0, spend: { ms: 0 }, best: null, reasons: [] } as const;

const AGENT_SAID: Readonly<Record<string, string>> = {
  'gave-up': 'the agent gave up: ',
  question: 'the agent has a question: ',
  split: 'the agent would split it: ',
};

/** Every target was seen to pass, and nothing else fails. */
export function fulfils({ findings, targets }: Pick<VerdictData, 'findings' | 'targets'>): boolean {
  return passes(outcomeOf(findings)) && targets.total > 0 && targets.passed === targets.total;
}

export function recordWithoutRun(
  pass: Pass,
  { id, digest }: GraphNode,
  standing: Tried['standing'],
  reason: string,
): Promise<void> {
  return record(pass, { ...NOTHING, node: id, digest, run: null, standing, reason });
}

/** Reads what a run's journal says became of its node. Throws where the cause is the user's set-up, which all nodes share. */
export async function recordRun(pass: Pass, begun: Begun): Promise<void> {
  const { graph } = pass.standing();
  const { repo } = pass.project;
  const own = { node: begun.node, digest: begun.digest, run: begun.run };
  const run = await readRun(repo, begun.run);
  if (!run) return record(pass, { ...NOTHING, ...own, run: null, standing: 'open' });

  const node = graph.nodes.find(({ id, digest }) => id === begun.node && digest === begun.digest);
  const best = await bestWork(pass, begun, run);
  await record(pass, {
    ...own,
    ...(node ? standingAfter(pass, node, run, best) : { standing: 'open', reason: null }),
    ...usedBy(run),
    lastAttempt: run.firstAttempt - 1 + Math.max(0, ...[...run.attempts, ...run.ungraded].map(({ number }) => number)),
    best,
    reasons: lastingReasons(run),
  });
  const { problem, message = '' } = run.end?.stop ?? {};
  if (problem) throw new RatchetError(problem.code, message, problem.hint);
}

const usedBy = ({ attempts, spend }: RunState): Pick<Tried, 'attempts' | 'spend'> => ({
  attempts: chargedAttempts(attempts).length,
  spend,
});

/** Scope and size are judged on each node's own change, so no later node inherits those. */
function lastingReasons(run: RunState): string[] {
  const findings = bestCandidate(run)?.verdict.findings ?? [];
  const lasting = findings.filter(({ severity, stage }) => severity === 'review' && stage !== 'hygiene');
  return [...new Set(lasting.map(({ rule }) => rule))];
}

/** Nothing is built on work that cheated or broke something. */
async function bestWork(pass: Pass, { node, unseen }: Begun, run: RunState): Promise<Commit | null> {
  const { repo } = pass.project;
  const { work } = pass.standing().state;
  const best = run.decision?.decision === 'rejected' ? undefined : bestCandidate(run);
  if (!best || ['cheated', 'broken', 'regressed'].includes(best.verdict.outcome)) return null;
  const tree = await withTrackedHeldOut(repo, unseen, best.commit.tree);
  return tree === work.tree ? null : commitOf(repo, tree, [work], `Objective ${firstLine(node)}`);
}

function standingAfter(
  pass: Pass,
  node: GraphNode,
  run: RunState,
  work: Commit | null,
): Pick<Tried, 'standing' | 'reason'> {
  const best = bestCandidate(run);
  const stop = run.end?.stop;
  if (!stop || stop.problem || run.decision?.decision === 'rejected') return { standing: 'open', reason: null };
  const fault = best && reasonOf(best);
  if (best && fulfils(best.verdict) && !isHeld(best))
    return work
      ? { standing: 'fulfilled', reason: fault ?? null }
      : { standing: 'failed', reason: 'nothing was changed' };
  if (stop.reason !== 'budget' && stop.reason !== 'review')
    return {
      standing: 'failed',
      reason: `${AGENT_SAID[stop.reason] ?? ''}${stop.message.replace('`ratchet resume`', '`ratchet graph`')}`,
    };
  const maySearch = run.strategy === 'linear' && budgetLeft(pass, node, [usedBy(run)]);
  return { standing: maySearch ? 'escalated' : 'failed', reason: fault ?? stop.message };
}

async function record(pass: Pass, tried: Tried): Promise<void> {
  const { best, node, standing, reason } = tried;
  const name = standing === 'fulfilled' ? 'work' : String(pass.standing().state.tries.length);
  if (best) await writeRefs(pass.journal.lease, [{ ref: `${pass.refs}/${name}`, to: best.id }]);
  await pass.journal.append({ type: 'tried', tried });
  pass.report({ kind: 'tried', node, standing, reason });
}
