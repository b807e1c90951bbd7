import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { Scheduler } from '../simulation/scheduler.js';
import { processesWith } from '../support/processes.js';

export const eventually = (look) => expect.poll(look, { timeout: 60_000 });

/** Starts a Node program in the repository, in a process group of its own. */
export function start({ root, env }, args) {
  const child = spawn(process.execPath, args, { cwd: root, env, detached: true });
  onTestFinished(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
  return { child, ended: once(child, 'close').then(([status, signal]) => ({ status, signal, ...output })) };
}

/**
 * Starts a program again and again until `kills` starts were cut short, each at a random moment within `withinMs`.
 * After each start nothing that names `marker` may be left, and `inspect` gets how it ended.
 */
export async function killRepeatedly({ seed, kills, withinMs, marker, launch, inspect }) {
  const dice = new Scheduler(seed);
  for (let killed = 0; killed < kills;) {
    const { child, ended } = launch();
    // The process alone, as the kernel does when memory runs out, or its whole group, as a supervisor does.
    const target = dice.pick([child.pid, -child.pid]);
    const timer = setTimeout(() => process.kill(target, 'SIGKILL'), dice.below(withinMs));
    child.once('exit', () => clearTimeout(timer));
    const ending = await ended;
    if (ending.signal) killed++;
    await eventually(() => processesWith(marker)).toEqual([]);
    await inspect(ending);
  }
}

export async function timed(work) {
  const startedMs = performance.now();
  const result = await work();
  return { result, durationMs: performance.now() - startedMs };
}
