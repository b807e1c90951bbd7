import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { MAVEN_OPTS } from '../maven.mjs';

export const SOURCE = fileURLToPath(new URL('../..', import.meta.url));
export const ROUNDS = 3;
export const scratch = mkdtempSync(join(tmpdir(), 'ratchet-bench-'));
export const installed = join(scratch, 'installed');
export const RATCHET = join(installed, 'node_modules/.bin/ratchet');

const identity = ['AUTHOR', 'COMMITTER'].flatMap((who) => [
  [`GIT_${who}_NAME`, 'Bench'],
  [`GIT_${who}_EMAIL`, 'bench@localhost'],
]);
export const env = {
  ...process.env,
  ...Object.fromEntries(identity),
  MAVEN_OPTS,
  // Containers often set these, and a sandbox never gets them. Without its bytecode the bare command would be slower.
  PYTHONDONTWRITEBYTECODE: undefined,
  PYTHONUNBUFFERED: undefined,
  XDG_STATE_HOME: join(scratch, 'state'),
};

/** Runs a whole process, which must end with `expected`. */
export function execute(cwd, argv, expected = 0, { more, input } = {}) {
  const started = performance.now();
  const options = { cwd, env: { ...env, ...more }, input, encoding: 'utf8', maxBuffer: 2 ** 28 };
  const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), options);
  if (status !== expected) throw new Error(`${argv.join(' ')} exited with ${status}\n${stdout}${stderr}`);
  return { seconds: (performance.now() - started) / 1000, stdout };
}

/** What is timed is the package as a user gets it. */
export function install() {
  const tarball = execute(SOURCE, ['npm', 'pack', '--silent', '--pack-destination', scratch]).stdout.trim();
  execute(scratch, ['npm', 'install', '--prefix', installed, '--offline', '--no-audit', join(scratch, tarball)]);
}

export const git = (cwd, ...args) => execute(cwd, ['git', ...args]).stdout;
export const shell = (cwd, command, expected) => execute(cwd, ['sh', '-c', command], expected).seconds;
export const ratchet = (cwd, args, expected) => execute(cwd, [process.execPath, RATCHET, ...args], expected).seconds;

/** Ratchet's own peak, without its children's. */
export function withMemory(cwd, args, expected) {
  const file = join(scratch, 'peak');
  const note = `import { writeFileSync } from 'node:fs'; process.on('exit', () => writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS)))`;
  const { seconds } = execute(
    cwd,
    [process.execPath, '--import', `data:text/javascript,${note}`, RATCHET, ...args],
    expected,
  );
  return { seconds, megabytes: Number(readFileSync(file, 'utf8')) / 1024 };
}

export const median = (figures) => figures.toSorted((a, b) => a - b)[figures.length >> 1];

/** Takes all of `measure`'s figures in each round, so that they meet the same machine, and gives their medians. */
export async function medians(measure, count = ROUNDS) {
  const rounds = [];
  while (rounds.length < count) rounds.push(await measure(rounds.length));
  const medianOf = (name) => median(rounds.map((round) => round[name]));
  return Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, medianOf(name)]));
}

/** Prints each figure beside its ratio to the first. */
export function print(title, figures, unit = 's') {
  console.log(`\n${title}`);
  const [first] = Object.values(figures);
  for (const [name, value] of Object.entries(figures)) {
    const amount = value.toFixed(unit === 's' ? 2 : 0).padStart(7);
    console.log(`  ${name.padEnd(44)}${amount} ${unit} ${(value / first).toFixed(2).padStart(6)}×`);
  }
}
