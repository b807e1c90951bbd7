import type { Item, Pull, Review, Status } from '../../forges/ports.ts';
import { mergeCommits } from '../../git/diffs.ts';
import { findCommit } from '../../git/revisions.ts';
import { markerOf } from '../markers.ts';
import { MERGE_STATUS } from '../merge-status/status.ts';
import type { Line, Queue } from '../queue.ts';
import { asksForCode, isDecision, visible } from '../threads/command.ts';
import {
  commandsIn,
  commandsInReviews,
  ownMarker,
  speakersOf,
  type Placed,
  type Remark,
  type Speakers,
} from '../threads/commands.ts';
import type { Ledger } from './ledger.ts';

/** Something that was said about an item or its pull request, by a person with write access or by a check. */
export interface Request {
  /** The same on every reading. */
  readonly key: string;
  /** `comment` rides along with the next rework. Every other kind starts one, or for `retry`, new work. */
  readonly kind: 'changes' | 'command' | 'check' | 'conflict' | 'comment' | 'retry';
  readonly author: string;
  readonly text: string;
  readonly inline?: { readonly id: string; readonly place: string } | undefined;
}

/** The last decision on a pull request, or what may be one, where Ratchet has not replied to it. */
export interface Unanswered {
  /** The marker that the reply is to have. */
  readonly key: string;
  /** False where it is unclear, or stands in a review. */
  readonly isPlain: boolean;
}

export interface Feedback {
  readonly requests: readonly Request[];
  readonly unanswered?: Unanswered | undefined;
}

/** What was said on a pull request, and how its checks stand. */
export async function readFeedback(queue: Queue, { id, head }: Pull): Promise<Feedback> {
  const { host } = queue.forge;
  const [reviews, inline, comments, statuses] = await Promise.all([
    host.reviews(id),
    host.inlineComments(id),
    host.comments(id),
    host.statuses(head),
  ]);
  const speakers = await speakersOf(queue, 'host', [...reviews, ...inline, ...comments]);
  const remarks = reviews.filter(({ decision }) => decision === 'commented');
  const commands = [
    ...commandsIn(comments, speakers).map((command) => ({ ...command, origin: 'comment' })),
    ...commandsInReviews(reviews, inline, speakers),
  ];
  const asks = new Map(commands.filter(asksForCode).map((ask) => [`${ask.origin}-${ask.id}`, ask.text]));
  const said = [
    ...objectionsIn(reviews.filter(({ author }) => speakers.writers.has(author))),
    ...requestsAmong('review', remarks, speakers, asks),
    ...requestsAmong('inline', inline, speakers, asks, ({ id: comment, path, line }) => ({
      id: comment,
      place: line ? `${path}:${line}` : path,
    })),
    ...requestsAmong('comment', comments, speakers, asks),
  ];
  const checks = statuses.filter(blamesTheWork).map(({ name, description, url }): Request => {
    const text = visible([description, url].filter(Boolean).join('\n'));
    return { key: `check-${head}-${name}`, kind: 'check', author: name, text };
  });
  return { requests: [...said, ...checks], unanswered: unansweredOf(commands, comments, speakers) };
}

function unansweredOf(
  commands: readonly Placed[],
  comments: readonly Remark[],
  speakers: Speakers,
): Unanswered | undefined {
  const last = commands.toSorted((a, b) => a.createdMs - b.createdMs).findLast(isDecision);
  const key = `about-${last?.origin}-${last?.id}`;
  if (!last || comments.some((comment) => ownMarker(comment, speakers) === key)) return undefined;
  return { key, isPlain: last.verb !== 'unclear' && last.origin === 'comment' };
}

/** Git is asked, not the host, which answers late and in its own way. */
export async function readConflict(queue: Queue, line: Line, pull: Pull, { offered }: Ledger): Promise<Request[]> {
  const { forge, project, known } = queue;
  if (offered?.commit === pull.head && offered.base === line.base.id) return [];
  const key = `conflict-${pull.head}-${line.base.id}`;
  const conflictsOf = async (head: string | undefined): Promise<string | undefined> => {
    const merged = head === undefined ? undefined : await mergeCommits(project.repo, line.base.id, head);
    return merged && 'problem' in merged ? merged.problem : undefined;
  };
  const files = await known.conflicts.get(`${key} ${offered?.commit}`, async () => {
    // Most merge cleanly, and asking the remote would cost a round trip for each.
    const isHere = forge.remote !== undefined && (await findCommit(project.repo, pull.head)) !== undefined;
    if (isHere && (await conflictsOf(pull.head)) === undefined) return undefined;
    // A host shows the old head for a while after a push, and its conflict must not be reworked twice.
    return conflictsOf(await forge.fetch(`refs/heads/${pull.branch}`));
  });
  return files === undefined ? [] : [{ key, kind: 'conflict', author: line.branch, text: visible(files) }];
}

/** The comments on an item that send it back to work. Once its pull request is closed, any request for code does. */
export async function readRetries(queue: Queue, { id }: Item, closedMs: number | undefined): Promise<Request[]> {
  const comments = await queue.forge.board.comments(id);
  const speakers = await speakersOf(queue, 'board', comments);
  // What was said before a hold is no answer to it.
  const held = comments.findLastIndex((comment) => /^(hold-|result )/.test(ownMarker(comment, speakers) ?? ''));
  return commandsIn(comments, speakers)
    .filter(({ position, createdMs }) => position > held && createdMs >= (closedMs ?? 0))
    .filter((command) => command.verb === 'retry' || (closedMs !== undefined && asksForCode(command)))
    .map(({ id: comment, author, text }) => ({ key: `retry-${comment}`, kind: 'retry', author, text }));
}

/** Where Ratchet's own check died or could not tell, no edit would mend it. */
function blamesTheWork({ name, state, description }: Status): boolean {
  const isUngraded =
    name.startsWith(MERGE_STATUS) && !/^((cheated|broken|regressed|red):|\d+ blocking)/.test(description);
  return state === 'failure' && !isUngraded;
}

/** A later approval by the same person lifts one. */
function objectionsIn(reviews: readonly Review[]): Request[] {
  const approvedAt = new Map(
    reviews.flatMap(({ author, decision }, at) => (decision === 'approved' ? [[author, at]] : [])),
  );
  return reviews
    .filter(({ author, decision }, at) => decision === 'changes-requested' && at > (approvedAt.get(author) ?? -1))
    .map(({ id, author, body }) => ({ key: `review-${id}`, kind: 'changes', author, text: visible(body) }));
}

/** Ratchet's own comments are told by their marker, since a solo user and Ratchet have the same name. */
function requestsAmong<Said extends Remark>(
  origin: string,
  remarks: readonly Said[],
  speakers: Speakers,
  asks: ReadonlyMap<string, string>,
  placeOf?: (remark: Said) => Request['inline'],
): Request[] {
  return remarks.flatMap((remark): Request[] => {
    const { id, author, body } = remark;
    if (!speakers.writers.has(author) || markerOf(body) !== undefined) return [];
    const key = `${origin}-${id}`;
    const [kind, text] = [asks.has(key) ? 'command' : 'comment', asks.get(key) ?? visible(body)] as const;
    return kind === 'command' || text ? [{ key, kind, author, text, inline: placeOf?.(remark) }] : [];
  });
}
