import { counted, plainText } from '../../base/text.ts';
import { agentsWords, nodeFacts, runLines, treeLines } from '../../display/runs.ts';
import type { NodeDetail } from '../../search/nodes.ts';
import type { RunTree, Runs } from '../../search/overview.ts';
import { describeUsage, duration, paint } from './style.ts';
import { renderVerdict } from './verdict.ts';

export function renderTree({ run, title, status, attempts, spend, nodes }: RunTree): string {
  const facts = [status, counted(attempts, 'attempt'), duration(spend.ms), describeUsage(spend)].filter(Boolean);
  return [`${paint('bold', `Run ${run}`)}: ${title}`, facts.join(' · '), '', ...treeLines(nodes, paint)].join('\n');
}

export function renderRuns({ runs, damaged }: Runs): string {
  return [
    ...(runs.length > 0 ? runLines(runs, paint) : ['No run yet. Start one with `ratchet run`.']),
    ...damaged.map(({ message }) => paint('red', plainText(message))),
  ].join('\n');
}

export function renderNode(node: NodeDetail): string {
  const { run, number, verdict } = node;
  return [
    `${paint('bold', `Node ${run}-${number}`)}\n${nodeFacts(node)}`,
    plainText(node.stat) || 'It changed nothing.',
    verdict && renderVerdict(verdict),
    ...agentsWords(node),
    node.transcript && `Transcript: ${node.transcript}`,
    `Its patch: ${paint('cyan', `ratchet diff ${run}-${number}`)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
