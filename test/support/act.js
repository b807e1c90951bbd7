import { chmodSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/base/assets.ts';
import { capture } from '../../src/base/output.ts';
import { startProcess } from '../../src/base/process.ts';
import { parseHostRule } from '../../src/sandbox/hosts.ts';
import { startProxy } from '../../src/sandbox/proxy.ts';
import { tempFolder, writeFiles } from './repos.js';

/** Runs a workflow of `repo` with act, in a network that holds nothing but the forge on `url`. */
export async function act(repo, { workflow, event, payload, url, slug, token, path }) {
  const folder = tempFolder();
  const file = (name) => join(folder, name);
  // No step may change this machine.
  writeFiles(folder, { 'bin/sudo': '#!/bin/sh\nexit 1\n' });
  chmodSync(file('bin/sudo'), 0o755);
  symlinkSync(process.execPath, file('bin/node'));
  writeFileSync(file('event.json'), JSON.stringify(payload));
  const socketPath = file('proxy');
  const closeProxy = await startProxy({ socketPath, rules: [parseHostRule(url)], env: {}, onBlocked: () => undefined });

  const isolation = ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
  const bridge = [process.execPath, packagePath('dist/hooks/bridge.cjs'), socketPath, new URL(url).port];
  const forge = [`GITHUB_SERVER_URL=${url}`, `GITHUB_API_URL=${url}/api/v1`, `GITHUB_REPOSITORY=${slug}`];
  const argv = [
    [...isolation, ...bridge, packagePath('.tools/act/bin/act'), event],
    ['--workflows', workflow, '--eventpath', file('event.json'), '--platform', 'ubuntu-latest=-self-hosted'],
    ['--no-cache-server', '--action-offline-mode', '--container-daemon-socket', '-'],
    ['--secret', `RATCHET_FORGE_TOKEN=${token}`, '--secret', 'GITHUB_TOKEN=unused'],
    [...forge, 'GITEA_ACTIONS=true'].flatMap((variable) => ['--env', variable]),
  ].flat();
  const env = {
    ...repo.env,
    HOME: folder,
    PATH: `${file('bin')}:${path}`,
    DOCKER_HOST: `unix://${file('no-docker')}`,
    ACT_DISABLE_VERSION_CHECK: '1',
  };
  const ended = capture(startProcess({ argv, cwd: repo.root, env }), { timeoutMs: 8 * 60_000 });
  const { status, stdout, stderr } = await ended.finally(closeProxy);
  return { status, log: stdout + stderr };
}
