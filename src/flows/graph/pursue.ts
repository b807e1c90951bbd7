import { resume, run } from '../../search/run.ts';
import { newRunId, readRun } from '../../search/store.ts';
import { openVerifier } from '../../verify/verifier.ts';
import { budgetLeft } from './budget.ts';
import { fulfils, recordRun, recordWithoutRun } from './judge.ts';
import type { GraphNode } from './load.ts';
import type { Pass } from './pass.ts';
import { stageFor, type Stage } from './stage.ts';
import { currentTries, type Begun } from './state.ts';
import { contextOf } from './tasks.ts';

/** Takes a node one step on: its linear attempts, or after those its search. */
export async function pursue(pass: Pass, node: GraphNode): Promise<void> {
  const standing = pass.standing();
  const { state } = standing;
  const earlier = currentTries(state, node);
  const isLinear = node.linearAttempts > 0 && !earlier.some((tried) => tried.standing === 'escalated');
  const strategy = isLinear ? 'linear' : 'tree';
  pass.report({ kind: 'node', node: node.id, strategy });
  const stage = await stageFor(pass.project.repo, standing, node);
  if (earlier.length === 0 && (await passesAlready(pass, node, stage)))
    return recordWithoutRun(pass, node, 'fulfilled', 'its tests already pass');
  const budget = budgetLeft(pass, node);
  if (!budget) return recordWithoutRun(pass, node, 'failed', 'its budget is spent');

  const begun: Begun = { node: node.id, digest: node.digest, run: newRunId(), strategy, unseen: stage.unseen };
  const { maxAttempts, parallel } = pass.options;
  await pass.journal.append({ type: 'began', begun, asked: { maxAttempts, parallel } });
  await run({
    ...pass.live,
    id: begun.run,
    partOf: { kind: 'graph', file: standing.graph.file },
    task: stage.task,
    base: stage.base.id,
    from: stage.from.id,
    strategy,
    agent: pass.options.agent,
    reviewer: pass.options.reviewer,
    parallel: isLinear ? undefined : parallel,
    budget: { ...budget, attempts: Math.min(budget.attempts, isLinear ? node.linearAttempts : Infinity) },
    firstAttempt: Math.max(0, ...state.tries.map(({ lastAttempt }) => lastAttempt)) + 1,
    tolerated: state.tries.findLast((tried) => tried.standing === 'fulfilled' && tried.best)?.reasons,
    context: contextOf(standing, node),
  });
  await recordRun(pass, begun);
}

/** Goes on with the run that a kill cut short, unless its node has since been changed or a person turned it down. */
export async function resumeOpen(pass: Pass, begun: Begun): Promise<void> {
  const found = await readRun(pass.project.repo, begun.run);
  const isWanted = pass.standing().graph.nodes.some(({ id, digest }) => id === begun.node && digest === begun.digest);
  if (found && isWanted && !found.end && !found.decision) {
    pass.report({ kind: 'node', node: begun.node, strategy: begun.strategy });
    await resume({ ...pass.live, run: begun.run });
  }
  await recordRun(pass, begun);
}

/** The verdict is cached, so the run that follows does not measure it again. */
async function passesAlready(
  { project, options, report }: Pass,
  node: GraphNode,
  { task, base, work }: Stage,
): Promise<boolean> {
  // Such a node asks for a change that no test shows.
  if (node.task.proof === 'none') return false;
  report({ kind: 'baseline' });
  const verifier = await openVerifier({ project, base, task, sandbox: options.sandbox });
  const verdict = await verifier.verify(work.tree);
  const findings = verdict.findings.filter(({ rule }) => rule !== 'no_proof');
  return fulfils({ ...verdict, findings });
}
