import type { Item } from '../../forges/ports.ts';
import { ownPublicKeys, parsePublicKey, publicLine } from '../../receipts/keys.ts';
import { isWriter, type Line, type Queue } from '../queue.ts';
import { parseCommand } from './command.ts';
import { speakersOf } from './commands.ts';
import { threadOf, type Thread } from './thread.ts';

const DAY_MS = 24 * 60 * 60_000;
const DEFAULT_LOOK_BACK_DAYS = 30;
/** A board's list of comments can lag behind its writes. */
const LAG_MS = 5 * 60_000;

export interface Wanted {
  readonly items: readonly Item[];
  /** Items that are known to have had a command, however long ago. */
  readonly known: ReadonlySet<number>;
  /** The plans' items. They have work to decide on before anything is said. */
  readonly planned: ReadonlySet<number>;
  /** How old a reading of an item's thread may be, where the board shows no change. */
  maxAgeMs(item: Item): number;
}

/** The threads of those items that have a command. */
export async function readThreads(queue: Queue, line: Line, wanted: Wanted): Promise<Map<number, Thread>> {
  const { heard, comments } = queue.known;
  if (wanted.items.length > 0) await listen(queue, line);
  const threads = new Map<number, Thread>();
  for (const item of wanted.items.filter(({ id }) => heard.commanded.has(id) || wanted.known.has(id))) {
    const version = `${item.id} ${item.updatedMs} ${heard.stamps.get(item.id)}`;
    const said = await comments.get(version, () => queue.forge.board.comments(item.id), wanted.maxAgeMs(item));
    const speakers = await speakersOf(queue, 'board', [item, ...said]);
    const trust = { ...speakers, keys: await keysOf(queue, line) };
    const thread = threadOf(item, said, trust, wanted.planned.has(item.id) ? 'later' : 'start');
    if (thread.commands.some(({ verb }) => verb !== 'retry')) threads.set(item.id, thread);
  }
  return threads;
}

async function listen(queue: Queue, { policy }: Line): Promise<void> {
  const { heard } = queue.known;
  const days = policy.settings.comments?.look_back_days ?? DEFAULT_LOOK_BACK_DAYS;
  // A time that stays the same from poll to poll lets the board answer "no change".
  const earliestMs = Math.max(0, Math.floor(Date.now() / DAY_MS - days) * DAY_MS);
  const comments = await queue.forge.board.commentsSince(Math.max(earliestMs, heard.latestMs - LAG_MS));
  let { latestMs } = heard;
  const stamps = new Map<number, string>();
  for (const { id, thread, author, body, createdMs, editedMs = createdMs } of comments) {
    latestMs = Math.max(latestMs, editedMs);
    stamps.set(thread, `${stamps.get(thread) ?? ''} ${id}:${editedMs}`.slice(-200));
    if (parseCommand(body) && (await isWriter(queue, 'board', author))) heard.commanded.add(thread);
  }
  for (const [thread, stamp] of stamps) heard.stamps.set(thread, stamp);
  heard.latestMs = latestMs;
}

async function keysOf({ project }: Queue, { policy }: Line): Promise<string[]> {
  return [...(await ownPublicKeys(project.host)), ...policy.trustedKeys].map((key) => publicLine(parsePublicKey(key)));
}
