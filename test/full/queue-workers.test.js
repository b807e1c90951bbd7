import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openQueue } from '../../src/delivery/queue.ts';
import { workOn } from '../../src/delivery/work/work.ts';
import { approve, approveItem, audit, next, rejectItem, runs, submit, watch } from '../../src/index.ts';
import { bareRepo } from '../forges/support.js';
import { RATCHET } from '../support/cli.js';
import { WRITES, alone, endings, planText, sharedRemote } from '../support/queue.js';
import { eventually, start } from './crash-support.js';

/** Works once, on a host whose `method` does `instead` the first time. */
async function workWith(user, method, instead) {
  const queue = await openQueue(user.at);
  const { host } = queue.forge;
  const real = host[method];
  host[method] = (...args) => {
    host[method] = real;
    return instead(() => real(...args));
  };
  return workOn(queue, { until: 'once', agent: { command: WRITES } });
}

const crash = () => Promise.reject(new Error('crash'));

test('a hand-off that died is finished by the next worker, with no agent and no second answer', async () => {
  const user = await alone({ a: {} });
  const { host } = await user.forge();
  await expect(workWith(user, 'ensurePull', crash)).rejects.toThrow('crash');
  expect((await user.work('false')).worked).toEqual([]);
  expect(await host.pulls()).toMatchObject([{ state: 'open' }]);

  await rejectItem({ ...user.at, item: '1', reason: 'Again.' });
  await expect(workWith(user, 'addComment', (real) => real().then(crash))).rejects.toThrow('crash');
  expect((await user.work('false')).worked).toEqual([]);
  expect(await host.comments(2)).toHaveLength(1);
  expect(await user.states()).toEqual({ a: 'in-review' });
});

test('a run that ended just as the forge died is handed off later, with no other turn of the agent', async () => {
  const user = await alone({ a: {} });
  const queue = await openQueue(user.at);
  const onEvent = ({ progress }) => {
    if (progress?.kind === 'graded') queue.forge.board.item = crash;
  };
  await expect(workOn(queue, { until: 'once', agent: { command: WRITES }, onEvent })).rejects.toThrow('crash');
  expect((await user.work('touch src/broken')).worked).toMatchObject([{ ending: 'offered', outcome: 'green' }]);
  expect((await runs(user.at)).runs).toHaveLength(1);
});

test('an approval that died just after its landing is finished by the next, which lands nothing more', async () => {
  const user = await alone({ a: {} });
  const [{ run, pull }] = (await user.work()).worked;
  user.git('merge', '--ff-only', pull.commit);
  for (const _ of [1, 2]) expect(await approve({ ...user.at, run })).toMatchObject({ landed: pull.commit });
  const { board, host } = await user.forge();
  expect([await board.item(1), await host.reviews(2)]).toMatchObject([{ state: 'closed' }, [{ decision: 'approved' }]]);
  expect((await audit(user.at)).claims.filter(({ kind }) => kind === 'decision')).toHaveLength(1);
});

test('a board moves to a remote that is added later, and work that was squashed by hand can be approved there', async () => {
  const user = await alone({ a: {} });
  await user.work();
  user.git('merge', '--quiet', '--squash', 'ratchet/0001-a');
  user.git('commit', '--quiet', '--message', 'Squash');
  const tree = user.git('rev-parse', 'main^{tree}');
  user.git('remote', 'add', 'origin', bareRepo());
  user.git('push', '--quiet', 'origin', 'main');
  expect(await user.sync()).toMatchObject({ created: 0, unchanged: 1 });
  expect(await user.states()).toEqual({ a: 'in-review' });
  await approveItem({ ...user.at, item: '1' });
  expect([await user.states(), user.git('rev-parse', 'main^{tree}')]).toEqual([{ a: 'done' }, tree]);
  expect(await audit(user.at)).toMatchObject({ intact: true });
});

test('every commit of the queue that can land is signed as the user’s own', async () => {
  const user = await alone({ a: {} });
  const key = join(user.outside, 'key');
  spawnSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const settings = { 'commit.gpgSign': 'true', 'gpg.format': 'ssh', 'user.signingKey': key, 'user.name': 'Signer' };
  for (const setting of Object.entries(settings)) user.git('config', ...setting);
  await user.work();
  await rejectItem({ ...user.at, item: '1', reason: 'Again.' });
  await user.work();
  const moved = user.commit({ 'src/other.txt': '' });
  await approveItem({ ...user.at, item: '1' });
  const landed = user.git('rev-list', `${moved}..main`).split('\n');
  expect(landed.map((commit) => user.git('cat-file', 'commit', commit))).toEqual(
    Array(3).fill(expect.stringMatching(/^committer Signer .*\ngpgsig /m)),
  );
});

test('work for an item that was closed, during the run or after a crash, is not offered', async () => {
  const user = await alone({ a: {}, b: {} });
  const { board, host } = await user.forge();
  const closing = (real) => board.editItem(1, { state: 'closed' }).then(real);
  // A worker first asks who it is when it has claimed the item.
  expect(endings(await workWith(user, 'self', closing))).toEqual(['a withdrawn']);
  await expect(workWith(user, 'ensurePull', crash)).rejects.toThrow('crash');
  await board.editItem(2, { state: 'closed' });
  expect((await user.work()).idle).toBe('every item is done');
  expect(await host.pulls()).toEqual([]);
});

test('an agent that fails on one item after another stops its worker before the queue is spent', async () => {
  const user = await alone({ a: {}, b: {}, c: {}, d: {} }, { budget: { attempts: 5 } });
  await expect(user.work('false')).rejects.toMatchObject({ code: 'worker-stopped' });
  expect((await user.status()).items.map(({ state, reason }) => `${state} ${reason.split(':')[0]}`)).toEqual([
    ...Array(3).fill('ready returned'),
    'ready ',
  ]);
});

test('rework that changes and answers nothing is no rework, also where the base has moved', async () => {
  const user = await alone({ a: {} });
  await user.work();
  await rejectItem({ ...user.at, item: '1', reason: 'Again.' });
  user.commit({ 'src/other.txt': '' });
  expect((await user.work('true', { until: 'once' })).worked).toMatchObject([
    { job: 'rework', ending: 'returned', reason: 'the agent changed nothing, and answered no request' },
  ]);

  const { item } = await next(user.at);
  expect(item.context[0].text).toContain('> Again.');
  user.write({ 'src/a.txt': 'by hand' });
  await expect(submit(user.at)).rejects.toMatchObject({ code: 'work-behind' });
  user.git('switch', '--force', '-c', item.branch, item.from);
  user.write({ 'src/a.txt': 'by hand' });
  expect((await submit(user.at)).handedOff).toMatchObject({ job: 'rework', pull: { id: 2 } });
  expect(await user.states()).toEqual({ a: 'in-review' });
});

test('a conflict is reworked once, also where the host goes on showing the old head', async () => {
  const user = await alone({ a: {} });
  await user.work('echo first > src/shared.txt');
  user.commit({ 'src/shared.txt': 'other\n' });
  const queue = await openQueue(user.at);
  const { host } = queue.forge;
  const [listed] = await host.pulls();
  const stale = { ...listed, headRef: 'refs/pull/2/head' };
  user.git('update-ref', stale.headRef, stale.head);
  Object.assign(host, { pulls: () => Promise.resolve([stale]), pull: () => Promise.resolve(stale) });
  const result = await workOn(queue, { until: 'idle', agent: { command: 'echo both > src/shared.txt' } });
  expect(endings(result)).toEqual(['a offered']);
});

test('a worker that polls outlasts a broken plan, and gives its item back when it is stopped', async () => {
  const user = await alone({}, { queue: { poll_s: 0.2 } });
  const worker = start(user, [RATCHET, 'work', '--agent-cmd', 'sleep 600']);
  let said = '';
  worker.child.stderr.on('data', (chunk) => (said += chunk));
  await eventually(() => said).toContain('Nothing can start: main has no plans');
  user.commit({ 'plan/0001-a.md': planText('a', { blocked_by: 'nothing' }) });
  await eventually(() => said).toContain('no plan has that name');
  user.commit({ 'plan/0001-a.md': planText('a') });
  await user.sync();
  await eventually(() => said).toContain('#1 Run ');
  worker.child.kill('SIGINT');
  expect((await worker.ended).status).toBe(130);
  expect((await user.status()).items).toMatchObject([{ state: 'ready', reason: '' }]);
});

test('`watch --auto` takes the next item when a person has merged the last', async () => {
  const user = await alone({ a: {}, b: { blocked_by: '0001-a' } }, { queue: { poll_s: 0.2 } });
  await user.work();
  const [stop, seen] = [new AbortController(), []];
  const onEvent = ({ kind, item }) => kind === 'changed' && seen.push(`${item.slug} ${item.state}`);
  const watching = watch({ ...user.at, signal: stop.signal, auto: true, agent: { command: WRITES }, onEvent });
  onTestFinished(() => stop.abort());
  await eventually(() => seen).toEqual(['0001-a in-review']);
  user.git('merge', 'ratchet/0001-a');
  await eventually(() => seen).toEqual(['0001-a in-review', '0001-a done', '0002-b in-review']);
  stop.abort();
  await expect(watching).rejects.toMatchObject({ name: 'AbortError' });
});

describe('through a shared remote', () => {
  /** Runs the command in another process while this one stands still, as in a pause. */
  const meanwhile = ({ root, env }, ...args) =>
    JSON.parse(spawnSync(process.execPath, [RATCHET, ...args, '--json'], { cwd: root, env }).stdout);

  test('of three workers one claims an item, and a fourth clone lands it without publishing its own commits', async () => {
    const remote = sharedRemote({ a: {} });
    const [ann, ...workers] = ['ann', 'w1', 'w2', 'w3'].map(remote.clone);
    await ann.sync();
    const results = await Promise.all(workers.map((worker) => worker.work(WRITES, { until: 'once' })));
    expect(results.flatMap(endings)).toEqual(['a offered']);
    const seen = [];
    await watch({ ...ann.at, once: true, onEvent: (event) => seen.push(event) });
    expect(seen).toEqual([]);

    ann.commit({ 'private.txt': '' });
    const own = ann.git('rev-parse', 'HEAD');
    await approveItem({ ...ann.at, item: '1' });
    expect(remote.git('rev-parse', 'main')).toBe(remote.git('rev-parse', 'ratchet/0001-a'));
    expect(ann.git('rev-parse', 'HEAD')).toBe(own);
  });

  test('a paused worker is replaced by one that keeps its commits, and then writes nothing', async () => {
    const remote = sharedRemote({ a: {} }, { queue: { lease_s: 1 }, budget: { attempts: 2 } });
    const [slow, other] = ['slow', 'other'].map(remote.clone);
    await slow.sync();
    // A change of the policy is for a person to judge, so the run keeps the attempt and goes on.
    const firstHalf = 'echo kept > src/half.txt; echo "# half" >> ratchet.yaml';
    let taken;
    const replace = () => {
      for (let tries = 0; tries < 200 && !taken?.worked.length; tries++)
        taken = meanwhile(other, 'work', '--once', '--agent-cmd', 'git checkout -q HEAD ratchet.yaml');
    };
    const isKept = () => remote.git('for-each-ref', 'refs/ratchet/work') !== '';
    const working = slow.work(`[ $RATCHET_ATTEMPT = 1 ] || sleep 600; ${firstHalf}`);
    await expect.poll(isKept, { timeout: 60_000 }).toBe(true);
    replace();
    const refs = remote.git('for-each-ref');
    expect(endings(await working)).toEqual(['a lost']);
    expect(taken.worked).toMatchObject([{ ending: 'offered', outcome: 'green' }]);
    expect(remote.git('show', 'ratchet/0001-a:src/half.txt')).toBe('kept');
    expect(remote.git('for-each-ref')).toBe(refs);
  });
});
