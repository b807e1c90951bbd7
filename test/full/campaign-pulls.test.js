import { afterAll, beforeAll, expect, test } from 'vitest';
import { auditSchedule, runSchedule } from '../../src/index.ts';
import { at, campaign, debtsAt, paying, repoInDebt } from '../campaigns/support.js';
import { startGitea } from '../support/gitea.js';
import { WRITES, alone, cloneOf } from '../support/queue.js';
import { eventually } from './crash-support.js';

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

/** The debts, on a real Gitea. Each clone stands for a machine of its own. */
async function remoteInDebt(policy = '') {
  const hosted = await gitea.createRepo();
  const seed = repoInDebt(`${policy}forge: ${JSON.stringify(hosted.setting)}\n`);
  seed.git('push', '--quiet', hosted.pushUrl('owner'), 'main');
  const clone = (name) => ({
    ...cloneOf(hosted.pushUrl('bot'), name, { RATCHET_FORGE_TOKEN: gitea.tokens.bot }),
    outside: seed.outside,
  });
  /** The branch as the host has it now. */
  const fetched = (branch) => seed.git('fetch', '--quiet', hosted.pushUrl('owner'), branch) || 'FETCH_HEAD';
  return { ...hosted, clone, seed, fetched };
}

test('campaigns add to their open pull request from any machine, and keep what a person pushed to it', async () => {
  const { clone, seed, fetched, api } = await remoteInDebt();
  const [one, two] = [clone('one'), clone('two')];
  one.commit({ 'private.txt': 'not pushed' });
  const first = await campaign(one, [paying('a')], { pullRequest: true });
  const second = await campaign(two, [paying('b')], { pullRequest: true });
  two.git('switch', '--quiet', first.branch);
  two.commit({ 'src/by-hand.txt': 'mine' });
  two.git('push', '--quiet', 'origin', first.branch);
  const third = await campaign(one, [paying('c')]);

  expect([second.pullRequest, third.pullRequest]).toEqual([first.pullRequest, first.pullRequest]);
  expect(debtsAt(seed, fetched(first.branch))).toEqual(['d']);
  expect(seed.git('ls-tree', '--name-only', 'FETCH_HEAD', 'src/by-hand.txt', 'private.txt')).toBe('src/by-hand.txt');
  expect(await api('owner', 'GET', '/pulls?state=all')).toMatchObject([
    { state: 'open', body: expect.stringContaining('from 4 to 1') },
  ]);
});

test('what a closed pull request held does not come back, and a merged one is built on', async () => {
  const { clone, seed, fetched, api } = await remoteInDebt();
  const one = clone('one');
  const next = (name) => campaign(one, [paying(name)], { pullRequest: true });
  const closed = await next('a');
  await api('person', 'PATCH', `/pulls/${closed.pullRequest.id}`, { state: 'closed' });
  const merged = await next('b');
  // Gitea refuses a merge until it has checked the pull request for conflicts.
  const merging = () => api('person', 'POST', `/pulls/${merged.pullRequest.id}/merge`, { Do: 'squash' }).catch(String);
  await eventually(merging).toBeUndefined();
  const last = await next('c');

  expect([closed, merged, last].map(({ pullRequest }) => pullRequest.id)).toEqual([1, 2, 3]);
  expect(debtsAt(seed, fetched(last.branch))).toEqual(['a', 'd']);
  expect(last.verdict.metrics.todos).toMatchObject({ base: 3, candidate: 2 });
});

test('machines that share a schedule run a tick once between them', async () => {
  const month = ((new Date().getMonth() + 6) % 12) + 1;
  const remote = await remoteInDebt(`schedule:\n  queue: { cron: "0 0 1 ${month} *", work: once }\n`);
  const asking = (name) => ({ ...at(remote.clone(name)), shared: true, tick: true, agent: { command: 'true' } });
  expect(await runSchedule(asking('one'))).toMatchObject([{ status: 'ran' }]);
  expect(await runSchedule(asking('two'))).toEqual([]);
  expect((await auditSchedule(asking('three')))[0].ticks).toMatchObject([{ status: 'ran' }]);
});

test('an entry works through the queue', async () => {
  const user = await alone({ alpha: {} }, { schedule: { queue: { cron: 'daily', work: 'until-idle' } } });
  expect(await runSchedule({ ...user.at, name: 'queue', agent: { command: WRITES } })).toMatchObject([
    { status: 'ran', reason: '0001-alpha offered' },
  ]);
});
