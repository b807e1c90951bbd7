import { clip, firstLine, plainText } from '../base/text.ts';
import type { NodeRecord } from '../search/node-record.ts';
import type { RunSummary } from '../search/overview.ts';
import type { Review, RunState, Stop } from '../search/state.ts';
import { guideOf, type PlacedNode, type TreeNode } from '../search/tree.ts';
import { COLOURS, describeUsage, duration, indent, type Paint } from './style.ts';
import { tableLines } from './table.ts';

const MAX_REASON_LENGTH = 120;
const MAX_TITLE_LENGTH = 60;

const AGENT_SAYS: Partial<Record<Stop['reason'], string>> = {
  'gave-up': 'The agent gave up',
  question: 'The agent has a question',
  split: 'The agent would split the task',
};

/** A node's outcome, score and reason. */
export function nodeCells({ status, outcome, score, pruned, reason }: TreeNode, paint: Paint): string[] {
  return [
    outcome ? paint(COLOURS[outcome], outcome.padEnd(9)) : paint('dim', status.padEnd(9)),
    score?.toFixed(2) ?? '',
    clip(`${pruned ? 'pruned: ' : ''}${reason}`, MAX_REASON_LENGTH),
  ];
}

/** A line for each node. */
export function treeLines(nodes: readonly PlacedNode[], paint: Paint): string[] {
  const hasSeveralAgents = new Set(nodes.flatMap(({ agent }) => agent ?? [])).size > 1;
  const rows = nodes.map((node) => [
    `${guideOf(node)} ${node.number}`,
    ...(hasSeveralAgents ? [node.agent ?? ''] : []),
    ...nodeCells(node, paint),
  ]);
  return tableLines([], rows, paint);
}

/** A heading, and a line for each run. `isBrief` leaves out what it spent. */
export function runLines(runs: readonly RunSummary[], paint: Paint, isBrief = false): string[] {
  const rows = runs.map(({ run, status, outcome, attempts, spend, title }) => [
    run,
    status === 'at-gate' ? paint('cyan', status) : status,
    outcome ? paint(COLOURS[outcome], outcome) : '',
    String(attempts),
    duration(spend.ms),
    spend.usd === undefined ? '' : describeUsage({ usd: spend.usd }),
    clip(title, MAX_TITLE_LENGTH),
  ]);
  const shown = (cells: string[]): string[] => (isBrief ? cells.toSpliced(3, 3) : cells);
  return tableLines(shown(['run', 'status', 'best', 'attempts', 'time', 'cost', 'task']), rows.map(shown), paint);
}

export function nodeFacts({ parent, agent, commit, usage, best, pruned, status, reason }: TreeNode): string {
  const facts = [
    parent === null ? reason : `from ${parent} by ${agent}`,
    commit && `commit ${commit.slice(0, 12)}`,
    describeUsage(usage),
    best && 'the best',
    pruned && 'pruned',
    status !== 'graded' && status,
  ];
  return facts.filter(Boolean).join(' · ');
}

export function agentSays(lead: string, text: string | undefined): string {
  return text ? `${lead}:\n${indent(plainText(text), 2)}` : '';
}

export function describeReview(review: Review | null): string[] {
  return [
    ...(review?.blocking ?? []).map((text) => agentSays('The reviewing agent holds it back', text)),
    ...(review?.advisory ?? []).map((text) => agentSays('The reviewing agent advises', text)),
  ];
}

/** What agents said of one attempt, as paragraphs. */
export function agentsWords({ review, ending, outbox }: NodeRecord): string[] {
  return [
    ...describeReview(review),
    ending && 'message' in ending ? agentSays('The agent failed', ending.message) : '',
    agentSays('In the agent’s words', outbox?.summary ?? outbox?.question ?? outbox?.split ?? outbox?.giveUp),
  ].filter(Boolean);
}

/** Empty where the verdict says it all. */
export function describeStop({ reason, message }: Stop): string {
  const says = AGENT_SAYS[reason];
  if (says) return agentSays(says, message);
  return reason === 'green' || reason === 'review' ? '' : `Stopped: ${plainText(message)}.`;
}

/** What a run that has not ended is doing. */
export function describeWork({ rootVerdict, openTurns, ungraded }: RunState): string {
  const work = [
    ...openTurns.map(({ number, doing }) => `Attempt ${number}: ${firstLine(doing ?? 'the agent is working')}`),
    ...ungraded.map(({ number }) => `Attempt ${number}: verifying`),
  ];
  return work.join(' · ') || (rootVerdict ? 'Preparing the next attempt' : 'Verifying the start');
}
