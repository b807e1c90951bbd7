// Times whole `ratchet` processes beside the project's own test command, in one run.
//   node scripts/bench.mjs                     on generated repositories
//   node scripts/bench.mjs REPO BUG FIX TEST   on a real one: two revisions, and its test command
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const RATCHET = fileURLToPath(new URL('../dist/lib/ratchet.js', import.meta.url));
const ROUNDS = 3;
const scratch = mkdtempSync(join(tmpdir(), 'ratchet-bench-'));
const env = { ...process.env, XDG_STATE_HOME: join(scratch, 'state') };
const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@localhost', ...args], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  });

function seconds(cwd, argv, expected) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== expected) throw new Error(`${argv.join(' ')} exited with ${status}\n${stdout}${stderr}`);
  return (performance.now() - started) / 1000;
}
const ratchet = (cwd, args, expected) => seconds(cwd, [process.execPath, RATCHET, ...args], expected);
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

function generate(files, testFiles) {
  const root = mkdtempSync(join(scratch, 'repo-'));
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (let n = 0; n < files; n += 1) write(`data/${n % 200}/${n}.txt`, `${n}\n`);
  for (let n = 0; n < testFiles; n += 1) {
    write(`src/m${n}.js`, `exports.next = (n) => n + ${n === 0 ? 2 : 1};\n`);
    const body = `await new Promise((done) => setTimeout(done, 50));\n  assert.equal(require('../src/m${n}.js').next(1), 2);`;
    write(
      `test/m${n}.test.js`,
      `const assert = require('node:assert');\nconst { test } = require('node:test');\ntest('next', async () => {\n  ${body}\n});\n`,
    );
  }
  write('ratchet.yaml', 'checks: { test: node --test test/ }\n');
  git(root, 'init', '--initial-branch=bug');
  git(root, 'add', '.');
  git(root, 'commit', '--quiet', '--message=Bug');
  git(root, 'switch', '--create', 'fix');
  write('src/m0.js', 'exports.next = (n) => n + 1;\n');
  git(root, 'commit', '--all', '--message=Fix');
  return root;
}

/** Leaves the checkout at `fix`, where the bare command runs. */
function verdicts(root, bug, fix, command) {
  const task = join(scratch, 'task.json');
  git(root, 'switch', '--detach', bug);
  const failing = JSON.parse(
    execFileSync(process.execPath, [RATCHET, 'task', '--from-failing', '--json'], { cwd: root, env }),
  );
  writeFileSync(
    task,
    JSON.stringify({ statement: 'Fix it', f2p_visible: [...failing.f2p_visible, ...failing.f2p_hidden] }),
  );
  git(root, 'switch', '--detach', fix);
  const verify = (name, patch, expected, ...more) => {
    // A new file makes each round's tree one that no cache has seen.
    const file = join(scratch, 'candidate.patch');
    writeFileSync(
      file,
      `${patch}diff --git a/${name} b/${name}\nnew file mode 100644\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+x\n`,
    );
    return ratchet(root, ['verify', '--base', bug, '--diff', file, '--task', task, ...more], expected);
  };
  const patch = git(root, 'diff', bug, fix);
  const stamp = Date.now();
  const rounds = Array.from({ length: ROUNDS }, (_, round) => ({
    'The test command': seconds(root, ['sh', '-c', command], 0),
    'Green, nothing cached': verify(`cold-${stamp}-${round}.md`, patch, 0, '--no-cache'),
    'Green, baseline known': verify(`warm-${stamp}-${round}.md`, patch, 0),
    'The same tree again': verify(`warm-${stamp}-${round}.md`, patch, 0),
    'No target fixed': verify(`red-${stamp}-${round}.md`, '', 1),
  }));
  const bare = median(rounds.map((round) => round['The test command']));
  for (const name of Object.keys(rounds[0])) {
    const time = median(rounds.map((round) => round[name]));
    console.log(`${name.padEnd(34)}${time.toFixed(2).padStart(7)} s ${(time / bare).toFixed(2).padStart(6)}×`);
  }
}

/** What five more failed attempts add to a run, which leaves out all that is done once. */
function attemptSeconds(files) {
  const root = generate(files, 2);
  git(root, 'switch', 'bug');
  const run = (attempts) =>
    ratchet(
      root,
      ['run', '--max-attempts', `${attempts}`, '--agent-cmd', 'echo "// $RANDOM $(date +%N)" >> src/m0.js'],
      1,
    );
  run(1);
  return median(Array.from({ length: ROUNDS }, () => (run(6) - run(1)) / 5));
}

try {
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}, median of ${ROUNDS}`);
  const [repo, bug, fix, command] = process.argv.slice(2);
  if (repo) verdicts(repo, bug, fix, command);
  else {
    verdicts(generate(50, 60), 'bug', 'fix', 'node --test test/');
    const [small, large] = [attemptSeconds(50), attemptSeconds(50_000)];
    console.log(
      `A failed attempt: ${small.toFixed(2)} s among 50 files, ${large.toFixed(2)} s among 50,000 (${(large / small).toFixed(2)}×)`,
    );
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
