import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addRemote } from '../runtime/support.js';
import { logging, repoWithFlow, statesOf } from './support.js';

test('a failed step blocks its successors and no others, and the next run resumes there', async () => {
  const flow = repoWithFlow({
    steps: [
      logging('send', { needs: 'build' }),
      logging('build', { needs: 'fetch', done_when: 'test -e mended' }),
      logging('fetch'),
      logging('other'),
    ],
  });
  const stuck = await flow.run();
  expect(stuck.state).toBe('failed');
  expect(stuck.steps.slice(0, 2)).toMatchObject([
    { state: 'blocked', blocked_by: ['build'] },
    { state: 'failed', reason: 'done_when exited with status 1' },
  ]);
  flow.write({ mended: '' });
  expect((await flow.run()).state).toBe('complete');
  expect(flow.lines('log')).toEqual(['fetch', 'build', 'other', 'build', 'send']);
});

test('in a command of several lines, a later line hides no failure', async () => {
  const steps = [logging('a', { run: 'false\necho a >> log\n' }), logging('b', { done_when: 'false\ntrue\n' })];
  expect(statesOf(await repoWithFlow({ steps }).run())).toEqual({ a: 'failed', b: 'failed' });
});

test('two unnamed flows share no progress, though their files have one name', async () => {
  const text = (word) => JSON.stringify({ steps: [logging(word, { id: 'fetch' }), { id: 'ask', human: 'Go on?' }] });
  const flow = repoWithFlow({}, { 'mail/flow.yaml': text('mail'), 'news/flow.yaml': text('news') });
  for (const folder of ['mail', 'news', 'mail']) await flow.run({ file: join(flow.root, folder, 'flow.yaml') });
  expect(flow.lines('log')).toEqual(['mail', 'news']);
});

test('a step that hangs is stopped at its limit', async () => {
  const flow = repoWithFlow({ steps: [logging('hang', { run: 'sleep 600', timeout_s: 0.2 })] });
  expect((await flow.run()).steps[0].reason).toBe('run was stopped after 0.2 s (timeout_s)');
});

test('a name that is unfit for a ref or a folder still works', async () => {
  const flow = repoWithFlow({ name: '../Nächtlich: report.lock', steps: [logging('a')] });
  expect(await flow.run()).toMatchObject({ flow: '../Nächtlich: report.lock', state: 'complete' });
  expect(readdirSync(join(flow.root, '.git/ratchet/flows'))).toHaveLength(1);
});

describe('an effect whose first try fails', () => {
  async function triedOnce(observe) {
    const run = 'echo $RATCHET_KEY >> keys; test $(wc -l < keys) -gt 1';
    const flow = repoWithFlow({ steps: [{ id: 'send', run, observe, done_when: 'test ! -e down' }] });
    expect((await flow.run()).state).toBe('failed');
    return flow;
  }

  test('is retried with the same key when absent, and the next pass has another', async () => {
    const flow = await triedOnce('echo absent');
    await flow.run();
    expect(await flow.run()).toMatchObject({ state: 'complete', pass: 2 });
    const [first, retry, next] = flow.lines('keys');
    expect([retry === first, next === first]).toEqual([true, false]);
  });

  test('is not repeated when present, and must still meet its post-condition', async () => {
    const flow = await triedOnce('echo present');
    flow.write({ down: '' });
    expect((await flow.run()).state).toBe('failed');
    flow.write({ down: null });
    expect((await flow.run()).state).toBe('complete');
    expect(flow.lines('keys')).toHaveLength(1);
  });

  test.each([
    ['echo absent; exit 1', 'present', 1],
    ['echo not present', 'absent', 2],
  ])('stops for a person when observe is `%s`, who settles it as %s', async (observe, answer, tries) => {
    const flow = await triedOnce(observe);
    expect((await flow.run()).state).toBe('unknown');
    await expect(flow.run({ restart: true })).rejects.toMatchObject({ code: 'flow-unsettled-effect' });
    await expect(flow.settle('send', 'yes')).rejects.toMatchObject({ code: 'flow-nothing-to-settle' });
    expect(statesOf(await flow.settle('send', answer))).toEqual({ send: 'settled' });
    expect((await flow.run()).state).toBe('complete');
    expect(flow.lines('keys')).toHaveLength(tries);
  });
});

test('a human step holds its successors until the answer is yes, and asks again in the next pass', async () => {
  const send = logging('send', {
    needs: 'sign-off',
    run: 'echo "$RATCHET_FROM_SIGN_OFF" >> log',
    done_when: 'test -s log',
  });
  const flow = repoWithFlow({ steps: [{ id: 'sign-off', human: 'Send it?' }, send] });
  await expect(flow.settle('sign-off', 'yes')).rejects.toMatchObject({ code: 'flow-nothing-to-settle' });
  expect(statesOf(await flow.run())).toEqual({ 'sign-off': 'waiting', send: 'blocked' });
  await flow.settle('sign-off', 'no', 'typo');
  expect((await flow.run()).steps[0]).toMatchObject({ state: 'failed', reason: 'the answer was no: typo' });
  await flow.settle('sign-off', 'yes', 'go ahead');
  expect((await flow.run()).state).toBe('complete');
  expect((await flow.run()).state).toBe('waiting');
  expect(flow.lines('log')).toEqual(['go ahead']);
});

test('one source moves on while another fails, whose window stays as it was', async () => {
  const reader = (id, done_when) => ({
    id,
    source: id,
    run: `echo "$RATCHET_CURSOR-$RATCHET_CURSOR_END" >> ${id}`,
    done_when,
  });
  const flow = repoWithFlow(
    {
      sources: { mail: 'cat head', feed: 'cat head' },
      steps: [reader('mail', 'test -s mail'), reader('feed', 'test -e mended')],
    },
    { head: '3' },
  );
  expect((await flow.run()).cursors).toEqual({ mail: '3', feed: null });
  flow.write({ head: '5' });
  expect((await flow.run()).cursors).toEqual({ mail: '5', feed: null });
  flow.write({ mended: '' });
  expect(await flow.run()).toMatchObject({ state: 'complete', cursors: { mail: '5', feed: '3' } });
  expect((await flow.run()).cursors).toEqual({ mail: '5', feed: '5' });
  expect([flow.lines('mail'), flow.lines('feed')]).toEqual([
    ['-3', '3-5'],
    ['-3', '-3', '-3', '3-5'],
  ]);
});

test('a source that prints nothing has failed, and is not taken for one with no news', async () => {
  const flow = repoWithFlow({ sources: { mail: 'true' }, steps: [logging('read', { source: 'mail' })] });
  expect(await flow.run()).toMatchObject({ state: 'failed', cursors: { mail: null } });
});

test.each([
  ['until holds', { until: 'test $RATCHET_ROUND = 2', max: 5 }, 'complete', 2],
  ['max is reached', { until: 'false', max: 3 }, 'failed', 3],
  ['its fuel is spent', { until: 'false', max: 'unbounded', fuel: '0.001s' }, 'failed', 1],
])('a loop ends when %s', async (_name, loop, state, rounds) => {
  const flow = repoWithFlow({ steps: [logging('batch', { loop })] });
  expect((await flow.run()).state).toBe(state);
  expect(flow.lines('log')).toHaveLength(rounds);
});

test('only a restart refills a loop', async () => {
  const flow = repoWithFlow({ steps: [logging('batch', { loop: { until: 'false', max: 1 } })] });
  await flow.run();
  await flow.run();
  expect(flow.lines('log')).toHaveLength(1);
  await flow.run({ restart: true });
  expect(flow.lines('log')).toHaveLength(2);
});

test('the state of a flow that stays stuck does not grow', async () => {
  const flow = repoWithFlow({ steps: [{ id: 'ask', human: 'Go?' }] });
  for (let runs = 0; runs < 24; runs++) await flow.run();
  const files = readdirSync(join(flow.root, '.git/ratchet/flows/job')).toSorted();
  expect(files).toHaveLength(21);
  expect(new Set(files.map((file) => flow.lines(`.git/ratchet/flows/job/${file}`).length)).size).toBeLessThan(3);
});

test('another clone resumes a shared flow, and no command output reaches the remote', async () => {
  const steps = [logging('first'), logging('second', { needs: 'first', done_when: 'echo secret; test -e mended' })];
  const flow = repoWithFlow({ shared: true, steps });
  const bare = addRemote(flow);
  expect((await flow.run()).state).toBe('failed');
  expect(bare.git('log', '--all')).toMatch(/^(?!.*secret).*done_when exited/s);
  flow.git('clone', '--quiet', bare.folder, '../clone');
  flow.write({ '../clone/mended': '' });
  expect((await flow.run({ repo: join(flow.outside, 'clone') })).state).toBe('complete');
  expect(flow.lines('../clone/log')).toEqual(['second']);
  expect((await flow.status()).state).toBe('complete');
});

test('a shared flow with no remote stays local', async () => {
  expect((await repoWithFlow({ shared: true, steps: [logging('a')] }).run()).state).toBe('complete');
});
