import { digest } from '../../base/digest.ts';
import type { Line } from '../queue.ts';
import type { Ledger } from '../state/ledger.ts';
import type { Standing } from '../state/standing.ts';
import { asked, requestKey, type Chapter } from './chapter.ts';
import { asksForCode } from './command.ts';
import { saysTooLittle } from './mentions.ts';
import { MAX_ANSWERED, type Result } from './results.ts';
import { NOTES, diedText, heldText, statusText, unknownKeyText, workText } from './texts.ts';
import type { Command } from './thread.ts';

/** How often a command is answered again whose result was edited or deleted. */
const MAX_RESULTS = 3;
export const STATUS_KEY = 'status';

export type DocumentKind = 'refinement' | 'design';

/** What Ratchet owes a thread. Only a document takes an agent. */
export type Duty =
  | { readonly kind: 'note'; readonly key: string; readonly text: string }
  | { readonly kind: 'result'; readonly result: Result; readonly closes?: number | undefined }
  | { readonly kind: 'document'; readonly document: DocumentKind; readonly commands: readonly Command[] };

/** Adds what its thread says to an item's standing. Saying comes before doing. */
export function withThread(standing: Standing, line: Line): Standing {
  const { chapter, lease, next, order, pull } = standing;
  const isByHand = standing.state === 'in-progress' && next === undefined && standing.ledger.working?.byHand;
  if (!chapter || lease?.owner || isByHand || next === 'finish' || next === 'hold') return standing;
  const isIdle = order.mention && order.stage !== 'live' && standing.state !== 'done';
  const shown = isIdle ? { ...standing, ...idleState(chapter, pull?.state === 'open') } : standing;
  const answer = answerDue(shown, chapter);
  const duties = [
    ...notesDue(shown, chapter, line, answer !== undefined),
    ...(answer?.kind === 'result' ? [answer] : []),
  ];
  if (duties.length > 0) return { ...shown, next: 'answer', duties };
  return answer && next !== 'ship' ? { ...shown, state: 'ready', reason: '', next: 'write', duties: [answer] } : shown;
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

/** What the oldest open command is due, unless that is work, which the queue sees to. */
function answerDue({ ledger, pull, item, order }: Standing, chapter: Chapter): Duty | undefined {
  const open = chapter.open.filter((command) => timesAnswered(ledger, command) < MAX_RESULTS);
  const result = (commands: readonly Command[], kind: Result['kind'], text: string, closes?: number): Duty => ({
    kind: 'result',
    result: { kind, text, answers: commands.slice(0, MAX_ANSWERED).map(({ id }) => id) },
    closes,
  });
  const { rejection, designFirst, design } = chapter;
  if (rejection && open.includes(rejection) && item?.state === 'open') {
    const closes = pull?.state === 'open' ? pull.id : undefined;
    const before = open.filter(({ position }) => position <= rejection.position);
    const hasWork = closes !== undefined || chapter.thread.commands[0] !== rejection;
    return result(before, 'note', hasWork ? NOTES.rejected(closes) : NOTES.nothingTo('reject'), closes);
  }

  const work = asked(chapter).filter((command) => open.includes(command));
  const done = work.filter((command) => ledger.answered.includes(requestKey(command)));
  if (done.length > 0 && pull) return result(done, 'work', workText(pull, ledger.offered?.report));
  const held = work.filter((command) => ledger.hold?.requests.includes(requestKey(command)));
  if (held.length > 0 && ledger.hold) return result(held, 'work', heldText(ledger.hold.reason));
  if (work.length > 0 && pull?.state === 'merged')
    // Words from after the merge begin new work, once the deployment is settled.
    return order.mention && work[0] && work[0].createdMs > (pull.closedMs ?? 0)
      ? undefined
      : result(work, 'note', NOTES.merged);
  const [first] = open;
  if (!first || item?.state !== 'open') return undefined;
  if (first.verb !== 'accept' && order.mention && saysTooLittle(chapter))
    return result([first], 'note', NOTES.saysTooLittle);
  if (work.includes(first)) return undefined;
  if (first.verb === 'accept') {
    const text =
      design && designFirst
        ? NOTES.otherDesign
        : pull?.state === 'open'
          ? NOTES.mergeIt(pull)
          : NOTES.nothingTo('accept');
    return result([first], 'note', text);
  }
  if (first.verb === 'refine') return { kind: 'document', document: 'refinement', commands: [first] };
  const end = open.findIndex((command) => command.verb !== 'design' && !(designFirst && asksForCode(command)));
  return {
    kind: 'document',
    document: 'design',
    commands: open.slice(0, end < 0 ? MAX_ANSWERED : Math.min(Math.max(end, 1), MAX_ANSWERED)),
  };
}

function timesAnswered({ results = [] }: Ledger, { id }: Command): number {
  return results.filter((other) => other === id).length;
}
