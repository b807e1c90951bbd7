import type { Comment, Item, Pull, Review, Status } from '../../forges/ports.ts';
import { mergeCommits } from '../../git/diffs.ts';
import { markerOf } from '../markers.ts';
import { MERGE_STATUS } from '../merge-status/status.ts';
import { isWriter, type Line, type Queue } from '../queue.ts';
import { asksForCode, parseCommand, visible } from '../threads/command.ts';
import type { Ledger } from './ledger.ts';

/** Something that was said about an item or its pull request, by a person with write access or by a check. */
export interface Request {
  /** The same on every reading. */
  readonly key: string;
  /** `comment` rides along with the next rework. Every other kind starts one, or for `retry`, new work. */
  readonly kind: 'changes' | 'command' | 'check' | 'conflict' | 'comment' | 'retry';
  readonly author: string;
  readonly text: string;
  readonly inline?: { readonly id: string; readonly place: string };
}

/** What was said on an open pull request, and how its checks stand. */
export async function readFeedback(queue: Queue, { id, head }: Pull): Promise<Request[]> {
  const { host } = queue.forge;
  const [reviews, inline, comments, statuses] = await Promise.all([
    host.reviews(id),
    host.inlineComments(id),
    host.comments(id),
    host.statuses(head),
  ]);
  const said = [
    ...reviews.flatMap((review, index) => fromReview(review, reviews.slice(index + 1))),
    ...inline.flatMap((comment) => {
      const place = `${comment.path}${comment.line ? `:${comment.line}` : ''}`;
      return fromComment('inline', comment).map((request) => ({ ...request, inline: { id: comment.id, place } }));
    }),
    ...comments.flatMap((comment) => fromComment('comment', comment)),
  ];
  const checks = statuses.filter(blamesTheWork).map(({ name, description, url }): Request => {
    const text = visible([description, url].filter(Boolean).join('\n'));
    return { key: `check-${head}-${name}`, kind: 'check', author: name, text };
  });
  return [...(await byWriters(queue, 'host', said)), ...checks];
}

/** Git is asked, not the host, which answers late and in its own way. */
export async function readConflict(queue: Queue, line: Line, pull: Pull, { offered }: Ledger): Promise<Request[]> {
  const { forge, project, known } = queue;
  if (offered?.commit === pull.head && offered.base === line.base.id) return [];
  const key = `conflict-${pull.head}-${line.base.id}`;
  // A host shows the old head for a while after a push, and its conflict must not be reworked twice.
  const files = await known.conflicts.get(`${key} ${offered?.commit}`, async () => {
    const head = await forge.fetch(`refs/heads/${pull.branch}`);
    const merged = head === undefined ? undefined : await mergeCommits(project.repo, line.base.id, head);
    return merged && 'problem' in merged ? merged.problem : undefined;
  });
  return files === undefined ? [] : [{ key, kind: 'conflict', author: line.branch, text: visible(files) }];
}

/** The comments on an item that send it back to work. */
export async function readRetries(queue: Queue, { id }: Item, sinceMs: number): Promise<Request[]> {
  const [comments, self] = await Promise.all([queue.forge.board.comments(id), queue.forge.board.self()]);
  // What was said before a hold is no answer to it.
  const held = comments.findLastIndex(
    ({ author, body }) => author === self && /^(hold-|result )/.test(markerOf(body) ?? ''),
  );
  const retries = comments
    .slice(held + 1)
    .filter(({ createdMs }) => createdMs >= sinceMs)
    .flatMap(({ id: comment, author, body }): Request[] => {
      const said = parseCommand(body);
      return said?.verb === 'retry' ? [{ key: `retry-${comment}`, kind: 'retry', author, text: said.text }] : [];
    });
  return byWriters(queue, 'board', retries);
}

/** Where Ratchet's own check died or could not tell, no edit would mend it. */
function blamesTheWork({ name, state, description }: Status): boolean {
  const isUngraded =
    name.startsWith(MERGE_STATUS) && !/^((cheated|broken|regressed|red):|\d+ blocking)/.test(description);
  return state === 'failure' && !isUngraded;
}

function fromReview({ id, author, decision, body }: Review, later: readonly Review[]): Request[] {
  if (decision === 'commented') return fromComment('review', { id, author, body });
  const isLifted = later.some((review) => review.author === author && review.decision === 'approved');
  if (decision === 'approved' || isLifted) return [];
  return [{ key: `review-${id}`, kind: 'changes', author, text: visible(body) }];
}

/** Ratchet's own comments are told by their marker, since a solo user and Ratchet have the same name. */
function fromComment(origin: string, { id, author, body }: Pick<Comment, 'id' | 'author' | 'body'>): Request[] {
  const said = parseCommand(body);
  const command = said && asksForCode(said) ? said.text : undefined;
  const text = command ?? visible(body);
  if (markerOf(body) !== undefined || (command === undefined && text === '')) return [];
  return [{ key: `${origin}-${id}`, kind: command === undefined ? 'comment' : 'command', author, text }];
}

async function byWriters(queue: Queue, place: 'board' | 'host', requests: readonly Request[]): Promise<Request[]> {
  const kept: Request[] = [];
  for (const request of requests) if (await isWriter(queue, place, request.author)) kept.push(request);
  return kept;
}
