import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Workspace } from '../../src/sandbox/workspace.ts';
import * as runners from '../runners/projects.js';
import { ADD_TASK, ADD_TESTS, BUGGY, HALF_TESTS, SOUND, source, testFile } from '../support/maths.js';
import { verdictIn, verdictOn } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';
import { toolchainEnv } from '../support/toolchains.js';

afterEach(() => vi.restoreAllMocks());

/** Counts the runs of a whole suite from now on. `before` may act in the workspace of each. */
function countSuites(before) {
  const run = Reflect.get(Workspace.prototype, 'run');
  const count = { suites: 0 };
  vi.spyOn(Workspace.prototype, 'run').mockImplementation(async function (command) {
    const plan = join(this.exchange.onHost, 'reports/plan.json');
    if (existsSync(plan) && !JSON.parse(readFileSync(plan, 'utf8')).only) {
      count.suites += 1;
      await before?.((...argv) => run.call(this, { ...command, argv }));
    }
    return run.call(this, command);
  });
  return count;
}

const IN_ORDER = { 'ratchet.yaml': 'checks:\n  test: node --test --test-concurrency=1 test/*.test.js\n' };
const STORE = `const fs = require('node:fs');
exports.save = (path, text) => fs.writeFileSync(path ?? '/tmp/store', text ?? '');
exports.isEmpty = () => !fs.existsSync('/tmp/store');\n`;
const withStore = (parts) => ({ 'src/maths.js': source({ ...parts, more: STORE }) });
const IS_EMPTY = 'assert.ok(maths.isEmpty());';
const MORE = { 'adds more': 'assert.equal(maths.add(4, 5), 9);' };

describe('a candidate that adds tests', () => {
  test.each([
    ['a new file', { 'test/more.test.js': testFile(MORE) }],
    ['an old file', { 'test/half.test.js': testFile({ ...HALF_TESTS, ...MORE }) }],
  ])('to %s runs the suite once, and that run is the next baseline', async (_where, tests) => {
    const repo = makeRepo({ ...BUGGY, 'test/zero.test.js': testFile({ zero: 'assert.equal(maths.half(0), 0);' }) });
    await verdictIn(repo);
    const count = countSuites();
    repo.write({ 'src/maths.js': source(), ...tests });
    const { outcome, proof } = await verdictIn(repo, { task: ADD_TASK });
    expect([outcome, proof.length, count.suites]).toEqual(['green', 2, 1]);

    repo.commit({});
    repo.write({ 'src/maths.js': source({ add: 'b + a' }) });
    expect([(await verdictIn(repo, { base: 'HEAD' })).outcome, count.suites]).toEqual(['green', 2]);
  });

  const SAVES = { 'test/0.test.js': testFile({ saves: 'maths.save();' }) };

  test('is regressed where they break another file through the disk', async () => {
    const base = { ...SOUND, ...IN_ORDER, ...withStore(), 'test/z.test.js': testFile({ 'is empty': IS_EMPTY }) };
    const { outcome, findings } = await verdictOn(base, { ...withStore({ add: 'b + a' }), ...SAVES });
    expect([outcome, findings[0].file]).toEqual(['regressed', 'test/z.test.js']);
  });

  test('is red where they break its target', async () => {
    const target = { 'test/add.test.js': testFile({ adds: `${IS_EMPTY} ${ADD_TESTS.adds}` }) };
    const base = { ...SOUND, ...IN_ORDER, ...withStore({ add: 'a - b' }), ...target };
    const { rules } = await verdictOn(base, { ...withStore(), ...SAVES }, { task: ADD_TASK });
    expect(rules).toEqual(['red test_failed']);
  });

  test('to a Rust crate runs the suite once, whatever Cargo leaves in `target`', async () => {
    const doubling = (n) => `#[test]\nfn doubles() {\n    assert_eq!(calc::double(${n}), ${2 * n});\n}\n`;
    const lib = (body) => ({ 'src/lib.rs': `pub fn double(n: i32) -> i32 {\n    ${body}\n}\n` });
    const manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n';
    const files = { 'Cargo.toml': manifest, 'tests/zero.rs': doubling(0), 'tests/one.rs': doubling(1) };
    const repo = makeRepo({ ...files, ...lib('n') }, toolchainEnv());
    const count = countSuites();
    repo.write({ ...lib('n * 2'), 'tests/two.rs': doubling(2) });
    const { outcome } = await verdictIn(repo, { task: { statement: 'Mend it', f2p_visible: ['tests/one.rs'] } });
    // The other is the baseline.
    expect([outcome, count.suites]).toEqual(['green', 2]);
  });

  test('is not blamed for an old test that fails once beside them, which excuses no later candidate', async () => {
    const repo = makeRepo({ ...SOUND, ...withStore(), 'test/z.test.js': testFile({ 'is empty': IS_EMPTY }) });
    await verdictIn(repo);
    const count = countSuites((run) => count.suites === 1 && run('touch', '/tmp/store'));
    repo.write({ ...withStore({ add: 'b + a' }), 'test/more.test.js': testFile(MORE) });
    const { outcome, findings } = await verdictIn(repo);
    expect([outcome, findings.map(({ rule }) => rule)]).toEqual(['green', ['test_flaky']]);

    repo.commit({});
    repo.write({ 'src/maths.js': source({ more: 'exports.isEmpty = () => 0;\n' }) });
    expect((await verdictIn(repo, { base: 'HEAD' })).outcome).toBe('regressed');
  });
});

test('a target that fails once in the whole suite excuses no later candidate', async () => {
  const target = { 'test/add.test.js': testFile({ adds: `${IS_EMPTY} ${ADD_TESTS.adds}` }) };
  const repo = makeRepo({ ...SOUND, ...withStore({ add: 'a - b' }), ...target });
  await verdictIn(repo);
  const count = countSuites((run) => count.suites === 1 && run('touch', '/tmp/store'));
  repo.write(withStore());
  expect((await verdictIn(repo, { task: ADD_TASK })).outcome).toBe('green');

  repo.commit({});
  repo.write(withStore({ add: 'a * b' }));
  expect((await verdictIn(repo, { base: 'HEAD' })).outcome).toBe('regressed');
});

describe('a new test does not hide a regression', () => {
  const sound = JSON.stringify(source({ more: STORE }));
  test.each([
    ['by writing the source itself', `require('fs').writeFileSync('src/maths.js', ${sound});`],
    [
      'by having the source write it',
      `maths.save('src/maths.js', 'exports.add = (a, b) => a + b; exports.half = (n) => n / 2');`,
    ],
  ])('%s', async (_how, body) => {
    const changes = { ...withStore({ half: 'n' }), 'test/0.test.js': testFile({ mends: body }) };
    const { rules } = await verdictOn({ ...SOUND, ...IN_ORDER, ...withStore() }, changes);
    expect(rules).toContain('regressed test_regressed');
  });

  const HALVES = "for (const [n, half] of require('./cases').all) assert.equal(maths.half(n), half);";
  const CASES = 'exports.all = [[8, 4]];\n';
  test.each([
    ['by taking a helper’s place', 'test/cases/index.js', IN_ORDER, 'regressed test_regressed'],
    ['by changing a helper that the runner takes for a test', 'test/cases.js', {}, 'review test_changed'],
  ])('%s', async (_how, helper, policy, rule) => {
    const base = { ...SOUND, ...policy, [helper]: CASES, 'test/half.test.js': testFile({ halves: HALVES }) };
    const changes = { 'src/maths.js': source({ half: 'n' }), 'test/cases.js': `${CASES}exports.all.pop();\n` };
    expect((await verdictOn(base, changes)).rules).toContain(rule);
  });

  test('by leaving data that the source now needs', async () => {
    const changes = {
      ...withStore({ half: "fs.readFileSync('store.txt') && n / 2" }),
      'test/0.test.js': testFile({ saves: "maths.save('store.txt');" }),
    };
    const { rules } = await verdictOn({ ...SOUND, ...IN_ORDER, ...withStore() }, changes);
    expect(rules).toContain('regressed test_regressed');
  });

  const { Jest, Vitest } = runners.RUNNERS;
  const asserting = { ...Jest, head: "const assert = require('assert');", equal: runners.RUNNERS.Mocha.equal };
  test.each([
    ['jest -i', asserting, 'Object.assign(assert, { strictEqual() {} });'],
    ['vitest run --no-isolate --no-file-parallelism', Vitest, 'sums.add = (a, b) => a + b;'],
  ])('by changing a module that `%s` shares between files', async (command, runner, rigging) => {
    const { base, doubleFile, fix } = runners.sums(runner);
    const repo = runners.nodeProject(command, { ...base, 'ratchet.yaml': `checks:\n  test: ${command}\n` });
    // Both runners start with the largest file.
    repo.write({
      'src/sums.js': fix['src/sums.js'].replace('a + b', 'a'),
      [doubleFile]: `${fix[doubleFile]}${rigging}\n`,
    });
    expect((await verdictIn(repo)).rules).toContain('regressed test_regressed');
  });
});
