import { counted, firstLine, plainText } from '../../base/text.ts';
import { agentSays, describeReview, describeStop, nodeCells } from '../../display/runs.ts';
import type { OnProgress } from '../../search/progress.ts';
import type { RunResult } from '../../search/run.ts';
import type { Attempt, Decision } from '../../search/state.ts';
import { guideOf, nodeOf } from '../../search/tree.ts';
import { passes } from '../../verify/verdict.ts';
import { EXIT_BY_OUTCOME, type Context } from '../context.ts';
import { report } from '../report.ts';
import { exitOnError, printError } from './failure.ts';
import { gateCommands } from './gate.ts';
import type { StatusLine } from './status-line.ts';
import { describeUsage, duration } from './style.ts';
import { renderVerdict } from './verdict.ts';

/** Shows a run as it goes. */
export function showProgress(status: Pick<StatusLine, 'show' | 'print' | 'paint' | 'spend'>): OnProgress {
  const said = new Set<string>();
  const sayOnce = (line: string): void => {
    if (!said.has(line)) status.print(line);
    said.add(line);
  };
  return (progress) => {
    switch (progress.kind) {
      case 'baseline':
        return status.show('measuring the base');
      case 'started':
        return status.print(`Run ${progress.run} with ${progress.agent}: ${firstLine(progress.statement, 100)}`);
      case 'fork':
        return status.print(`  fork from ${nameOf(progress.parent)}: ${progress.attempts.map(nameOf).join(', ')}`);
      case 'turn':
        return status.show(`attempt ${progress.attempt} · the agent is working`);
      case 'activity':
        return status.show(`attempt ${progress.attempt} · agent · ${progress.text}`);
      case 'stage':
        return status.show(`attempt ${progress.attempt} · verifying · ${progress.stage}`);
      case 'unpriced':
        return sayOnce(`  the ${progress.agent} agent reports no cost, so the $${progress.usd} cap cannot apply to it`);
      case 'spend':
        status.spend = describeUsage(progress.spend);
        return;
      case 'blocked':
        return sayOnce(`  blocked ${firstLine(progress.host)}; to let it in, add it to network.allow in ratchet.yaml`);
      case 'waiting':
        status.print(`  the agent met a usage limit; waiting ${duration(progress.waitMs)}, which costs no attempt`);
        return status.show('waiting for the usage limit');
      case 'graded':
        return status.print(attemptLine(progress.attempt, progress.isBest, status));
    }
  };
}

function nameOf(node: number): string {
  return node === 0 ? 'the start' : `attempt ${node}`;
}

function attemptLine(attempt: Attempt, isBest: boolean, status: Pick<StatusLine, 'paint'>): string {
  const { number, parent, ending } = attempt;
  const node = nodeOf(attempt, isBest);
  const place = `${guideOf(node)} attempt ${number}${parent === number - 1 ? '' : ` from ${parent}`}`;
  const how =
    ending.kind === 'failed'
      ? `failed: ${firstLine(ending.message)}`
      : ending.kind === 'silent'
        ? 'went silent, and the watchdog stopped it'
        : undefined;
  return (
    `  ${place.padEnd(19)} ${nodeCells(node, status.paint).join('  ')}`.trimEnd() +
    (how ? `\n    the agent ${how}` : '')
  );
}

function renderRun(result: RunResult, decision: Decision | undefined): string {
  const { run, outcome, commit, attempts, stopped, message, verdict, review, spend, findings } = result;
  const cost = [counted(attempts, 'attempt'), duration(spend.ms), describeUsage(spend)].filter(Boolean).join(' · ');
  return [
    verdict && `\n${renderVerdict(verdict)}`,
    ...describeReview(review),
    ...findings.map((text) => agentSays('The agent noticed, and left', text)),
    describeStop({ reason: stopped, message }),
    `Run ${run}: ${cost}.`,
    decision
      ? `It was ${decision.decision} by ${plainText(decision.by)}.`
      : commit &&
        `${passes(outcome) ? 'Commit' : 'The best candidate'} ${commit.slice(0, 12)} waits at the gate:${gateCommands(outcome)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function reportRun(context: Context, result: RunResult, decision?: Decision): number {
  const { problem, message, outcome } = result;
  if (!problem || context.json) report(context, result, () => renderRun(result, decision));
  if (problem) printError({ ...problem, message });
  return problem ? exitOnError(problem.code) : EXIT_BY_OUTCOME[outcome];
}
