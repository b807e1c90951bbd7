import type { Comment, Item } from '../../forges/ports.ts';
import { markerOf } from '../markers.ts';
import { parseCommand, visible, type Said } from './command.ts';
import { resultIn, type Result } from './results.ts';

/** How its own results are attributed in a briefing. No account can have this name. */
export const RATCHET = 'Ratchet, earlier';

/** `position` is a comment's place in its thread. */
export interface Command extends Said, Pick<Comment, 'id' | 'author' | 'createdMs'> {
  readonly position: number;
  readonly isAnswered: boolean;
}

export interface PlacedResult extends Result {
  readonly position: number;
  readonly key: string;
  readonly isTrusted: boolean;
}

/** What counts in an item's thread. Nothing that a stranger wrote is in it. */
export interface Thread {
  readonly commands: readonly Command[];
  readonly results: readonly PlacedResult[];
  /** What people with write access said, and Ratchet's trusted results, oldest first. */
  readonly talk: readonly { readonly author: string; readonly text: string }[];
  /** The markers of the comments that workers have posted. */
  readonly markers: readonly string[];
  /** Whether the item's own text is by someone with write access. */
  readonly isByWriter: boolean;
}

export interface Trust {
  /** People with write access. */
  readonly writers: ReadonlySet<string>;
  /** Whom this worker posts as. A bot's rights cannot always be looked up. */
  readonly self: string;
  readonly keys: readonly string[];
}

export function threadOf(item: Item, comments: readonly Comment[], { writers, self, keys }: Trust): Thread {
  const isInsider = (author: string): boolean => author === self || writers.has(author);
  const results = new Map<string, PlacedResult>();
  const said: Omit<Command, 'isAnswered'>[] = [];
  const talk: Thread['talk'][number][] = [];
  const markers: string[] = [];
  for (const [position, { id, author, body, createdMs }] of comments.entries()) {
    const marker = markerOf(body);
    const result = resultIn(item, body);
    const isTrusted = result !== undefined && keys.includes(result.key);
    // Anyone can make a key, so a stranger's could otherwise silence any command. A copy is no newer than its original.
    if (result && (isTrusted || isInsider(author)) && !results.has(marker ?? '')) {
      results.set(marker ?? '', { ...result, position, isTrusted });
      if (isTrusted && result.kind !== 'note') talk.push({ author: RATCHET, text: result.text });
    }
    if (marker !== undefined && isInsider(author)) markers.push(marker);
    if (marker !== undefined || !writers.has(author)) continue;
    const command = parseCommand(body);
    // Before Ratchet has said anything there is nothing to retry, and the word is part of a request.
    const isRequest = command?.verb === 'retry' && command.text !== '' && markers.length === 0;
    const meant = isRequest ? ({ verb: 'implement', text: `retry ${command.text}` } as const) : command;
    if (meant) said.push({ ...meant, id, author, createdMs, position });
    talk.push({ author, text: visible(body) });
  }
  const placed = [...results.values()];
  const commands = said.map((command) => ({
    ...command,
    isAnswered: placed.some(({ answers, position }) => position > command.position && answers.includes(command.id)),
  }));
  return { commands, results: placed, talk, markers, isByWriter: writers.has(item.author) };
}
