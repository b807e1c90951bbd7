import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { hasErrorCode } from '../base/errors.ts';

/** A process can fork between the look and the kill, so looking goes on until nothing is left. */
const MAX_SWEEPS = 50;

/** Ends the processes that inherited the variable `mark`, which finds those that left their group, as under `timeout`. */
export function endMarkedProcesses(mark: string): void {
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    const marked = environments().filter(({ text }) => text.includes(`${mark}=`));
    if (marked.length === 0) return;
    for (const { pid } of marked) unlessOutOfReach(() => process.kill(pid, 'SIGKILL'));
  }
}

function environments(): { pid: number; text: string }[] {
  if (process.platform !== 'linux') {
    const listing = execFileSync('/bin/ps', ['-xEww', '-o', 'pid=,command='], {
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    return listing.split('\n').map((text) => ({ pid: Number.parseInt(text, 10), text }));
  }
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  return pids.map((pid) => ({
    pid,
    text: unlessOutOfReach(() => readFileSync(`/proc/${pid}/environ`, 'latin1')) ?? '',
  }));
}

/** The process may have ended, or be another user's. */
function unlessOutOfReach<T>(reach: () => T): T | undefined {
  try {
    return reach();
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return undefined;
    throw error;
  }
}
