import { digest } from '../../base/digest.ts';
import type { Line } from '../queue.ts';
import type { Note } from '../state/ledger.ts';
import type { Standing } from '../state/standing.ts';
import { answerDue, type Answer } from './answer-due.ts';
import type { Chapter } from './chapter.ts';
import { NOTES, diedText, statusText, unknownKeyText } from './texts.ts';

export const STATUS_KEY = 'status';

/** What Ratchet owes a thread. */
export type Duty =
  | Answer
  | (Note & { readonly kind: 'note' })
  | (Note & { readonly kind: 'reply'; readonly pull: number });

/** Adds what its thread says to an item's standing. Saying comes before doing. */
export function withThread(standing: Standing, line: Line): Standing {
  const { chapter, lease, next, order, pull } = standing;
  const isByHand = standing.state === 'in-progress' && next === undefined && standing.ledger.working?.byHand;
  if (lease?.owner || isByHand || next === 'finish' || next === 'hold') return standing;
  const replies = repliesDue(standing);
  if (!chapter) return replies.length > 0 ? { ...standing, next: 'answer', duties: replies } : standing;
  const isIdle = order.mention && order.stage !== 'live' && standing.state !== 'done';
  const shown = isIdle ? { ...standing, ...idleState(chapter, pull?.state === 'open') } : standing;
  const answer = answerDue(shown, chapter);
  const duties = [
    ...replies,
    ...notesDue(shown, chapter, line, answer !== undefined),
    ...(answer?.kind === 'result' ? [answer] : []),
  ];
  if (duties.length > 0) return { ...shown, next: 'answer', duties };
  return answer && next !== 'ship' ? { ...shown, state: 'ready', reason: '', next: 'write', duties: [answer] } : shown;
}

/** On a pull request, a comment decides only under the gate after deployment, where what follows is its answer. */
function repliesDue({ unanswered, pull, shipping }: Standing): Duty[] {
  if (!unanswered || !pull || (shipping ? unanswered.isPlain : pull.state !== 'open')) return [];
  return [{ kind: 'reply', pull: pull.id, key: unanswered.key, text: shipping ? NOTES.unclear : NOTES.decidesNothing }];
}

function idleState(
  { design, designFirst, rejection, opening }: Chapter,
  isInReview: boolean,
): Pick<Standing, 'state' | 'reason'> {
  if (isInReview) return { state: 'in-review', reason: '' };
  if (design && designFirst) return { state: 'needs-human', reason: 'its design waits for `@ratchet accept`' };
  return { state: 'draft', reason: rejection && !opening ? 'it was rejected' : 'no code is asked for' };
}

function notesDue(standing: Standing, { thread }: Chapter, line: Line, isAnswerDue: boolean): Duty[] {
  const { working, told } = standing.ledger;
  const strangeKeys = new Set(thread.results.filter(({ isTrusted }) => !isTrusted).map(({ key }) => key));
  const once = [
    ...(working && !working.byHand ? [{ key: `died-${working.sinceMs}`, text: diedText(working.run) }] : []),
    ...[...strangeKeys].map((key) => ({ key: `unknown-key-${digest(key).slice(0, 12)}`, text: unknownKeyText(key) })),
  ].filter(({ key }) => !thread.markers.includes(key));
  const status = { key: STATUS_KEY, text: statusText(standing, line) };
  // A thread that has had only words from Ratchet needs no status.
  const hasStatus = told !== undefined || standing.order.stage === 'live';
  const isStale = hasStatus && !isAnswerDue && told?.digest !== digest(status.text);
  return [...once, ...(isStale ? [status] : [])].map((note) => ({ kind: 'note', ...note }));
}
