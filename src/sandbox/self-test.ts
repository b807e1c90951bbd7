import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import { withScratch } from '../base/folders.ts';
import type { Env } from '../base/host.ts';
import { capture } from '../base/output.ts';
import { startProcess } from '../base/process.ts';
import { searchPath } from '../base/programs.ts';
import { firstLine } from '../base/text.ts';
import type { Mount, Sandbox } from './confinement.ts';

const ESCAPES = `exec 2>/dev/null
echo changed > file && rm -r folder && mkdir folder || echo "it cannot write to the workspace"
[ -r "$1/secret" ] && read -r _ < "$1/secret" && echo "it can read a file outside"
: > "$1/escaped"
[ -n "$2" ] && (exec 3<>"/dev/tcp/127.0.0.1/$2") && echo "it can reach a port of the host"
echo held`;

/** Tries to get out of the sandbox, on the file system that workspaces will use. Says what is wrong, if anything. */
export async function selfTest(sandbox: Sandbox, stateDir: string, env: Env): Promise<string | undefined> {
  const listener = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const port = sandbox.hasNamespaces ? String((listener.address() as AddressInfo).port) : '';
  try {
    return await withScratch(stateDir, async (scratch) => {
      const [at, upper, work] = [join(scratch, 'workspace'), join(scratch, 'upper'), join(scratch, 'work')];
      await Promise.all([join(at, 'folder'), upper, work].map((folder) => mkdir(folder, { recursive: true })));
      const files = [join(at, 'file'), join(at, 'folder/file'), join(scratch, 'secret')];
      await Promise.all(files.map((file) => writeFile(file, 'text\n')));
      const mount: Mount =
        sandbox.forks === 'overlay'
          ? { kind: 'overlay', layers: [at], upper, work, at }
          : { kind: 'write', source: at, at };
      const inside = ['bash', '-c', ESCAPES, 'self-test', scratch, port];
      const argv = sandbox.confine({ argv: inside, cwd: at, mounts: [mount], hostNetwork: false });
      // Only system folders are mounted here, and the user's PATH need not name them.
      const PATH = [...searchPath(env), '/usr/bin', '/bin'].join(':');
      const result = await capture(startProcess({ argv, cwd: at, env: { PATH } }), { timeoutMs: 30_000 });
      if (existsSync(join(scratch, 'escaped'))) return 'it can write a file outside';
      return result.stdout === 'held\n' ? undefined : firstLine(result.tail) || `it exited with ${result.status}`;
    });
  } finally {
    listener.close();
  }
}
