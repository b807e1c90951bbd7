import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, normalize } from 'node:path';
import { hasErrorCode } from '../base/errors.ts';
import { isInside } from '../base/files.ts';
import type { Env, Host } from '../base/host.ts';
import { findProgram, searchPath } from '../base/programs.ts';
import { isSystemPath } from './bubblewrap.ts';

/** Version managers and package caches. Their credentials lie beside these folders, never in them. */
const IN_HOME = `.nvm .volta .fnm .nodenv .bun/bin .asdf .tool-versions .pyenv .rustup .sdkman .cache/node/corepack
  .local/lib .local/share/fnm .local/share/mise .local/share/pnpm .local/share/pipx .local/share/pypoetry
  .local/share/uv/python .local/share/uv/tools .cache/pypoetry/virtualenvs .config/mise/config.toml
  .yarn/berry/cache .m2/wrapper/dists .gradle/wrapper/dists`.split(/\s+/);
const ELSEWHERE = ['/nix/store', '/opt/homebrew', '/home/linuxbrew/.linuxbrew'];
const NAMED_BY =
  /^(NVM_DIR|VOLTA_HOME|FNM_DIR|PNPM_HOME|COREPACK_HOME|ASDF_\w*DIR|MISE_DATA_DIR|PYENV_ROOT|RUSTUP_HOME|GOROOT|(JAVA|MAVEN|M2|GRADLE)_HOME|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE)$/;

/** Any of these beside `bin` shows that the folder is one tool's whole installation. */
const INSTALL_MARKS = [
  'pyvenv.cfg',
  'conda-meta',
  'lib/node_modules',
  'include/node',
  'libexec',
  'release',
  'pkg/tool',
  'lib/rustlib',
  'bin/m2.conf',
  'init.d/readme.txt',
];

/** Programs that commands start without naming them. */
const IMPLIED = ['node', 'npm', 'npx', 'pnpm', 'yarn', 'bun', 'python3', 'python', 'git', 'bash', 'go', 'java', 'mvn'];

/** Where the user's Go, Rust and Java keep what they have downloaded. */
function packageHomes({ env, home }: Host): Record<'go' | 'cargo' | 'rustup' | 'maven' | 'gradle', string> {
  return {
    go: env['GOMODCACHE'] || join(env['GOPATH']?.split(delimiter)[0] || join(home, 'go'), 'pkg/mod'),
    cargo: env['CARGO_HOME'] || join(home, '.cargo'),
    rustup: env['RUSTUP_HOME'] || join(home, '.rustup'),
    maven: /-Dmaven\.repo\.local=(\/\S+)/.exec(env['MAVEN_OPTS'] ?? '')?.[1] ?? join(home, '.m2/repository'),
    gradle: join(env['GRADLE_USER_HOME'] || join(home, '.gradle'), 'caches'),
  };
}

/** Cargo's home also holds its tokens, so only these parts of it are mounted. */
const IN_CARGO_HOME = ['bin', 'registry', 'git'];

/** Points toolchains at the user's packages, which they would look for in a workspace's empty home. */
export function packageVariables(host: Host): Env {
  const { go, cargo, rustup, maven, gradle } = packageHomes(host);
  // Maven refuses an artifact that came from a mirror which its settings, being secret, no longer name.
  const mavenOptions = `-XX:TieredStopAtLevel=1 -Dmaven.repo.local=${maven} -Daether.enhancedLocalRepository.trackingFilename=_untracked`;
  return {
    ...(existsSync(go) && { GOMODCACHE: go }),
    ...(existsSync(cargo) && { CARGO_HOME: cargo }),
    ...(existsSync(rustup) && { RUSTUP_HOME: rustup }),
    ...(existsSync(maven) && { MAVEN_OPTS: mavenOptions }),
    ...(existsSync(gradle) && { GRADLE_RO_DEP_CACHE: gradle }),
  };
}

/** The toolchains of this machine that lie outside the system folders. */
export function toolchainPaths(host: Host): string[] {
  const named = Object.entries(host.env).flatMap(([name, path]) => (NAMED_BY.test(name) && path ? [path] : []));
  const { go, cargo, maven, gradle } = packageHomes(host);
  return [
    ...IN_HOME.map((path) => join(host.home, path)),
    ...IN_CARGO_HOME.map((path) => join(cargo, path)),
    go,
    maven,
    join(gradle, 'modules-2'),
    ...ELSEWHERE,
    ...named,
    ...searchPath(host.env).map((folder) => installationOf(folder, host.home) ?? folder),
    ...[process.execPath, ...IMPLIED].flatMap((program) => programPaths(program, host)),
  ];
}

/** What must be mounted for a program to run: itself and, through any link, its installation. */
export function programPaths(program: string, host: Host): string[] {
  const file = program.includes('/') ? program : findProgram(program, host.env);
  if (!file || !isAbsolute(file) || !existsSync(file)) return [];
  const real = realpathSync(file);
  const named = installationOf(dirname(file), host.home);
  // A link that is mounted on its own becomes a plain file, so its folder serves where it is on the PATH.
  return [named ?? (program.includes('/') ? file : dirname(file)), installationOf(dirname(real), host.home) ?? real];
}

function installationOf(folder: string, home: string): string | undefined {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return packages;
  const prefix = dirname(folder);
  if (basename(folder) !== 'bin' || isInside(prefix, join(home, '.local'))) return undefined;
  return INSTALL_MARKS.some((mark) => existsSync(join(prefix, mark))) || hasPython(prefix) ? prefix : undefined;
}

function hasPython(prefix: string): boolean {
  try {
    return readdirSync(join(prefix, 'lib')).some((name) => name.startsWith('python'));
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP')) return false;
    throw error;
  }
}

/**
 * The fewest mounts that cover `paths`. A folder that holds the home folder or the checkout is no toolchain, whatever
 * the PATH says, and what lies in the checkout comes with the workspace.
 */
export function coveringMounts(paths: readonly string[], home: string, checkout: string): string[] {
  const wanted = [...new Set(paths.map((path) => normalize(path).replace(/(?<=.)\/$/, '')))].filter((path) => {
    if (!isAbsolute(path) || isSystemPath(path) || !existsSync(path) || isInside(checkout, path)) return false;
    const real = realpathSync(path);
    return !path.startsWith('/etc/ssl/certs') && !isInside(real, home) && !isInside(real, checkout);
  });
  return wanted.filter((path) => !wanted.some((other) => other !== path && isInside(other, path)));
}

const QUOTED = /"([^"]*)"|'([^']*)'|\\(.)/g;
const SHELL_WORD = new RegExp(String.raw`(?:${QUOTED.source}|\S)+`, 'g');
const INTERPRETER = /^(sh|bash|zsh|node|bun|deno|tsx|python[\d.]*|ruby|perl)$/;
/** Assignments, options, durations, keywords, and wrappers that start the word after them. */
const NO_PROGRAM = /^(\w+=|-|([\d.]+[smh]?|[{!]|if|then|else|do|exec|env|nice|nohup|time|timeout)$)/;

/** The programs that a shell command starts, and the scripts that it hands to interpreters. Never its data files. */
export function programsIn(command: string, isWanted = (script: string): boolean => script.startsWith('/')): string[] {
  return command.split(/&&|[;|\n(]/).flatMap((part) => {
    const words = (part.match(SHELL_WORD) ?? []).map((word) => word.replace(QUOTED, '$1$2$3'));
    const [program, script] = words.filter((word) => !NO_PROGRAM.test(word));
    if (program === undefined) return [];
    return INTERPRETER.test(basename(program)) && script && isWanted(script) ? [program, script] : [program];
  });
}
