import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { packagePath } from '../base/assets.ts';
import type { Project } from '../project/project.ts';
import { faultText } from './text.ts';

export interface Rewinding {
  readonly pid: number;
  /** Settles when the process ends, with what went wrong if its run could not start or go on. */
  readonly fault: Promise<string | undefined>;
}

/** Starts `ratchet rewind` in a session of its own, so that its run outlives the console and the terminal. */
export async function startRewind({ repo, host }: Project, node: string, hint: string): Promise<Rewinding> {
  const args = ['rewind', node, '--json', ...(hint ? [`--hint=${hint}`] : [])];
  const child = spawn(process.execPath, [packagePath('dist/lib/ratchet.js'), ...args], {
    cwd: repo.root,
    env: host.env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  await once(child, 'spawn');
  child.unref();
  (child.stdout as Socket).unref();
  return { pid: child.pid as number, fault: text(child.stdout).then(faultIn) };
}

function faultIn(report: string): string | undefined {
  if (report === '') return 'The rewind’s process was killed.';
  const { error } = JSON.parse(report) as { error?: { message: string; hint: string } };
  return error && faultText(`The rewind stopped: ${error.message}`, error.hint);
}
