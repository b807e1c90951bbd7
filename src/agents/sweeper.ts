import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** It blocks on a pipe that only Ratchet holds. A line dismisses it; the pipe's end without one means Ratchet is dead. */
const SWEEP = 'read -r _ || { chmod -R u+rwX "$@"; rm -rf "$@"; }';

/**
 * Has the folders removed if Ratchet dies, even by `kill -9`, before the returned function is called.
 * They must be folders that confined code cannot replace with a link.
 */
export async function sweepOnDeath(folders: readonly string[]): Promise<() => void> {
  const sweeper = spawn('/bin/sh', ['-c', SWEEP, 'sh', ...folders], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(sweeper, 'spawn');
  // One that someone has ended needs no dismissal.
  sweeper.stdin.on('error', () => undefined);
  return () => void sweeper.stdin.end('\n');
}
