import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono, type Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { getMimeType } from 'hono/utils/mime';
import { packagePath } from '../base/assets.ts';
import { listFolder } from '../base/files.ts';
import type { Project } from '../project/project.ts';
import { answerError } from './answers.ts';
import { dashboardError } from './errors.ts';
import { needsToken, onlyFrom, strictHeaders } from './guards.ts';
import { apiRoutes } from './routes.ts';

const MAX_BODY_BYTES = 64 * 1024;

interface Access {
  readonly token: string;
  readonly origins: readonly URL[];
}

/** The page's own files hold no data, so a link opens them without the token. All else is under /api. */
export function createApp(project: Project, { token, origins }: Access): Hono {
  const tooBig = (): never => {
    throw dashboardError('bad-request', `a request holds at most ${MAX_BODY_BYTES} bytes`, 'say it in fewer words');
  };
  return new Hono()
    .use(strictHeaders, onlyFrom(origins))
    .use('/api/*', needsToken(token), bodyLimit({ maxSize: MAX_BODY_BYTES, onError: tooBig }))
    .route('/api', apiRoutes(project))
    .get('/:file?', (context) => pageFile(context, context.req.param('file') ?? 'index.html'))
    .notFound(notFound)
    .onError((error, context) => answerError(error, context));
}

async function pageFile(context: Context, name: string): Promise<Response> {
  const folder = packagePath('dist/page');
  if (!(await listFolder(folder)).includes(name)) return notFound(context);
  const headers = { 'content-type': getMimeType(name) ?? 'application/octet-stream', 'cache-control': 'no-store' };
  return context.body(await readFile(join(folder, name)), 200, headers);
}

function notFound(context: Context): Response {
  const error = dashboardError('bad-request', `there is nothing at ${context.req.path}`, 'open the printed URL');
  return answerError(error, context, 404);
}
