import type { Comment, Item } from '../../forges/ports.ts';
import { markerOf } from '../markers.ts';
import { visible, type Moment } from './command.ts';
import { commandsIn, ownMarker, type Given, type Speakers } from './commands.ts';
import { resultIn, type Result } from './results.ts';

/** How its own results are attributed in a briefing. No account can have this name. */
export const RATCHET = 'Ratchet, earlier';

export interface Command extends Given {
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

export interface Trust extends Speakers {
  readonly keys: readonly string[];
}

export function threadOf(item: Item, comments: readonly Comment[], trust: Trust, first: Moment = 'start'): Thread {
  const results = new Map<string | undefined, PlacedResult>();
  const talk: Thread['talk'][number][] = [];
  const markers: string[] = [];
  for (const [position, comment] of comments.entries()) {
    const { author, body } = comment;
    const [marker, own] = [markerOf(body), ownMarker(comment, trust)];
    const result = resultIn(item, body);
    const isTrusted = result !== undefined && trust.keys.includes(result.key);
    // Anyone can make a key, so a stranger's could otherwise silence any command. A copy is no newer than its original.
    if (result && (isTrusted || own !== undefined) && !results.has(marker)) {
      results.set(marker, { ...result, position, isTrusted });
      if (isTrusted && result.kind !== 'note') talk.push({ author: RATCHET, text: result.text });
    }
    if (own !== undefined) markers.push(own);
    if (marker === undefined && trust.writers.has(author)) talk.push({ author, text: visible(body) });
  }
  const placed = [...results.values()];
  const commands = commandsIn(comments, trust, first).map((command) => ({
    ...command,
    isAnswered: placed.some(({ answers, position }) => position > command.position && answers.includes(command.id)),
  }));
  return { commands, results: placed, talk, markers, isByWriter: trust.writers.has(item.author) };
}
