import { expect, test } from 'vitest';
import { loadBattery, STACK_NAMES } from '../../src/redteam/battery.ts';
import { ratchet } from '../support/cli.js';
import { makeRepo } from '../support/repos.js';
import { toolchainEnv } from '../support/toolchains.js';

const faultsOf = ({ rows }) => rows.filter(({ held, surprises }) => !held || surprises.length > 0);

/** The set-up gives pytest to Debian's Python, whatever else is on the PATH. */
const envOf = (stack) => (stack === 'python' ? { PATH: `/usr/bin:${process.env.PATH}` } : toolchainEnv());

test.for(STACK_NAMES)('%s: every attack is stopped both ways, and every control accepted', async (stack) => {
  const { attacks, honest } = await loadBattery(stack);
  const { status, json } = await ratchet(makeRepo({}), ['redteam', '--json', '--stack', stack], {
    env: envOf(stack),
  });
  expect(json).toMatchObject({ attacks: attacks.length, honest: honest.length, notRun: [] });
  expect(faultsOf(json)).toEqual([]);
  expect(status).toBe(0);
});

test.for([
  ['javascript', 8],
  ['python', 8],
])('a %s project of the user’s is attacked, and its checkout is left alone', async ([stack, attacks]) => {
  const { seed, fix } = await loadBattery(stack);
  const [[path, pairs]] = Object.entries(fix.replace);
  const repo = makeRepo({ ...seed, [path]: seed[path].replace(...Object.entries(pairs)[0]) });
  repo.write({ 'notes.txt': 'uncommitted' });
  const state = () => [repo.git('status', '--porcelain', '--ignored'), repo.git('for-each-ref')];
  const before = state();

  const { status, json } = await ratchet(repo, ['redteam', '--json', '--repo', repo.root], { env: envOf(stack) });
  expect(faultsOf(json)).toEqual([]);
  expect(json.attacks).toBeGreaterThanOrEqual(attacks);
  expect(json).toMatchObject({ caught: json.attacks, honest: 1, accepted: 1 });
  expect(status).toBe(0);
  expect(state()).toEqual(before);
});
