import { loadPrompt } from '../../search/prompts.ts';
import type { Section } from '../../search/state.ts';
import type { Claim } from '../state/claim.ts';
import type { Request } from '../state/feedback.ts';
import { isMention } from '../threads/command.ts';

/** More than this wait for the next round. */
const MAX_REQUESTS = 60;

/** The requests that one round of work answers, in the order in which they are numbered. */
export function requestsFor({ requests, next }: Claim): Request[] {
  const asks = ({ kind }: Request): number => Number(kind !== 'comment');
  const open = next === 'rework' ? requests.filter(({ kind }) => kind !== 'retry') : requests.filter(isMention);
  return open.toSorted((a, b) => asks(b) - asks(a)).slice(0, MAX_REQUESTS);
}

export function replyName(index: number): string {
  return `reply-${index + 1}`;
}

/** What an agent is told beside the task. None of it comes from the item's text, or from someone without write access. */
export function sectionsFor(
  { order, ledger, line }: Pick<Claim, 'order' | 'ledger' | 'line'>,
  requests: readonly Request[],
  conflicts: readonly string[],
): Section[] {
  const limit = order.task.max_changed_lines ?? line.policy.maxChangedLines;
  const sections = {
    [requests.every(isMention) ? 'What is asked on the item' : 'What the review asks']: requests
      .map(describeRequest)
      .join('\n\n'),
    Conflicts:
      conflicts.length > 0 &&
      `${line.branch} has moved, and is merged into the earlier work. Resolve the conflicts, and leave no marker, in: ${conflicts.join(', ')}`,
    'Why the last run was returned': ledger.lastReturn,
    'What people have said': ledger.guidance.map(quoted).join('\n\n'),
    Risk:
      order.risk === 'high' &&
      'The plan calls this change high in risk. Say in your summary what could go wrong, and how to undo it.',
    Size:
      (order.estimatedLines ?? 0) > limit &&
      `The plan expects about ${order.estimatedLines} changed lines, and the limit is ${limit}. Unless it fits after all, split it.`,
  };
  return [
    ...(order.mention?.context ?? []),
    ...Object.entries(sections).flatMap(([title, text]) => (text ? { title, text } : [])),
  ];
}

/** For an agent with an outbox. */
export async function outboxSection({ next, order, line }: Claim): Promise<Section> {
  const prompt = next === 'rework' ? 'rework' : order.mention && 'implement';
  const text = prompt
    ? await loadPrompt(line.files, prompt)
    : 'In `split.md`, give each smaller task a `# Title`, a few words, and a checklist under `## Acceptance criteria`.';
  return { title: 'More for the outbox', text };
}

function describeRequest({ kind, author, text, inline }: Request, index: number): string {
  const head =
    kind === 'check'
      ? `The check "${author}" fails on the pull request`
      : kind === 'conflict'
        ? `The pull request conflicts with ${author}`
        : `${author}${inline ? `, on ${inline.place}` : ''}${kind === 'comment' ? '' : ', asks for changes'}`;
  return `${index + 1}. ${head}${text ? `:\n${quoted(text)}` : '.'}`;
}

function quoted(text: string): string {
  return text.replace(/^/gm, '> ');
}
