import { expect, onTestFinished, test, vi } from 'vitest';
import { flowCheckCommand, flowRunCommand, flowSettleCommand, flowStatusCommand } from '../../src/cli/commands/flow.ts';
import { logging, repoWithFlow } from './support.js';

test('a flow that waits says how to answer, and exits 0 only once it is complete', async () => {
  const { options } = repoWithFlow({ steps: [{ id: 'ask', human: 'Send it?' }, logging('send', { needs: 'ask' })] });
  const waiting = await flowRunCommand(options);
  expect(waiting.exitCode).toBe(3);
  expect(waiting.text.split('\n')).toEqual([
    'job waits for a person',
    '  ask   waiting: Send it?',
    '  send  blocked by ask',
    'last completed: never',
    `next: ratchet flow settle ${options.file} ask yes|no`,
  ]);
  await flowSettleCommand({ ...options, step: 'ask', answer: 'yes' });
  expect((await flowRunCommand(options)).exitCode).toBe(0);
});

test('--max-age fails for a flow that never completed, and for one that completed too long ago', async () => {
  const { options } = repoWithFlow({ steps: [logging('a')] });
  const exitCode = async (maxAge) => (await flowStatusCommand({ ...options, maxAge })).exitCode;
  expect([await exitCode(undefined), await exitCode('1h')]).toEqual([0, 1]);
  await flowRunCommand(options);
  vi.setSystemTime(Date.now() + 2 * 3_600_000);
  onTestFinished(() => vi.useRealTimers());
  expect([await exitCode('3h'), await exitCode('1h')]).toEqual([0, 1]);
  await expect(exitCode('soon')).rejects.toMatchObject({ code: 'bad-duration' });
});

test('a wrong flow fails its check, and none of it runs', async () => {
  const { options, lines } = repoWithFlow({ steps: [logging('a'), { id: 'b', run: 'true' }] });
  const { exitCode, text } = await flowCheckCommand(options);
  expect(exitCode).toBe(2);
  expect(text).toContain(`error[flow-no-post-condition]: ${options.file}:6 step "b" has no done_when`);
  await expect(flowRunCommand(options)).rejects.toMatchObject({ code: 'flow-no-post-condition' });
  expect(lines('log')).toEqual([]);
});
