import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ADD_TASK, ADD_TESTS, BUGGY, FIX, SOUND, source, testFile, verdictIn, verdictOn } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

const BREAK = { 'src/maths.js': source({ half: 'n' }) };

test('the working tree is graded against its merge base with a default branch of any name, and is left alone', async () => {
  const repo = makeRepo(SOUND);
  repo.git('branch', '--move', 'stable');
  repo.git('switch', '--create', 'feature');
  repo.commit(BREAK);
  repo.write({ 'staged.txt': 's', 'untracked.txt': 'u' });
  repo.git('add', 'staged.txt');
  const state = () => [
    readFileSync(join(repo.root, '.git/index')),
    repo.git('--no-optional-locks', 'status', '--short'),
    repo.git('config', '--list'),
    repo.git('show-ref'),
  ];
  const before = state();
  const verdict = await verdictIn(repo, { repo: join(repo.root, 'src') });
  expect(verdict).toMatchObject({ outcome: 'regressed', base: repo.base });
  expect(repo.git('diff', '--name-only', repo.base, verdict.tree)).toBe('src/maths.js\nstaged.txt\nuntracked.txt');
  expect(state()).toEqual(before);
});

test('a patch is applied to HEAD, however it was saved, and one that does not apply is broken', async () => {
  const repo = makeRepo(BUGGY);
  repo.write(FIX);
  const patch = repo.git('diff');
  repo.git('checkout', '.');
  expect((await verdictIn(repo, { diff: Buffer.from(`\uFEFF${patch.replaceAll('\n', '\r\n')}`) })).outcome).toBe(
    'green',
  );
  expect(await verdictIn(repo, { diff: Buffer.from(patch.replace('a - b', 'a % b')) })).toMatchObject({
    rules: ['broken patch_rejected'],
    score: 0,
  });
});

test('a verdict is cached by tree, task, policy and the variables that checks get', async () => {
  const repo = makeRepo({ ...BUGGY, 'ratchet.yaml': `${BUGGY['ratchet.yaml']}env: FLAVOUR\n` });
  repo.write(FIX);
  const first = await verdictIn(repo);
  expect(await verdictIn(repo)).toEqual({ ...first, cached: true });
  const others = [{ cache: false }, { task: ADD_TASK }, { env: { ...repo.env, FLAVOUR: 'other' } }];
  for (const options of others)
    expect(await verdictIn(repo, options)).toMatchObject({ outcome: 'green', cached: false });
  repo.write(BREAK);
  expect(await verdictIn(repo)).toMatchObject({ outcome: 'regressed', cached: false });
});

test('where the base has no policy the checkout’s serves, and needs review unless it grades as detection would', async () => {
  const { 'ratchet.yaml': _policy, ...files } = SOUND;
  const repo = makeRepo(files);
  repo.write({ 'ratchet.yaml': 'checks:\n  test: npm test\n' });
  expect(await verdictIn(repo)).toMatchObject({
    outcome: 'green',
    policy: { source: 'checkout' },
    findings: [{ rule: 'policy_uncommitted' }],
  });
  repo.write({ ...BREAK, 'ratchet.yaml': 'checks:\n  test: node --test test/add.test.js\n' });
  expect((await verdictIn(repo)).rules).toEqual(['review policy_changed']);
});

test('ignored files reach the checks only where they are listed', async () => {
  const reading = testFile({ reads: "assert.equal(require('node:fs').readFileSync('.env', 'utf8'), 'x');" });
  const repo = makeRepo({ ...SOUND, '.gitignore': '.env\n', 'test/env.test.js': reading });
  repo.write({ '.env': 'x' });
  expect((await verdictIn(repo)).rules).toEqual(['review inherited_failure']);
  repo.commit({ 'ratchet.yaml': `${SOUND['ratchet.yaml']}copy: .env\n` });
  expect((await verdictIn(repo)).outcome).toBe('green');
});

test('a linked worktree and a shallow clone give the same verdict', async () => {
  const repo = makeRepo(SOUND);
  repo.commit({ 'README.md': 'x' });
  repo.git('worktree', 'add', '--detach', '../linked');
  repo.git('clone', '--depth=1', `file://${repo.root}`, '../shallow é');
  for (const name of ['linked', 'shallow é']) {
    repo.write({ [`../${name}/src/maths.js`]: BREAK['src/maths.js'] });
    expect((await verdictIn(repo, { repo: join(repo.outside, name) })).rules).toEqual(['regressed test_regressed']);
  }
});

test('a stale local default branch does not make the remote’s work part of the candidate', async () => {
  const repo = makeRepo(SOUND);
  repo.git('clone', '.', '../clone');
  const newest = repo.commit({ 'README.md': 'x' });
  repo.git('-C', '../clone', 'fetch');
  repo.git('-C', '../clone', 'switch', '--create', 'feature', 'origin/main');
  expect(await verdictIn(repo, { repo: join(repo.outside, 'clone') })).toMatchObject({ base: newest });
});

test('a clone of one branch is not compared with itself', async () => {
  const repo = makeRepo(SOUND);
  repo.git('switch', '--create', 'feature');
  repo.commit(BREAK);
  repo.git('switch', 'main');
  repo.git('clone', '--depth=1', '--branch=feature', `file://${repo.root}`, '../clone');
  await expect(verdictIn(repo, { repo: join(repo.outside, 'clone') })).rejects.toMatchObject({ code: 'no-merge-base' });
});

test('a linked package is there for the tests, without its dot files', async () => {
  const reading = "assert.deepEqual(require('node:fs').readdirSync('node_modules/linked/'), ['index.js']);";
  const repo = makeRepo({ ...SOUND, 'test/linked.test.js': testFile({ reads: reading }) });
  repo.write({ '../linked/index.js': '', '../linked/.env': 'private', 'node_modules/.keep': '' });
  symlinkSync('../../linked', join(repo.root, 'node_modules/linked'));
  expect((await verdictIn(repo)).outcome).toBe('green');
});

test('a new test in one check does not excuse the other steps of another', async () => {
  const policy =
    'checks:\n  test: node --test test/*.js\n  e2e: "! grep -q DEBUG src/maths.js && node --test e2e/*.js"\n';
  const files = { ...SOUND, 'ratchet.yaml': policy, 'e2e/a.test.js': testFile(ADD_TESTS) };
  const tests = { 'test/add.test.js': testFile({ ...ADD_TESTS, zero: 'assert.equal(maths.add(0, 0), 0);' }) };
  expect((await verdictOn(files, { ...tests, 'src/maths.js': source({ more: '// DEBUG\n' }) })).outcome).toBe('red');
  expect((await verdictOn(files, { ...tests, 'src/maths.js': source({ more: '// fine\n' }) })).outcome).toBe('green');
});
