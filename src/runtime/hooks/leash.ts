// Runs one command for Ratchet, and ends all of its processes when Ratchet dies or fails to renew its lease.
// It is a process of its own because a paused Ratchet can stop nothing.
import { Socket } from 'node:net';
import { finished } from 'node:stream/promises';
import { msSince, systemClock, type Moment } from '../../base/clock.ts';
import { randomId } from '../../base/digest.ts';
import { startProcess } from '../../base/process.ts';
import type { LeashOrder, LeashStart } from '../leash.ts';
import { endMarkedProcesses } from '../marked-processes.ts';

const POLL_MS = 20;
const KILLED = 137;

let deadline: Moment | undefined;
let stopped = false;

function mayRun({ ownerPid }: LeashStart): boolean {
  // The parent changes at the moment of its death, which is before its channel is seen to close.
  const isOwned = process.connected && process.ppid === ownerPid;
  return !stopped && isOwned && deadline !== undefined && msSince(deadline, systemClock) < 0;
}

async function supervise(start: LeashStart): Promise<number> {
  if (!mayRun(start)) return KILLED;
  const mark = `RATCHET_STEP_${randomId(8)}`;
  const running = startProcess({ argv: start.argv, cwd: start.cwd, env: { ...start.env, [mark]: '1' } });
  running.stdin.end();
  // Sockets of its own never block this process while a paused Ratchet reads nothing, and can be waited for.
  const copies = [running.stdout, running.stderr].map((from, index) =>
    from.pipe(new Socket({ fd: index + 1, readable: false })).on('error', () => from.resume()),
  );
  const watch = (): void => {
    if (mayRun(start)) return;
    running.kill();
    endMarkedProcesses(mark);
  };
  setInterval(watch, POLL_MS);
  process.once('disconnect', watch);
  const status = await running.exited;
  endMarkedProcesses(mark);
  await Promise.allSettled(copies.map((copy) => finished(copy.end())));
  return status;
}

process.on('message', (order: LeashOrder) => {
  if (order === 'stop') stopped = true;
  else if ('deadline' in order) deadline = order.deadline;
  else void supervise(order).then((status) => process.exit(status));
});
