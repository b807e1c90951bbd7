import { clip, firstLine } from '../../base/text.ts';
import type { Item, Pull } from '../../forges/ports.ts';
import type { Section } from '../../search/state.ts';
import { goneOrder, type Order } from '../orders.ts';
import type { Request } from '../state/feedback.ts';
import type { Ledger } from '../state/ledger.ts';
import { asked, requestKey, type Chapter } from './chapter.ts';
import { asksForCode, isDecision } from './command.ts';
import { RATCHET, type Thread } from './thread.ts';

const MAX_TALK_LENGTH = 40_000;
/** Fewer words than this only point at the item's text. */
const MIN_OWN_WORDS = 4;

/** An item can be asked for more once its work is merged, and each time has a key, a branch and a ledger of its own. */
function mentionKey(item: number, time: number): string {
  return time === 1 ? `item-${item}` : `item-${item}-${time}`;
}

export function itemInKey(key: string): number | undefined {
  const id = /^item-(\d+)(-\d+)?$/.exec(key)?.[1];
  return id === undefined ? undefined : Number(id);
}

/** The key of the work that is current on an item, and when the work before it was merged. */
export function currentWork(
  { id }: Item,
  thread: Thread | undefined,
  past: (key: string) => { readonly isKnown: boolean; readonly finishedMs: number | undefined },
): { readonly key: string; readonly sinceMs: number } {
  for (let time = 1, sinceMs = 0; ; time++) {
    const key = mentionKey(id, time);
    const { finishedMs = Infinity } = past(key);
    const isAskedAgain = thread?.commands.some(
      (command) => command.createdMs > finishedMs && !isDecision(command) && command.verb !== 'retry',
    );
    if (finishedMs === Infinity || !(isAskedAgain || past(mentionKey(id, time + 1)).isKnown)) return { key, sinceMs };
    sinceMs = finishedMs;
  }
}

/** True where all that writers said only points at a stranger's text, which no agent gets. */
export function saysTooLittle({ thread }: Chapter): boolean {
  const said = thread.talk.filter(({ author }) => author !== RATCHET).map(({ text }) => text.replace(/^@\S+/, ''));
  return !thread.isByWriter && (said.join(' ').match(/\S+/g)?.length ?? 0) < MIN_OWN_WORDS;
}

/** What a thread's commands order. With no chapter, only the record of its work is left. */
export function mentionOrder(
  key: string,
  item: Item,
  chapter: Chapter | undefined,
  ledger: Ledger,
  pull: Pull | undefined,
): Order {
  const blank = { ...goneOrder(key, key, item.title), mention: { context: [] } };
  if (!chapter) return blank;
  const { thread, opening, statement, designFirst, design, acceptance } = chapter;
  const has = (label: string): boolean => item.labels.some((own) => own.toLowerCase() === label);
  const title = thread.isByWriter ? item.title : firstLine(statement, 100) || `Item ${item.id}`;
  // An answered command with no trace of its work was some other worker's, and is not done again.
  const isUnderWay = asked(chapter).length > 0 || ledger.rounds.length > 0 || pull?.state === 'open';
  const isLive =
    opening && (asksForCode(opening) || acceptance) && !designFirst && !saysTooLittle(chapter) && isUnderWay;
  return {
    ...blank,
    stage: isLive ? 'live' : 'draft',
    title: acceptance ? `Plans for: ${title}` : title,
    priority: has('priority:high') ? 'high' : has('priority:low') ? 'low' : 'medium',
    risk: has('risk:high') ? 'high' : undefined,
    task: acceptance
      ? {
          task_id: key,
          statement: `Plans for: ${title}\n\nThe files under plan/ hold an accepted design.`,
          proof: 'none',
        }
      : { task_id: key, statement: statement || title },
    mention: { context: contextOf(thread), design: acceptance && design?.text },
  };
}

export function contextOf({ talk, isByWriter }: Thread): Section[] {
  const said = talk.map(({ author, text }) => `${author}:\n${clip(text, MAX_TALK_LENGTH / 2).replace(/^/gm, '> ')}`);
  const withheld = isByWriter ? [] : ['The item’s own text is by someone without write access, and is left out.'];
  return [{ title: 'The item’s thread', text: [...withheld, said.join('\n\n').slice(-MAX_TALK_LENGTH)].join('\n\n') }];
}

export function requestsIn(chapter: Chapter): Request[] {
  return asked(chapter).map((command) => ({
    key: requestKey(command),
    kind: 'command',
    author: command.author,
    text: command.text,
  }));
}
