import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Runs a command with its output on stderr, and throws where it fails. */
export function run(program, args, options = {}) {
  const { status } = spawnSync(program, args, { stdio: ['inherit', 2, 2], ...options });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed`);
}

export function succeeds(program, args) {
  return spawnSync(program, args, { stdio: 'ignore' }).status === 0;
}

export function hasProgram(name) {
  return succeeds('sh', ['-c', 'command -v "$0"', name]);
}

/** Installs those of these Debian packages that are missing. */
export function aptInstall(packages) {
  const missing = packages.filter((name) => !succeeds('sh', ['-c', 'dpkg -s "$0" | grep -q "ok installed"', name]));
  if (missing.length === 0) return;
  const [program, ...prefix] = [...(process.getuid() === 0 ? [] : ['sudo']), 'env', 'DEBIAN_FRONTEND=noninteractive'];
  run(program, [...prefix, 'apt-get', 'update', '-qq']);
  run(program, [...prefix, 'apt-get', 'install', '-y', '-qq', '--no-install-recommends', ...missing]);
}

/** Installs a conda-forge package under `.tools/`, where `.tools/NAME/bin/NAME` then is. */
export function condaInstall(name) {
  const prefix = resolve('.tools', name);
  if (existsSync(join(prefix, 'bin', name))) return;
  if (!hasProgram('micromamba')) throw new Error(`The full tests need micromamba, to install ${name} from conda-forge`);
  run('micromamba', [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    name,
  ]);
}
