import { clip, counted, plainText } from '../../base/text.ts';
import type { NodeDetail } from '../../search/nodes.ts';
import type { RunTree, Runs } from '../../search/overview.ts';
import type { Review } from '../../search/state.ts';
import { guideOf, type TreeNode } from '../../search/tree.ts';
import { COLOURS, describeUsage, duration, indent, paint, type Paint } from './style.ts';
import { table } from './table.ts';
import { renderVerdict } from './verdict.ts';

const MAX_REASON_LENGTH = 120;

/** A node's outcome, score and reason. */
export function nodeCells({ status, outcome, score, pruned, reason }: TreeNode, colour: Paint): string[] {
  return [
    outcome ? colour(COLOURS[outcome], outcome.padEnd(9)) : colour('dim', status.padEnd(9)),
    score?.toFixed(2) ?? '',
    clip(`${pruned ? 'pruned: ' : ''}${reason}`, MAX_REASON_LENGTH),
  ];
}

export function renderTree({ run, title, status, attempts, spend, nodes }: RunTree): string {
  const hasSeveralAgents = new Set(nodes.flatMap(({ agent }) => agent ?? [])).size > 1;
  const rows = nodes.map((node) => [
    `${guideOf(node)} ${node.number}`,
    ...(hasSeveralAgents ? [node.agent ?? ''] : []),
    ...nodeCells(node, paint),
  ]);
  const facts = [status, counted(attempts, 'attempt'), duration(spend.ms), describeUsage(spend)].filter(Boolean);
  return [`${paint('bold', `Run ${run}`)}: ${title}\n${facts.join(' · ')}`, table([], rows)].join('\n\n');
}

export function renderRuns({ runs, damaged }: Runs): string {
  const rows = runs.map(({ run, status, outcome, attempts, spend, title }) => [
    run,
    status === 'at-gate' ? paint('cyan', status) : status,
    outcome ? paint(COLOURS[outcome], outcome) : '',
    String(attempts),
    duration(spend.ms),
    spend.usd === undefined ? '' : describeUsage({ usd: spend.usd }),
    clip(title, 60),
  ]);
  return [
    runs.length > 0
      ? table(['run', 'status', 'best', 'attempts', 'time', 'cost', 'task'], rows)
      : 'No run yet. Start one with `ratchet run`.',
    ...damaged.map(({ message }) => paint('red', plainText(message))),
  ].join('\n');
}

export function renderReview(review: Review | null): string[] {
  return [
    ...(review?.blocking ?? []).map((text) => agentSays('The reviewing agent holds it back', text)),
    ...(review?.advisory ?? []).map((text) => agentSays('The reviewing agent advises', text)),
  ];
}

export function agentSays(lead: string, text: string | undefined): string {
  return text ? `${lead}:\n${indent(plainText(text), 2)}` : '';
}

export function renderNode(node: NodeDetail): string {
  const { run, number, parent, agent, commit, usage, best, pruned, status, verdict, ending, outbox } = node;
  const facts = [
    parent === null ? node.reason : `from ${parent} by ${agent}`,
    `commit ${commit?.slice(0, 12)}`,
    describeUsage(usage),
    best && 'the best',
    pruned && 'pruned',
    status !== 'graded' && status,
  ];
  return [
    `${paint('bold', `Node ${run}-${number}`)}\n${facts.filter(Boolean).join(' · ')}`,
    plainText(node.stat) || 'It changed nothing.',
    verdict && renderVerdict(verdict),
    ...renderReview(node.review),
    ending && 'message' in ending && agentSays('The agent failed', ending.message),
    agentSays('In the agent’s words', outbox?.summary ?? outbox?.question ?? outbox?.split ?? outbox?.giveUp),
    node.transcript && `Transcript: ${node.transcript}`,
    `Its patch: ${paint('cyan', `ratchet diff ${run}-${number}`)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
