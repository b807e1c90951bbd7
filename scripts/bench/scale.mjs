import { RATCHET, execute, medians, print, ratchet, withMemory } from './measure.mjs';
import { commit, generate, plans } from './projects.mjs';
import { repeatAttempt } from './records.mjs';

const FLOOD = 'yes 0123456789012345678901234567890123456789012345678 | head -c 500000000';

function queueOf(count) {
  const root = generate({ tests: 1 });
  commit(root, plans(count));
  return { root, sync: withMemory(root, ['sync']) };
}

export async function startup() {
  const { root } = queueOf(200);
  const measure = () => ({
    'node -e 0': execute(root, [process.execPath, '-e', '0']).seconds * 1000,
    'ratchet --help': ratchet(root, ['--help']) * 1000,
    'ratchet status, 200 items': ratchet(root, ['status']) * 1000,
  });
  print('Starting', await medians(measure, 21), 'ms');
}

export function memory() {
  const root = generate({ tests: 1 });
  const run = (agent) => withMemory(root, ['run', '--max-attempts=1', '--agent-cmd', agent], 1).megabytes;
  const figures = { 'A quiet run': run('touch a'), '500 MB from the agent': run(`${FLOOD}; touch a`) };
  commit(root, [['ratchet.yaml', `checks:\n  test: ${FLOOD}; node --test test/\n`]]);
  print('Peak memory', { ...figures, '500 MB from the tests': run('touch a') }, 'MB');
}

async function runOf(attempts) {
  const root = generate({ tests: 1 });
  const { stdout } = execute(
    root,
    [process.execPath, RATCHET, 'run', '--json', '--max-attempts=1', '--agent-cmd=touch a'],
    1,
  );
  await repeatAttempt(root, JSON.parse(stdout).run, attempts);
  return root;
}

export async function growth() {
  const both = (title, small, large, names) => {
    print(title, { [names[0]]: small.seconds, [names[1]]: large.seconds });
    print('  and its memory', { [names[0]]: small.megabytes, [names[1]]: large.megabytes }, 'MB');
  };
  const [few, many] = [queueOf(200), queueOf(2000)];
  both('ratchet sync', few.sync, many.sync, ['200 items', '2,000 items']);
  both('ratchet status', withMemory(few.root, ['status']), withMemory(many.root, ['status']), [
    '200 items',
    '2,000 items',
  ]);
  both('ratchet tree', withMemory(await runOf(1000), ['tree']), withMemory(await runOf(10_000), ['tree']), [
    '1,000 attempts',
    '10,000 attempts',
  ]);
}
