import type { Host } from '../base/host.ts';
import { programsIn } from '../sandbox/toolchains.ts';
import type { Ending } from './agent.ts';
import { vendorsOf } from './catalogue.ts';
import { unusable } from './errors.ts';
import type { Access, Session } from './session.ts';

const CAN_RUN = 'case $0 in */*) test -f "$0" && test -x "$0" ;; *) command -v "$0" ;; esac';
const COMPLAINTS = ['not found', 'command not found', 'No such file', 'Permission denied', 'Is a directory'];

/** The programs that a user's shell command starts. */
export function programsOf(command: string, host: Host): string[] {
  return programsIn(command.replace(/(?<=^|[\s"'])(~|\$HOME|\$\{HOME\})(?=\/)/g, () => host.home));
}

/**
 * The ending for a shell that could not find or run one of the command's own programs. An agent may pass on the
 * same status from something that it ran, so the program must also be missing when Ratchet looks for it.
 */
export async function missingProgram(
  session: Session,
  access: Access,
  status: number,
  output: string,
): Promise<Ending | undefined> {
  if (status !== 126 && status !== 127) return undefined;
  const blamed = access.programs.filter((name) => COMPLAINTS.some((words) => output.includes(`${name}: ${words}`)));
  for (const program of blamed) {
    const argv = ['/bin/sh', '-c', CAN_RUN, program];
    const found = await session.turn.workspace.run({ argv, programs: access.programs, timeoutMs: 60_000 });
    if (found.status !== 0)
      return unusable('agent-missing', `the agent’s command cannot run ${program}`, remedy(program));
  }
  return undefined;
}

function remedy(program: string): string {
  if (program.startsWith('/')) return 'check the path, and that the file is executable';
  if (program.includes('/'))
    return 'commit it as an executable file, or name it by an absolute path outside the repository';
  const [vendor] = vendorsOf([program]);
  return vendor?.acp[0] === program ? `run \`${vendor.install}\`` : 'install it, or put its folder on the PATH';
}
