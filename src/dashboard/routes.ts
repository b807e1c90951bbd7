import { basename } from 'node:path';
import { Hono, type Context } from 'hono';
import * as z from 'zod';
import { randomId } from '../base/digest.ts';
import { evidenceFile } from '../delivery/deploy/evidence.ts';
import { followQueue } from '../delivery/follow.ts';
import { approveItem, rejectItem } from '../delivery/review.ts';
import { approve, reject } from '../delivery/decisions.ts';
import { optionsOf, type Project } from '../project/project.ts';
import { storedTables } from '../redteam/stored.ts';
import { followRuns, type FollowedRun, type FollowedRuns } from '../search/follow.ts';
import { nodeViewOf } from '../search/node-record.ts';
import { answer, viewOf } from './answers.ts';
import { dashboardError } from './errors.ts';
import { itemReviewOf } from './item-review.ts';
import { queueViewOf } from './queue.ts';
import { reviewOf } from './review.ts';
import { overviewOf, rowOf, runNamed, runViewOf, type Overview } from './runs.ts';
import { trendsOf } from './trends.ts';

export function apiRoutes(project: Project): Hono {
  const options = optionsOf(project);
  const look = followRuns(project.repo);
  const queue = followQueue(project);
  const name = basename(project.repo.root);
  const overview = viewOf((runs: FollowedRuns): Overview => ({ ...overviewOf(runs), name, revision: randomId() }));
  const rows = viewOf(({ runs }: FollowedRuns) => runs.map(rowOf));
  const runIn = async ({ req }: Context): Promise<FollowedRun> => runNamed(await look(), req.param('run') ?? '');
  const ownRunIn = async (context: Context): Promise<string> => {
    const { run, item } = rowOf(await runIn(context));
    if (item === null) return run;
    throw dashboardError('bad-request', `the run ${run} belongs to the queue`, `decide on its item, #${item}`);
  };

  return new Hono()
    .get('/overview', async (c) => answer(c, overview(await look())))
    .get('/queue', async (c) => answer(c, queueViewOf(await queue())))
    .get('/trends', async (c) => answer(c, trendsOf(await look())))
    .get('/redteam', async (c) => answer(c, await storedTables(project)))
    .get('/runs', async (c) => answer(c, rows(await look())))
    .get('/runs/:run', async (c) => answer(c, runViewOf(await runIn(c))))
    .get('/runs/:run/review', async (c) => answer(c, await reviewOf(project, (await runIn(c)).state, undefined)))
    .get('/runs/:run/:node{\\d+}', async (c) =>
      answer(c, await nodeViewOf(project.repo, (await runIn(c)).state, Number(c.req.param('node')))),
    )
    .get('/runs/:run/:node{\\d+}/review', async (c) =>
      answer(c, await reviewOf(project, (await runIn(c)).state, Number(c.req.param('node')))),
    )
    .get('/runs/:run/evidence/:sha256', async (c) => {
      const bytes = await evidenceFile({ ...options, run: (await runIn(c)).state.id, sha256: c.req.param('sha256') });
      return bytes
        ? c.body(Buffer.from(bytes), 200, { 'content-type': 'application/octet-stream', 'cache-control': 'no-store' })
        : c.notFound();
    })
    .get('/items/:item{\\d+}/review', async (c) => answer(c, await itemReviewOf(await queue(), c.req.param('item'))))
    .post('/runs/:run/approve', async (c) =>
      answer(c, await approve({ ...options, ...(await approvalIn(c)), run: await ownRunIn(c) })),
    )
    .post('/runs/:run/reject', async (c) =>
      answer(c, await reject({ ...options, ...(await rejectionIn(c)), run: await ownRunIn(c) })),
    )
    .post('/items/:item{\\d+}/approve', async (c) =>
      answer(c, await approveItem({ ...options, ...(await approvalIn(c)), ...c.req.param() })),
    )
    .post('/items/:item{\\d+}/reject', async (c) =>
      answer(c, await rejectItem({ ...options, ...(await rejectionIn(c)), ...c.req.param() })),
    );
}

function approvalIn(context: Context): Promise<{ readonly commit: string }> {
  const shape = z.object({ commit: z.string().regex(/^[\da-f]{40,64}$/) });
  return bodyOf(context, shape, 'an approval names the whole commit that was on the screen');
}

function rejectionIn(context: Context): Promise<{ readonly reason: string }> {
  return bodyOf(context, z.object({ reason: z.string().trim().min(1) }), 'a rejection gives its reason');
}

async function bodyOf<Body>({ req }: Context, shape: z.ZodType<Body>, rule: string): Promise<Body> {
  const json: unknown = await req.json().catch((error: unknown) => {
    if (!(error instanceof SyntaxError)) throw error;
  });
  const { data } = shape.safeParse(json);
  if (data) return data;
  throw dashboardError('bad-request', rule, 'reload the page, and decide again');
}
