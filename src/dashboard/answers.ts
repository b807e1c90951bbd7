import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { digest } from '../base/digest.ts';
import { RatchetError, messageOf } from '../base/errors.ts';
import { remember } from '../base/memo.ts';
import { plainJson } from '../display/printable.ts';

export type Problem = Pick<RatchetError, 'code' | 'message' | 'hint'>;

interface Encoded {
  readonly body: string;
  readonly tag: string;
}

const STATUS_BY_CODE: Readonly<Record<string, ContentfulStatusCode>> = {
  'bad-request': 400,
  'dashboard-locked': 401,
  'foreign-origin': 403,
  'unknown-run': 404,
  'unknown-node': 404,
  internal: 500,
};

const encoded = new WeakMap<object, Encoded>();

/** JSON, or 304 where the page has it already. A view that is the same object as before is not encoded again. */
export function answer(context: Context, view: object, status: ContentfulStatusCode = 200): Response {
  const { body, tag } = remember(encoded, view, () => encode(view));
  const headers = { etag: tag, 'content-type': 'application/json', 'cache-control': 'no-store' };
  return status === 200 && context.req.header('if-none-match') === tag
    ? context.body(null, 304, headers)
    : context.body(body, status, headers);
}

function problemOf(error: unknown): Problem {
  if (error instanceof RatchetError) return { code: error.code, message: error.message, hint: error.hint };
  return { code: 'internal', message: messageOf(error), hint: 'the same command in a terminal may say more' };
}

export function answerError(error: Error, context: Context, status?: ContentfulStatusCode): Response {
  const problem = problemOf(error);
  return answer(context, { error: problem }, status ?? STATUS_BY_CODE[problem.code] ?? 409);
}

/** Computes a view once for each source object. */
export function viewOf<Source extends object, View>(build: (source: Source) => View): (source: Source) => View {
  const views = new WeakMap<Source, View>();
  return (source) => remember(views, source, () => build(source));
}

function encode(view: object): Encoded {
  const body = plainJson(view);
  return { body, tag: `"${digest(body)}"` };
}
