import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { momentOf, systemClock } from '../../src/base/clock.ts';
import { capture } from '../../src/base/output.ts';
import { startLeashed } from '../../src/runtime/leash.ts';
import { processesWith, uniqueSleep } from '../support/processes.js';
import { tempFolder } from '../support/repos.js';

/** Runs a command under a lease whose deadline the test moves. */
function leashed(command, leftMs, onOutput) {
  let tell;
  const setLeft = (ms) => {
    const { wallMs, elapsedMs } = momentOf(systemClock);
    tell({ wallMs: wallMs + ms, elapsedMs: elapsedMs + ms });
  };
  const watchDeadline = (watcher) => {
    tell = watcher;
    setLeft(leftMs);
    return () => undefined;
  };
  const cwd = tempFolder();
  const running = startLeashed(
    { watchDeadline },
    { argv: ['sh', '-c', command], cwd, env: { PATH: process.env.PATH } },
  );
  return { cwd, running, result: capture(running, { timeoutMs: 60_000, onOutput: () => onOutput?.(setLeft) }) };
}

test('a command keeps its status and all of its output, however slowly that is read', async () => {
  const dawdle = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  const { status, stdout, stderr } = await leashed('seq 200000; echo bad >&2; exit 3', 60_000, dawdle).result;
  expect({ status, stderr, last: stdout.slice(-7) }).toEqual({ status: 3, stderr: 'bad\n', last: '200000\n' });
});

test('a command whose lease has run out never starts', async () => {
  const { cwd, result } = leashed('touch started', -1);
  expect((await result).status).toBe(137);
  expect(existsSync(join(cwd, 'started'))).toBe(false);
});

test('when the lease runs out, even processes that left the group end', async () => {
  const seconds = uniqueSleep();
  const command = `setsid sh -c 'echo up; sleep ${seconds}' & timeout 900 sleep ${seconds}`;
  expect((await leashed(command, 60_000, (setLeft) => setLeft(0)).result).status).toBe(137);
  await expect.poll(() => processesWith(seconds), { timeout: 10_000 }).toEqual([]);
});

test('what a command leaves running ends with it', async () => {
  const seconds = uniqueSleep();
  const command = `mkfifo up; setsid sh -c 'echo >up; sleep ${seconds}' >/dev/null 2>&1 & cat up`;
  expect((await leashed(command, 60_000).result).status).toBe(0);
  await expect.poll(() => processesWith(seconds), { timeout: 10_000 }).toEqual([]);
});

test('output that nobody reads does not keep a command alive past its lease', async () => {
  const marker = uniqueSleep();
  const stall = (setLeft) => {
    if (running.stdout.isPaused()) return;
    running.stdout.pause();
    setLeft(500);
  };
  const { running, result } = leashed(`yes ${marker}`, 60_000, stall);
  await expect.poll(() => running.stdout.isPaused(), { timeout: 10_000 }).toBe(true);
  await expect.poll(() => processesWith(marker), { timeout: 10_000 }).toEqual([]);
  running.stdout.destroy();
  expect((await result).status).toBe(137);
});
