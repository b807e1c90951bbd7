import { firstLine } from '../../base/text.ts';
import { carryBoard } from '../../forges/local/carry.ts';
import type { Board } from '../../forges/ports.ts';
import type { ProjectOptions } from '../../project/project.ts';
import { queueError } from '../errors.ts';
import { openQueue } from '../queue.ts';
import { parseCommand, type Verb } from './command.ts';

const MAX_TITLE_LENGTH = 100;

export interface AskOptions extends ProjectOptions {
  /** What would follow `@ratchet` in a comment. */
  readonly text: string;
  /** Without one, a new item is made. */
  readonly item?: number | undefined;
}

export interface Asked {
  readonly item: number;
  readonly url: string;
  readonly verb: Verb;
}

/** A person's words as a command that the board takes, and that cannot pass for a comment of Ratchet's. */
export function commandBody({ maxBodyLength }: Board, words: string): string {
  const text = words.trim().replace(/^`(ratchet:.*)`$/gm, '$1');
  const body = parseCommand(text) ? text : `@ratchet ${text}`;
  if (body.length <= maxBodyLength) return body;
  const message = `the comment has ${body.length} characters, and the board takes ${maxBodyLength}`;
  throw queueError('comment-too-long', message, 'shorten it, or commit the long part and name its file');
}

/** Posts a command. The local board has no other way to comment. */
export async function ask(options: AskOptions): Promise<Asked> {
  const { forge } = await openQueue(options);
  const { board } = forge;
  await carryBoard(forge);
  const body = commandBody(board, options.text);
  const { verb = 'implement', text = '' } = parseCommand(body, options.item === undefined ? 'start' : 'later') ?? {};
  if (options.item === undefined && (text === '' || !['implement', 'refine', 'design'].includes(verb))) {
    const message = `"${verb === 'unclear' ? firstLine(text, MAX_TITLE_LENGTH) : verb}" needs an item`;
    throw queueError('unknown-item', message, 'name it with --item, or begin with "implement"');
  }
  const item =
    options.item === undefined
      ? await board.createItem({ title: firstLine(text, MAX_TITLE_LENGTH), body: '', labels: [] })
      : await board.item(options.item);
  if (item?.state !== 'open')
    throw queueError('unknown-item', `there is no open item ${options.item}`, '`ratchet status` lists them');
  await board.addComment(item.id, body);
  return { item: item.id, url: item.url, verb };
}
