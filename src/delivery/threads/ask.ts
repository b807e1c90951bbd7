import { firstLine } from '../../base/text.ts';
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

/** Posts a command. The local board has no other way to comment. */
export async function ask(options: AskOptions): Promise<Asked> {
  const { board } = (await openQueue(options)).forge;
  const body = parseCommand(options.text) ? options.text.trim() : `@ratchet ${options.text.trim()}`;
  const { verb = 'implement', text = '' } = parseCommand(body) ?? {};
  if (options.item === undefined && (text === '' || ['accept', 'reject', 'rework'].includes(verb)))
    throw queueError('unknown-item', `"${verb}" needs an item`, 'name it with --item, or begin with "implement"');
  const item =
    options.item === undefined
      ? await board.createItem({
          title: firstLine(verb === 'retry' ? `retry ${text}` : text, MAX_TITLE_LENGTH),
          body: '',
          labels: [],
        })
      : await board.item(options.item);
  if (item?.state !== 'open')
    throw queueError('unknown-item', `there is no open item ${options.item}`, '`ratchet status` lists them');
  await board.addComment(item.id, body);
  return { item: item.id, url: item.url, verb };
}
