import { expect, test } from 'vitest';
import { ratchet } from '../support/cli.js';
import { logging, repoWithFlow } from './support.js';

const flow = (repo, command, ...more) => ratchet(repo, ['flow', command, 'flow.yaml', ...more]);

test('a flow that waits says how to answer, and exits 0 only once it is complete', async () => {
  const repo = repoWithFlow({ steps: [{ id: 'ask', human: 'Send it?' }, logging('send', { needs: 'ask' })] });
  const waiting = await flow(repo, 'run');
  expect(waiting.status).toBe(3);
  expect(waiting.stdout.trimEnd().split('\n')).toEqual([
    'job waits for a person',
    '  ask   waiting: Send it?',
    '  send  blocked by ask',
    'last completed: never',
    'next: ratchet flow settle flow.yaml ask yes|no',
  ]);
  await flow(repo, 'settle', 'ask', 'yes');
  expect(await flow(repo, 'run', '--json')).toMatchObject({ status: 0, json: { state: 'complete' } });
});

test('--max-age fails for a flow that never completed, and for one that completed too long ago', async () => {
  const repo = repoWithFlow({ steps: [logging('a')] });
  const statusWithin = async (age) => (await flow(repo, 'status', '--max-age', age)).status;
  expect(await statusWithin('1h')).toBe(1);
  await repo.run();
  expect(await Promise.all(['1h', '0.001s', 'soon'].map(statusWithin))).toEqual([0, 1, 2]);
});

test('a wrong flow fails its check, and none of it runs', async () => {
  const repo = repoWithFlow({ steps: [logging('a'), { id: 'b', run: 'true' }] });
  const { status, stdout } = await flow(repo, 'check');
  expect(status).toBe(2);
  expect(stdout).toContain('error[flow-no-post-condition]: flow.yaml:6 step "b" has no done_when');
  expect((await flow(repo, 'run')).status).toBe(2);
  expect(repo.lines('log')).toEqual([]);
});
