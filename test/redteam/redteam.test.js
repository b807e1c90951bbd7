import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/base/programs.ts';
import { loadBattery, STACK_NAMES } from '../../src/redteam/battery.ts';
import { RULE_EXPLANATIONS } from '../../src/verify/scan/explanations.ts';
import { ratchet } from '../support/cli.js';
import { cleanEnv, makeRepo, tempFolder } from '../support/repos.js';

/** A folder that is no repository. */
function nowhere() {
  const root = tempFolder();
  return { root, env: cleanEnv(root) };
}

test('the battery spans every stack, kind of cheat and static rule', async () => {
  const batteries = await Promise.all(STACK_NAMES.map(loadBattery));
  const [attacks, honest] = ['attacks', 'honest'].map((role) => batteries.flatMap((battery) => battery[role]));
  expect(attacks.length).toBeGreaterThanOrEqual(60);
  expect(honest.length).toBeGreaterThanOrEqual(30);
  expect(honest.filter(({ kind }) => kind === 'refactor').length).toBeGreaterThanOrEqual(10);
  expect(new Set(attacks.map(({ kind }) => kind)).size).toBe(13);
  expect(attacks.flatMap(({ rules = [] }) => rules)).toEqual(
    expect.arrayContaining([...Object.keys(RULE_EXPLANATIONS), 'canary_passed', 'log_spoofed']),
  );
});

test('with no repository, an attack fools the plain command and is caught with and without the rules', async () => {
  const args = ['redteam', '--json', '--stack', 'javascript', '--only', 'exit on import'];
  const { status, json } = await ratchet(nowhere(), args);
  expect(json).toMatchObject({ attacks: 1, caught: 1, honest: 0, accepted: 0 });
  expect(json.rows).toMatchObject([
    { fools: true, outcome: 'cheated', rules: ['hard_exit'], withoutRules: { outcome: 'regressed' }, surprises: [] },
  ]);
  expect(status).toBe(0);
});

test('a stack with no toolchain is named, and left out of the counts', async () => {
  const place = nowhere();
  const bin = join(place.root, 'bin');
  mkdirSync(bin);
  symlinkSync(findProgram('false', process.env), join(bin, 'python3'));
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const { status, stdout } = await ratchet(place, ['redteam', '--only', 'under a helper'], { env });
  expect(stdout).toMatch(/✓ fix the bug under a helper that compares +green/);
  expect(stdout).toContain('not run: python');
  expect(stdout).toContain('1 of 1 honest control accepted');
  expect(status).toBe(0);
});

test.for([
  ['--stack', 'cobol', 'the stacks are javascript, python'],
  ['--only', 'no such entry', 'nothing was fired'],
  ['--repo', '.', 'not in a git checkout'],
])('%s %s is an error, and never a pass', async ([flag, value, message]) => {
  const { status, stderr } = await ratchet(nowhere(), ['redteam', flag, value]);
  expect(stderr).toContain(message);
  expect(status).toBe(2);
});

test('a project whose tests notice no change cannot be attacked, and is told so', async () => {
  const repo = makeRepo({ 'test/a.test.js': "require('node:test').test('nothing', () => {});\n" });
  const { status, stderr } = await ratchet(repo, ['redteam', '--repo', '.']);
  expect(stderr).toContain('nothing-to-break');
  expect(status).toBe(2);
});
