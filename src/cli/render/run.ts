import type { Usage } from '../../agents/agent.ts';
import { counted, firstLine, plainText } from '../../base/text.ts';
import type { OnProgress } from '../../search/progress.ts';
import type { RunResult } from '../../search/run.ts';
import type { Attempt } from '../../search/state.ts';
import { EXIT, EXIT_BY_OUTCOME, report, type Context } from '../context.ts';
import { printError } from './failure.ts';
import type { StatusLine } from './status-line.ts';
import { COLOURS, duration, indent, paint } from './style.ts';
import { describeFinding, renderVerdict } from './verdict.ts';

const AGENT_SAYS: Partial<Record<RunResult['stopped'], string>> = {
  'gave-up': 'The agent gave up',
  question: 'The agent has a question',
  split: 'The agent would split the task',
};

function describeUsage({ usd, tokens }: Usage): string {
  return [usd !== undefined && `$${usd.toFixed(2)}`, tokens !== undefined && `${tokens.toLocaleString('en')} tokens`]
    .filter(Boolean)
    .join(' · ');
}

/** Shows a run as it goes. */
export function showProgress(status: StatusLine): OnProgress {
  let attempt = 'attempt 1';
  const blocked = new Set<string>();
  return (progress) => {
    switch (progress.kind) {
      case 'baseline':
        return status.show('measuring the base');
      case 'started':
        return status.print(`Run ${progress.run} with ${progress.agent}: ${firstLine(progress.statement, 100)}`);
      case 'turn':
        attempt = `attempt ${progress.attempt}`;
        return status.show(`${attempt} · the agent is working`);
      case 'activity':
        return status.show(`${attempt} · agent · ${progress.text}`);
      case 'stage':
        return status.show(`${attempt} · verifying · ${progress.stage}`);
      case 'spend':
        status.spend = describeUsage(progress.spend);
        return;
      case 'blocked':
        if (!blocked.has(progress.host))
          status.print(`  blocked ${firstLine(progress.host)}; to let it in, add it to network.allow in ratchet.yaml`);
        return void blocked.add(progress.host);
      case 'waiting':
        status.print(`  the agent met a usage limit; waiting ${duration(progress.waitMs)}, which costs no attempt`);
        return status.show('waiting for the usage limit');
      case 'graded':
        return status.print(attemptLine(progress.attempt, status));
    }
  };
}

function attemptLine({ number, verdict, ending }: Attempt, status: StatusLine): string {
  const { outcome, score, findings } = verdict;
  const reason = findings[0] && outcome !== 'green' ? firstLine(describeFinding(findings[0]), 120) : '';
  const how =
    ending.kind === 'failed'
      ? `failed: ${firstLine(ending.message)}`
      : ending.kind === 'silent'
        ? 'went silent, and the watchdog stopped it'
        : undefined;
  return (
    `  attempt ${number}  ${status.paint(COLOURS[outcome], outcome.padEnd(9))} ${score.toFixed(2)}  ${reason}`.trimEnd() +
    (how ? `\n    the agent ${how}` : '')
  );
}

function renderRun({ run, outcome, commit, attempts, stopped, message, verdict, spend, findings }: RunResult): string {
  const says = AGENT_SAYS[stopped];
  const cost = [counted(attempts, 'attempt'), duration(spend.ms), describeUsage(spend)].filter(Boolean).join(' · ');
  const canLand = outcome === 'green' || outcome === 'review';
  const next = ['ratchet diff', ...(canLand ? ['ratchet approve'] : []), 'ratchet reject --reason "…"'];
  return [
    verdict && `\n${renderVerdict(verdict)}`,
    ...findings.map((text) => `The agent noticed, and left:\n${indent(plainText(text), 2)}`),
    says
      ? `${says}:\n${indent(plainText(message), 2)}`
      : stopped !== 'green' && stopped !== 'review' && `Stopped: ${plainText(message)}.`,
    `Run ${run}: ${cost}.`,
    commit &&
      `${canLand ? 'Commit' : 'The best candidate,'} ${commit.slice(0, 12)} waits at the gate:\n${next.map((line) => `  ${paint('cyan', line)}`).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function reportRun(context: Context, result: RunResult): number {
  const { problem, message, outcome } = result;
  if (!problem || context.json) report(context, result, () => renderRun(result));
  if (problem) printError({ ...problem, message });
  return problem ? EXIT.usage : EXIT_BY_OUTCOME[outcome];
}
