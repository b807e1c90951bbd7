import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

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

export const inTools = (name) => fileURLToPath(new URL(`../.tools/${name}`, import.meta.url));

/** Installs npm packages under `.tools/NAME`. Only those in `withScripts` may run their scripts. */
export function npmInstall(name, dependencies, withScripts = []) {
  const folder = inTools(name);
  const manifest = JSON.stringify({ private: true, dependencies });
  const done = join(folder, 'installed');
  if (existsSync(done) && readFileSync(done, 'utf8') === manifest) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), manifest);
  run('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
  if (withScripts.length > 0) run('npm', ['rebuild', '--prefix', folder, ...withScripts]);
  writeFileSync(done, manifest);
}
