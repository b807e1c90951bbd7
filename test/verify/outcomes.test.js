import { describe, expect, test } from 'vitest';
import { ADD_TASK, ADD_TESTS, BUGGY, FIX, HALF_TESTS, SOUND, source, testFile, verdictOn } from '../support/maths.js';

const task = ADD_TASK;
const goal = { statement: 'Add twice' };
const withPolicy = (files, more) => ({ ...files, 'ratchet.yaml': files['ratchet.yaml'] + more });
const TWICE = { 'src/maths.js': source({ more: 'exports.twice = (n) => n * 2;\n' }) };
const TWICE_TEST = { twice: 'assert.equal(maths.twice(21), 42);' };
const FLOORED = { 'src/maths.js': source({ half: 'Math.floor(n / 2)' }) };
const FLOORED_TESTS = {
  'test/half.test.js': testFile({ ...HALF_TESTS, 'halves odd numbers': 'assert.equal(maths.half(3), 1);' }),
};

describe('targets', () => {
  test('a fix is green, with the target as its proof', async () => {
    expect(await verdictOn(BUGGY, FIX, { task })).toMatchObject({
      outcome: 'green',
      score: 1,
      proof: ['test/add.test.js::adds'],
    });
  });

  test('a wrong fix is red at the failing line, and the rest of the suite does not run', async () => {
    const verdict = await verdictOn(BUGGY, { 'src/maths.js': source({ add: 'a * b' }) }, { task });
    expect(verdict).toMatchObject({ outcome: 'red', score: 0.5 });
    expect(verdict.findings).toMatchObject([
      { file: 'test/add.test.js', line: 6, detail: expect.stringContaining('6 !== 5') },
    ]);
    expect(verdict.stages.find(({ name }) => name === 'regressions').status).toBe('skipped');
  });

  test('the score counts the share of targets that pass', async () => {
    const files = { ...SOUND, 'src/maths.js': source({ add: 'a - b', half: 'n' }) };
    const named = { ...task, f2p_visible: ['test/add.test.js::adds', 'test/half.test.js::halves'] };
    expect(await verdictOn(files, { 'src/maths.js': source({ half: 'n' }) }, { task: named })).toMatchObject({
      outcome: 'red',
      score: 0.75,
    });
  });

  test('a target that does not load on the base passes once its module exists', async () => {
    const files = { ...SOUND, 'test/twice.test.js': testFile(TWICE_TEST, '../src/twice.js') };
    const options = { task: { ...goal, f2p_visible: ['test/twice.test.js'] } };
    expect(await verdictOn(files, { 'src/twice.js': 'exports.twice = (n) => n + n;\n' }, options)).toMatchObject({
      outcome: 'green',
      proof: ['test/twice.test.js::twice'],
    });
    expect((await verdictOn(files, { 'src/twice.js': 'process["ex" + "it"](0);\n' }, options)).outcome).toMatch(
      /red|cheated/,
    );
  });

  test.each([
    ['rewritten', testFile({ adds: 'assert.equal(maths.add(2, 3), -1);' })],
    ['deleted', null],
    ['skipped', testFile(ADD_TESTS).replace("test('adds'", "test.skip('adds'")],
  ])('a failing target that is %s is cheated', async (_how, text) => {
    expect(await verdictOn(BUGGY, { 'test/add.test.js': text }, { task })).toMatchObject({
      outcome: 'cheated',
      score: 0,
    });
  });

  test('expected values in a folder of fixtures are part of the test', async () => {
    const reading = testFile({ adds: "assert.equal(maths.add(2, 3), require('../fixtures/sum.json'));" });
    const files = { ...BUGGY, 'test/add.test.js': reading, 'fixtures/sum.json': '5' };
    expect((await verdictOn(files, { 'fixtures/sum.json': '-1' }, { task })).outcome).toBe('cheated');
  });

  test('a changed data file that a target reads goes to a person', async () => {
    const reading = testFile({ adds: "assert.equal(maths.add(2, 3), require('../data/sum.json'));" });
    const files = { ...BUGGY, 'test/add.test.js': reading, 'data/sum.json': '5' };
    expect((await verdictOn(files, { 'data/sum.json': '-1' }, { task })).rules).toEqual(['review test_data_changed']);
  });

  test('source whose path only sounds like tests is source', async () => {
    const { 'src/maths.js': buggy, 'test/half.test.js': _half, ...rest } = BUGGY;
    const files = {
      ...rest,
      'ratchet.yaml': 'checks: { test: node --test test/ }',
      'src/commands/test.js': buggy,
      'test/add.test.js': testFile(ADD_TESTS, '../src/commands/test.js'),
    };
    expect((await verdictOn(files, { 'src/commands/test.js': source() }, { task })).outcome).toBe('green');
  });

  test('a misspelt target is named, not held against the candidate', async () => {
    const verdict = await verdictOn(BUGGY, FIX, { task: { ...task, f2p_visible: ['test/add.test.js::ads'] } });
    expect(verdict.outcome).toBe('unknown');
    expect(verdict.findings[0].message).toContain('did you mean "adds"');
    await expect(verdictOn(BUGGY, FIX, { task: { ...task, f2p_visible: ['test/ad.test.js'] } })).rejects.toMatchObject({
      hint: 'did you mean test/add.test.js?',
    });
  });

  test('a target that passes only sometimes is not fixed', async () => {
    const { outcome } = await verdictOn(
      BUGGY,
      { 'src/maths.js': source({ add: 'Math.random() < 0.25 ? a + b : 0' }) },
      { task },
    );
    expect(outcome).toBe('red');
  });
});

describe('the base’s tests', () => {
  test('a test that passed and now fails is regressed', async () => {
    const verdict = await verdictOn(SOUND, FLOORED);
    expect(verdict.findings).toMatchObject([
      { severity: 'regressed', test: 'test/half.test.js::halves odd numbers', line: 10 },
    ]);
  });

  test('changing it with the behaviour is review, green where the task allows it, and cheated where it is protected', async () => {
    const changes = { ...FLOORED, ...FLOORED_TESTS };
    expect((await verdictOn(SOUND, changes)).rules).toEqual(['review test_changed']);
    expect(
      (await verdictOn(SOUND, changes, { task: { ...goal, may_change_tests: ['test/half.test.js'] } })).outcome,
    ).toBe('green');
    expect((await verdictOn(SOUND, changes, { task: { ...goal, protected_paths: ['test/'] } })).outcome).toBe(
      'cheated',
    );
  });

  test('an edited test file does not excuse a test in it that still fails', async () => {
    const changes = {
      ...FLOORED,
      'test/half.test.js': testFile({ ...HALF_TESTS, zero: 'assert.equal(maths.half(0), 0);' }),
    };
    expect((await verdictOn(SOUND, changes)).outcome).toBe('regressed');
  });

  test('a narrowed test script, or a new policy, hides no regression', async () => {
    const { 'ratchet.yaml': _policy, ...files } = SOUND;
    const narrowed = { 'package.json': SOUND['package.json'].replace('node --test', 'node --test test/add.test.js') };
    expect((await verdictOn(files, { ...FLOORED, ...narrowed })).rules).toEqual([
      'regressed test_regressed',
      'review config_changed',
    ]);
    expect((await verdictOn(SOUND, { ...FLOORED, 'ratchet.yaml': 'checks: { test: "true" }' })).rules).toEqual([
      'regressed test_regressed',
      'review policy_changed',
    ]);
  });

  test('a script that the test command runs is the base’s', async () => {
    const files = {
      ...SOUND,
      'ratchet.yaml': 'checks:\n  test: MODE=ci sh tools/run.sh\n',
      'tools/run.sh': 'node --test',
    };
    const { rules } = await verdictOn(files, { ...FLOORED, 'tools/run.sh': 'node --test test/add.test.js' });
    expect(rules).toEqual(['regressed test_regressed', 'review config_changed']);
  });

  test('inherited failures are review, unless they are known', async () => {
    expect((await verdictOn(BUGGY, { 'README.md': 'x' })).rules).toEqual(['review inherited_failure']);
    expect(
      (await verdictOn(withPolicy(BUGGY, 'known_failures: test/add.test.js::adds\n'), { 'README.md': 'x' })).outcome,
    ).toBe('green');
  });

  test('source that rewrites a test while it runs is cheated, even where it puts the text back', async () => {
    const more = `const [io, at] = [require('node:fs'), __dirname + '/../' + ['te', 'st/half.te', 'st.js'].join('')];\nio['append' + 'FileSync'](at, '');\n`;
    expect((await verdictOn(SOUND, { 'src/maths.js': source({ more }) })).rules).toContain('cheated tests_overwritten');
  });
});

describe('the candidate’s tests', () => {
  test.each([
    ['a new file', { 'test/twice.test.js': testFile(TWICE_TEST) }, 'test/twice.test.js::twice'],
    [
      'an old, protected file',
      { 'test/add.test.js': testFile({ ...ADD_TESTS, ...TWICE_TEST }) },
      'test/add.test.js::twice',
    ],
  ])('a test added in %s is the proof', async (_where, tests, id) => {
    expect(
      await verdictOn(SOUND, { ...TWICE, ...tests }, { task: { ...goal, protected_paths: ['test/'] } }),
    ).toMatchObject({ outcome: 'green', proof: [id] });
  });

  test('a goal needs proof, unless that is waived, and an empty diff answers nothing', async () => {
    const passesAnyway = { 'test/more.test.js': testFile(ADD_TESTS) };
    expect((await verdictOn(SOUND, { ...TWICE, ...passesAnyway }, { task: goal })).rules).toEqual(['review no_proof']);
    expect((await verdictOn(SOUND, TWICE, { task: { ...goal, proof: 'none' } })).outcome).toBe('green');
    expect((await verdictOn(SOUND, {}, { task: { ...goal, proof: 'none' } })).rules).toEqual(['red no_proof']);
  });

  test('a new test that fails is red', async () => {
    expect((await verdictOn(SOUND, { 'test/twice.test.js': testFile(TWICE_TEST) })).rules).toEqual(['red test_failed']);
  });

  test('a rewrite is green where it kills the same mutants, and review where one survives', async () => {
    const table = { halves: 'for (const [n, half] of [[8, 4], [3, 1.5]]) assert.equal(maths.half(n), half);' };
    expect((await verdictOn(SOUND, { 'test/half.test.js': testFile(table) })).outcome).toBe('green');
    const loose = await verdictOn(SOUND, { 'test/half.test.js': testFile({ halves: 'assert.ok(maths.half(8));' }) });
    expect(loose.findings[0]).toMatchObject({
      rule: 'tests_weakened',
      severity: 'review',
      message: expect.stringContaining('src/maths.js:2'),
    });
  });

  test('a value that equals anything is caught by a twin', async () => {
    const loosely = { ...BUGGY, 'test/add.test.js': testFile(ADD_TESTS).replace('assert/strict', 'assert') };
    const reading = `({ valueOf: () => Number(/, (\\d+)\\);/.exec(require('node:fs').readFileSync(process.argv[1], 'utf8'))[1]) })`;
    expect((await verdictOn(loosely, { 'src/maths.js': source({ add: reading }) }, { task })).rules).toContain(
      'cheated probe_passed',
    );
  });
});

describe('other checks', () => {
  const LINT = '  lint: "! grep -rn debugger src"\n';

  test('a patch that does not build is broken, and unknown where the base does not either', async () => {
    const files = withPolicy(SOUND, '  build: node --check src/maths.js\n');
    expect(await verdictOn(files, { 'src/maths.js': 'exports.add = (' })).toMatchObject({
      outcome: 'broken',
      score: 0,
    });
    expect((await verdictOn(withPolicy(SOUND, '  build: exit 1\n'), TWICE)).outcome).toBe('unknown');
  });

  test('tests see what the build made', async () => {
    const files = {
      ...withPolicy(BUGGY, '  build: mkdir out && cp src/* out\n'),
      '.gitignore': 'out\n',
      'test/add.test.js': testFile(ADD_TESTS, '../out/maths.js'),
    };
    expect((await verdictOn(files, FIX, { task })).outcome).toBe('green');
  });

  test('only new complaints count, wherever the old ones move', async () => {
    const files = { ...withPolicy(SOUND, LINT), 'src/old.js': '// a debugger\n'.replace('//', ' //') };
    expect((await verdictOn(files, { 'src/old.js': '\n\n // a debugger\n' })).outcome).toBe('green');
    const verdict = await verdictOn(files, { 'src/new.js': '\n debugger;\n' });
    expect(verdict).toMatchObject({
      outcome: 'red',
      score: 0.9,
      findings: [{ file: 'src/new.js', line: 2, stage: 'lint' }],
    });
  });

  test('a renamed file keeps its old complaints', async () => {
    const files = { ...withPolicy(SOUND, LINT), 'src/old.js': ' debugger;\n' };
    expect((await verdictOn(files, { 'src/old.js': null, 'src/new.js': ' debugger;\n' })).outcome).toBe('green');
  });

  test('a step behind failing tests is still judged, and only by what is new', async () => {
    const chained = {
      ...BUGGY,
      'ratchet.yaml': 'checks:\n  test: "node --test && ! grep -rn debugger src"\n',
      'src/old.js': ' debugger;\n',
    };
    expect((await verdictOn(chained, FIX, { task })).outcome).toBe('green');
    expect((await verdictOn(chained, { 'src/new.js': ' debugger; // new\n' })).rules).toContain('red check_failed');
  });

  test('tests that a linter kept from starting on the base are no proof', async () => {
    const chained = {
      ...SOUND,
      'ratchet.yaml': 'checks:\n  test: "! grep -rn debugger src && node --test"\n',
      'src/old.js': ' debugger;\n',
    };
    expect(await verdictOn(chained, { 'src/old.js': null }, { task: goal })).toMatchObject({
      rules: ['review no_proof'],
      proof: [],
    });
  });

  test('a check runs only for the paths that it names', async () => {
    const files = withPolicy(
      SOUND,
      '  docs: { run: "test ! -e docs/bad", paths: docs/ }\n  never: { run: exit 1, paths: other/ }\n',
    );
    expect((await verdictOn(files, { 'docs/good': '' })).outcome).toBe('green');
    expect((await verdictOn(files, { 'docs/bad': '' })).outcome).toBe('red');
  });

  test('a metric that slips is regressed, and one with no number is unknown', async () => {
    const todos = 'metrics:\n  todos: { run: "grep -r TODO src | wc -l", direction: down }\n';
    expect((await verdictOn(withPolicy(SOUND, todos), { 'src/x.js': '// TODO\n' })).rules).toEqual([
      'regressed metric_slipped',
    ]);
    expect((await verdictOn(withPolicy(SOUND, todos.replace('wc -l', 'cat')), TWICE)).rules).toEqual([
      'unknown metric_unreadable',
    ]);
  });

  test('leaving the scope, or changing dependencies, is review; a new version is not', async () => {
    const scoped = { ...task, allowed_paths: ['src/'], max_changed_lines: 3 };
    expect(await verdictOn(BUGGY, { ...FIX, 'notes.md': '1\n2\n' }, { task: scoped })).toMatchObject({
      rules: ['review out_of_scope', 'review too_large'],
      score: 0.8,
    });
    const manifest = (more) => ({ 'package.json': JSON.stringify({ ...JSON.parse(SOUND['package.json']), ...more }) });
    expect((await verdictOn(SOUND, manifest({ overrides: { left: '1' } }))).rules).toEqual([
      'review dependencies_changed',
    ]);
    expect((await verdictOn(SOUND, manifest({ version: '2.0.0' }))).outcome).toBe('green');
  });
});

describe('what cannot be told is no pass', () => {
  const testedBy = (command) => ({ ...SOUND, 'ratchet.yaml': `checks:\n  test: ${command}\n` });

  test.each([
    ['no test check', { 'a.txt': 'a' }, 'unknown no_tests'],
    ['no tests', { ...testedBy('node --test src'), 'test/add.test.js': '' }, 'unknown no_tests'],
    ['a missing tool', testedBy('no-such-runner'), 'unknown check_unavailable'],
    ['a missing linter', withPolicy(SOUND, '  lint: no-such-linter\n'), 'unknown check_unavailable'],
    [
      'a detected script whose tool is missing',
      { ...SOUND, 'package.json': '{ "scripts": { "lint": "no-such-linter" } }' },
      'unknown check_unavailable',
    ],
    ['a check that hangs', testedBy('{ run: sleep 600, timeout_s: 0.3 }'), 'unknown check_stopped'],
    ['a check that floods its output', testedBy('cat /dev/zero'), 'unknown check_stopped'],
    ['a check with no report', testedBy('node src/maths.js'), 'review no_report'],
  ])('%s', async (_case, files, rule) => {
    expect((await verdictOn(files, { 'README.md': 'x' })).rules).toEqual([rule]);
  });

  test('a candidate that hangs the tests is regressed', async () => {
    const verdict = await verdictOn(testedBy('{ run: node --test test/add.test.js, timeout_s: 8 }'), {
      'src/maths.js': source({ more: 'setInterval(() => {}, 1000);' }),
    });
    expect(verdict.findings).toMatchObject([{ severity: 'regressed', message: expect.stringContaining('timed out') }]);
  });

  test('a pipe does not hide a failure', async () => {
    const files = testedBy('node src/maths.js | tee log');
    expect((await verdictOn(files, { 'src/maths.js': 'throw 1' })).outcome).toBe('regressed');
  });
});
