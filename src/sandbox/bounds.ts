import { totalmem } from 'node:os';
import { baseError } from '../base/errors.ts';
import type { Excess, RunningProcess } from '../base/process.ts';
import { exactBytes, findSandboxRoot, processesIn, roughUse } from './census.ts';
import type { Bounds, Sandbox } from './confinement.ts';
import { watchRoom } from './room.ts';

const LOOK_EVERY_MS = 250;
const MAKE_ROOM =
  'make room on the disk of the git directory, or look for something that writes without end; then run `ratchet resume` or the same command again';

export function machineBounds(): Bounds {
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity) * 0.75;
  return { processes: 4096, threads: 20_000, memoryBytes };
}

/**
 * Shell commands by which the kernel holds the line between two looks: it refuses a user other than root further
 * threads, and takes confined processes first when memory runs out. Dash calls the limit `-p`.
 */
export function kernelBackstop({ threads }: Bounds): string {
  const most = Math.ceil(threads * 1.25);
  return `{ ulimit -u ${most} || ulimit -p ${most}; echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null`;
}

/**
 * Kills a sandbox that outgrows its bounds. Control groups would need root, and the kernel's limits on memory are per
 * process and count what runtimes merely reserve. So Ratchet looks for itself, and a short command is never looked at.
 *
 * Anything may have filled the disk of `folder`. That is no fault to grade or to cache, so `exited` then rejects.
 */
export function keptWithin({ kind, bounds }: Sandbox, folder: string, running: RunningProcess): RunningProcess {
  if (kind === 'none') return running;
  const isDiskFilling = watchRoom(folder);
  let root: string | undefined;
  let excess: Excess | undefined;
  let lacksRoom = false;
  const timer = setTimeout(() => {
    if (bounds && running.pid !== undefined) root ??= findSandboxRoot(running.pid);
    excess = bounds && root !== undefined ? excessIn(root, bounds) : undefined;
    lacksRoom = isDiskFilling();
    if (excess || lacksRoom) running.kill();
    else timer.refresh();
  }, LOOK_EVERY_MS);
  const exited = running.exited.finally(() => {
    clearTimeout(timer);
    if (lacksRoom)
      throw baseError('disk-full', 'a command was stopped, since the disk was about to fill up', MAKE_ROOM);
  });
  return { ...running, exited, excess: () => excess };
}

function excessIn(root: string, bounds: Bounds): Excess | undefined {
  const ids = processesIn(root);
  if (ids.length > bounds.processes) return 'processes';
  const { threads, bytes } = roughUse(root, ids);
  if (threads > bounds.threads) return 'processes';
  return bytes > bounds.memoryBytes && exactBytes(root, ids) > bounds.memoryBytes ? 'memory' : undefined;
}
