import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute, medians, print, ratchet, scratch, shell } from './measure.mjs';
import { LANGUAGES, commit, generate } from './projects.mjs';

const WRONG = 'echo "// $(date +%N)" >> src/m0.js';
const MORE = 5;

/** What more attempts add to a run, which leaves out all that is done once. */
const perAttempt = (take) => (take(1 + MORE) - take(1)) / MORE;

function failing(root, ...flags) {
  const take = (attempts) =>
    ratchet(root, ['run', ...flags, '--parallel=1', `--max-attempts=${attempts}`, '--agent-cmd', WRONG], 1);
  take(1);
  return () => perAttempt(take);
}

export async function runs() {
  const root = generate({ tests: 60 });
  const agent = `if [ $RATCHET_ATTEMPT = 8 ]; then sed -i 's/+ 2/+ 1/' src/m0.js; fi; ${WRONG}`;
  const plainLoop = `for RATCHET_ATTEMPT in 1 2 3 4 5 6 7 8; do
    git worktree add -q --detach ../attempt && (cd ../attempt; ${agent}; ${LANGUAGES.javascript.command} > /dev/null)
    git worktree remove --force ../attempt; done`;
  const figures = await medians((round) => {
    commit(root, [['round.md', `${round}\n`]]);
    const run = () => ratchet(root, ['run', '--max-attempts=8', '--agent-cmd', agent], 0);
    return {
      'A worktree and the whole suite for each': shell(root, plainLoop),
      'ratchet run, nothing cached': run(),
      'ratchet run, baseline known': run(),
    };
  });
  print('Eight attempts, the last one right', figures);
}

export async function size() {
  const [small, large] = [50, 50_000].map((files) => failing(generate({ files, tests: 2 })));
  print(
    'A failed attempt, all told',
    await medians(() => ({ 'Among 50 files': small(), 'Among 50,000 files': large() })),
  );
}

/** With a test command that costs nothing, an attempt's time is Ratchet's own. */
export async function overhead() {
  const root = generate({ files: 5000, tests: 1 });
  commit(root, [
    ['ratchet.yaml', `checks:\n  test: { run: "printf '1..1\\\\nnot ok 1 next\\\\n'; exit 1", runner: tap }\n`],
  ]);
  const folder = execute(scratch, ['mktemp', '-d', join(scratch, 'other-XXXX')]).stdout.trim();
  execute(folder, ['npm', 'install', '--prefix=.', '--ignore-scripts', '@ai-hero/sandcastle@0.13.0']);
  writeFileSync(
    join(folder, 'loop.mjs'),
    `import { run } from '@ai-hero/sandcastle';
    import { bwrap } from '@ai-hero/sandcastle/sandboxes/bwrap';
    const command = ${JSON.stringify(`${WRONG}; git -c user.name=Bench -c user.email=bench@localhost commit -qam Attempt`)};
    const agent = { name: 'plain', env: {}, captureSessions: false, buildPrintCommand: () => ({ command }), parseStreamLine: () => [] };
    const { commits } = await run({ agent, sandbox: bwrap(), prompt: 'Fix it', maxIterations: Number(process.argv[2]), branchStrategy: { type: 'branch', branch: 'try-' + Date.now() } });
    if (commits.length !== Number(process.argv[2])) throw new Error('The agent did not run');`,
  );
  const other = (attempts) =>
    execute(root, [process.execPath, join(folder, 'loop.mjs'), `${attempts}`], 0, { more: { HOME: folder } }).seconds;
  const own = failing(root);
  print(
    'The loop’s own time per attempt, among 5,000 files',
    await medians(() => ({ 'sandcastle with bwrap': perAttempt(other), Ratchet: own() })),
  );
}
