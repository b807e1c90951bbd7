import type { Invocation, Row } from './protocol.ts';

export type Received =
  | ({ readonly type: 'start' } & Invocation)
  | { readonly type: 'row'; readonly row: Row }
  | { readonly type: 'shared' | 'end' };

/** Hooks cut their messages short, so only a whole environment comes near this. */
const MAX_LINE_LENGTH = 4 * 1024 * 1024;

const isText = (item: unknown): item is string => typeof item === 'string';

/** One line of a hook's report. The code under test can write there too, so nothing about it is taken for granted. */
export function readMessage(line: string): Received | undefined {
  const value = objectIn(line);
  const text = (key: string): string | undefined => (isText(value[key]) ? value[key] : undefined);
  const texts = (key: string): string[] => (Array.isArray(value[key]) ? value[key].filter(isText) : []);
  const { type, status, line: lineNumber } = value;
  if (type === 'shared' || type === 'end') return { type };
  if (type === 'start') {
    const env = Object.entries(Object(value['env'])).filter((entry): entry is [string, string] => isText(entry[1]));
    const [runner = '', cwd = ''] = [text('runner'), text('cwd')];
    return { type, runner, argv: texts('argv'), cwd, env: Object.fromEntries(env), toolchain: texts('toolchain') };
  }
  if (type !== 'row') return undefined;
  const row: Row = {
    file: text('file'),
    group: text('group'),
    name: text('name') ?? '',
    status: status === 'passed' || status === 'skipped' ? status : 'failed',
    line: typeof lineNumber === 'number' ? lineNumber : undefined,
    message: text('message'),
    isFault: value['isFault'] === true || undefined,
  };
  return { type, row };
}

function objectIn(line: string): Record<string, unknown> {
  try {
    return Object(line.length > MAX_LINE_LENGTH ? {} : JSON.parse(line)) as Record<string, unknown>;
  } catch {
    // A runner that is killed leaves half a line.
    return {};
  }
}
