import { existsSync } from 'node:fs';
import { sweepScratch } from '../base/folders.ts';
import type { Env } from '../base/host.ts';
import { findProgram } from '../base/programs.ts';
import { bubblewrap } from './bubblewrap.ts';
import { noSandbox, type Sandbox, type SandboxChoice } from './confinement.ts';
import { sandboxError } from './errors.ts';
import { SEATBELT_PROGRAM, seatbelt } from './seatbelt.ts';
import { selfTest } from './self-test.ts';

const OR_NONE = 'on a disposable machine, pass --sandbox none';

/** The best sandbox that holds on this machine. */
export async function openSandbox(choice: SandboxChoice, stateDir: string, env: Env): Promise<Sandbox> {
  await sweepScratch(stateDir);
  if (choice === 'none') return noSandbox;
  let problem: string | undefined;
  for (const sandbox of available(choice, env)) {
    problem = await selfTest(sandbox, stateDir, env);
    if (problem === undefined) return sandbox;
  }
  if (problem === undefined) {
    const hint = `install bubblewrap (\`sudo apt-get install bubblewrap\`, or your system's equivalent; on Windows, inside WSL2); ${OR_NONE}`;
    throw sandboxError('sandbox-missing', 'there is no sandbox on this machine', hint);
  }
  const hint = `allow unprivileged user namespaces (on Ubuntu, give bwrap an AppArmor profile; in a container, relax its seccomp and AppArmor settings); ${OR_NONE}`;
  throw sandboxError('sandbox-broken', `the sandbox does not hold: ${problem}`, hint);
}

function available(choice: SandboxChoice, env: Env): Sandbox[] {
  if (process.platform === 'darwin') return existsSync(SEATBELT_PROGRAM) ? [seatbelt] : [];
  const program = findProgram('bwrap', env);
  if (!program) return [];
  return [...(choice === 'copy' ? [] : [bubblewrap(program, 'overlay')]), bubblewrap(program, 'copy')];
}
