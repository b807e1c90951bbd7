import { join } from 'node:path';
import { expect, test } from 'vitest';
import { auditSchedule, runSchedule } from '../../src/index.ts';
import { at, campaign, debtsAt, paying, repoInDebt } from '../campaigns/support.js';
import { WRITES, alone, cloneOf } from '../support/queue.js';

/** A bare remote with the debts. Each clone stands for a machine of its own. */
function remoteInDebt(policy) {
  const seed = repoInDebt(policy);
  const url = join(seed.outside, 'remote.git');
  seed.git('clone', '--quiet', '--bare', seed.root, url);
  const clone = (name) => ({ ...cloneOf(url, name), outside: seed.outside });
  return { clone, git: (...args) => seed.git('--git-dir', url, ...args) };
}

test('campaigns add to their open pull request from any machine, and keep what a person pushed to it', async () => {
  const remote = remoteInDebt();
  const [one, two] = [remote.clone('one'), remote.clone('two')];
  one.commit({ 'private.txt': 'not pushed' });
  const first = await campaign(one, [paying('a')], { pullRequest: true });
  const second = await campaign(two, [paying('b')], { pullRequest: true });
  two.git('switch', '--quiet', first.branch);
  two.commit({ 'src/by-hand.txt': 'mine' });
  two.git('push', '--quiet', 'origin', first.branch);
  const third = await campaign(one, [paying('c')]);

  expect([second.pullRequest, third.pullRequest]).toEqual([first.pullRequest, first.pullRequest]);
  expect(debtsAt(remote, first.branch)).toEqual(['d']);
  expect(remote.git('ls-tree', '-r', '--name-only', first.branch, 'src/by-hand.txt', 'private.txt')).toBe(
    'src/by-hand.txt',
  );
  const pulls = await (await one.forge()).host.pulls();
  expect(pulls).toMatchObject([{ state: 'open', base: 'main', body: expect.stringContaining('from 4 to 1') }]);
});

test('what a closed pull request held does not come back', async () => {
  const remote = remoteInDebt();
  const one = remote.clone('one');
  const first = await campaign(one, [paying('a')], { pullRequest: true });
  await (await one.forge()).host.editPull(first.pullRequest.id, { state: 'closed' });
  const second = await campaign(one, [paying('b')], { pullRequest: true });
  expect(second.pullRequest.id).not.toBe(first.pullRequest.id);
  expect(debtsAt(remote, second.branch)).toEqual(['a', 'c', 'd']);
});

test('machines that share a schedule run a tick once between them', async () => {
  const month = ((new Date().getMonth() + 6) % 12) + 1;
  const remote = remoteInDebt(`schedule:\n  queue: { cron: "0 0 1 ${month} *", work: once }\n`);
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
