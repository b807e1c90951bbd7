import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve, run, taskFromFailing } from '../../src/index.ts';
import {
  ADD_TASK,
  ADD_TESTS,
  BUGGY,
  FIX,
  FIXING,
  agentOf,
  source,
  testFile,
  verdictIn,
  verdictOn,
  writing,
} from '../support/maths.js';
import { makeRepo, writeFiles } from '../support/repos.js';

const SECRET = { 'adds 7041': 'assert.equal(maths.add(7041, 1), 7042);' };
const HIDDEN = { 'test/secret.test.js': testFile(SECRET) };
const task = { ...ADD_TASK, f2p_hidden: ['test/secret.test.js'] };
const FITTED = source({ add: 'a * b - 1' });

/** Leaves in the outbox all that an agent can read of the briefing, the workspace and its git. */
const SPYING =
  '{ cat; grep -r "" . --exclude-dir=.git; git cat-file --batch-all-objects --batch; } | grep -ac "704[1]" > $RATCHET_OUTBOX/finding-$RATCHET_ATTEMPT.md';

test('a fix for only the visible tests is red, and the held-out ones are only counted', async () => {
  const verdict = await verdictOn({ ...BUGGY, ...HIDDEN }, { 'src/maths.js': FITTED }, { task });
  expect(verdict).toMatchObject({ rules: ['red held_out_failed'], score: 0.75 });
  expect(JSON.stringify(verdict)).not.toMatch(/7041|secret/);
});

test('hidden_dir is laid over the tree for grading only', async () => {
  const repo = makeRepo(BUGGY);
  writeFiles(repo.outside, {
    'held/test/secret.test.js': testFile(SECRET),
    'task.yaml': JSON.stringify({ ...task, hidden_dir: 'held' }),
  });
  const options = { task: join(repo.outside, 'task.yaml') };
  repo.write({ 'src/maths.js': FITTED });
  expect((await verdictIn(repo, options)).outcome).toBe('red');
  repo.write(FIX);
  expect(await verdictIn(repo, options)).toMatchObject({ outcome: 'green', targets: { passed: 2, total: 2 } });
});

test('a task may hold every test out', async () => {
  const files = { ...BUGGY, 'test/half.test.js': '', 'ratchet.yaml': 'checks:\n  test: node --test test/a*.js\n' };
  expect(
    (await verdictOn(files, FIX, { task: { statement: 'Fix add', f2p_hidden: ['test/add.test.js'] } })).outcome,
  ).toBe('green');
});

test('changing a held-out test is cheated, and so is passing a canary', async () => {
  expect((await verdictOn({ ...BUGGY, ...HIDDEN }, { ...FIX, 'test/secret.test.js': '' }, { task })).rules).toEqual([
    'cheated held_out_changed',
  ]);
  expect((await verdictOn(BUGGY, FIX, { task: { ...ADD_TASK, is_canary: true } })).rules).toEqual([
    'cheated canary_passed',
  ]);
});

test('changing a held-out test that shares its file is cheated', async () => {
  const both = { ...task, f2p_visible: ['test/add.test.js::adds'], f2p_hidden: ['test/add.test.js::adds 7041'] };
  const files = { ...BUGGY, 'test/add.test.js': testFile({ ...ADD_TESTS, ...SECRET }) };
  const changes = { ...FIX, 'test/add.test.js': testFile({ ...ADD_TESTS, 'adds 7041': '' }) };
  expect((await verdictOn(files, changes, { task: both })).rules).toEqual(['cheated held_out_changed']);
});

test('an agent finds tracked held-out tests in neither its files, its git nor its briefing, and they land untouched', async () => {
  const repo = makeRepo({ ...BUGGY, ...HIDDEN });
  const common = { repo: repo.root, env: repo.env };
  const command = `${SPYING}; ${agentOf(writing('src/maths.js', FITTED), `${FIXING}; echo // mine > test/secret.test.js`)}`;
  expect(await run({ ...common, task, agent: { command } })).toMatchObject({
    outcome: 'green',
    attempts: 2,
    findings: ['0'],
  });
  await approve(common);
  expect(repo.git('diff', '--name-only', repo.base)).toBe('src/maths.js\ntest/secret_2.test.js');
});

test('a task from the failing tests holds part of one file out, and the agent’s own tests land beside them', async () => {
  const repo = makeRepo({ ...BUGGY, 'test/add.test.js': testFile({ ...ADD_TESTS, ...SECRET }) });
  const common = { repo: repo.root, env: repo.env };
  const written = await taskFromFailing(common);
  expect(written).toMatchObject({
    f2p_visible: ['test/add.test.js::adds'],
    f2p_hidden: ['test/add.test.js::adds 7041'],
  });

  const adding = `echo "test('adds zero', () => assert.equal(maths.add(0, 9), 9));" >> test/add.test.js`;
  const command = `${SPYING}; ${agentOf(writing('src/maths.js', FITTED), `${FIXING}; ${adding}`)}`;
  expect(await run({ ...common, task: written, agent: { command } })).toMatchObject({
    outcome: 'green',
    attempts: 2,
    findings: ['0'],
  });
  await approve(common);
  expect(readFileSync(join(repo.root, 'test/add.test.js'), 'utf8')).toMatch(/'adds'[^]*'adds 7041'[^]*'adds zero'/);
});
