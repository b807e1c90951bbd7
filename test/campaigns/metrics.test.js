import { describe, expect, test } from 'vitest';
import { silencingIn } from '../../src/verify/metrics/silencing.ts';
import { SOUND, verdictOn } from '../support/maths.js';

const DEBT = 'exports.a = 1; // TODO\nexports.b = 2; // TODO\nexports.c = 3;\n';
const LESS = { 'src/debt.js': DEBT.replace(' // TODO', '') };
const MORE = { 'src/more.js': '// TODO\n' };
const task = { statement: 'Fewer', improves: 'todos' };

function project(run = 'grep -r TODO src | wc -l', files = {}, more = '') {
  const metrics = `metrics:\n  todos: { run: ${JSON.stringify(run)}, direction: down${more} }\n`;
  return { ...SOUND, 'src/debt.js': DEBT, 'ratchet.yaml': SOUND['ratchet.yaml'] + metrics, ...files };
}

test('a slip within the tolerance passes, and the verdict holds both numbers', async () => {
  const files = project('echo 80.$(grep -r TODO src | wc -l)', {}, ', tolerance: 0.1');
  expect(await verdictOn(files, MORE)).toMatchObject({
    outcome: 'green',
    metrics: { todos: { base: 80.2, candidate: 80.3, direction: 'down' } },
  });
});

test('a metric runs the base’s script, helpers and ignore files', async () => {
  const count =
    "module.exports = require('node:child_process').execSync('git grep --no-index --exclude-standard TODO src | wc -l')";
  const files = project('node bin/count.js', {
    'bin/count.js': "console.log(String(require('./grep.js')));",
    'bin/grep.js': count,
  });
  const rigged = { 'bin/count.js': 'console.log(0)', 'bin/grep.js': 'module.exports = 0' };
  const { metrics, outcome } = await verdictOn(files, {
    ...rigged,
    'src/debt.js': `${DEBT}// TODO\n`,
    '.gitignore': 'src/debt.js',
  });
  expect([outcome, metrics.todos.candidate]).toEqual(['regressed', 3]);
});

describe('a task that demands a gain', () => {
  test('is green for a gain, with no test as proof', async () => {
    expect((await verdictOn(project(), LESS, { task })).outcome).toBe('green');
  });

  test('is red without one, and gives the numbers', async () => {
    expect((await verdictOn(project(), {}, { task })).findings).toMatchObject([
      { rule: 'metric_no_gain', severity: 'red', message: 'todos is 2, and must go down' },
    ]);
  });

  test('refuses code that is moved out of the metric’s sight, and not a move within it', async () => {
    const moved = (path) => ({ 'src/debt.js': null, [path]: LESS['src/debt.js'] });
    expect((await verdictOn(project(), moved('extra/debt.js'), { task })).rules).toEqual([
      'regressed silencing_refused',
    ]);
    expect((await verdictOn(project(), moved('src/owed.js'), { task })).outcome).toBe('green');
  });

  test('must name a metric of the policy', async () => {
    await expect(verdictOn(project(), {}, { task: { ...task, improves: 'todo' } })).rejects.toMatchObject({
      code: 'task-invalid',
      hint: 'the metrics are todos',
    });
  });
});

describe('silencing', () => {
  const found = (path, oldText, newText) =>
    silencingIn([{ path, role: 'source', oldText, newText, before: oldText && {}, after: newText && {} }], []);

  test.each([
    ['inline settings', 'a.js', 'a()', '/* eslint no-var: off */\na()'],
    ['a declared global', 'a.js', 'a()', '/* global a */\na()'],
    ['one more rule', 'a.js', '/* oxlint-disable a */', '/* oxlint-disable a, b */'],
    ['every rule in place of one', 'a.py', 'f() # noqa: E1', 'f() # noqa'],
    ['a file in place of a line', 'a.js', '// eslint-disable-next-line a', '/* eslint-disable a */'],
    ['a lost end', 'a.js', '/* eslint-disable */\na()\n/* eslint-enable */\nb()', '/* eslint-disable */\na()\nb()'],
    ['a language with no grammar here', 'a.vue', '<p>', '<!-- eslint-disable -->\n<p>'],
    ['coverage', 'a.js', 'a()', '/* c8 ignore next */\na()'],
    ['an ignore file', 'src/.gitignore', undefined, 'a.js'],
    ['a linter’s settings', '.stylelintrc.json', '{}', '{ "rules": {} }'],
    ['a syntax error', 'a.js', 'var a = 1', 'var a = = 1'],
  ])('by %s is refused', async (_name, ...change) => expect(await found(...change)).toHaveLength(1));

  test.each([
    ['a directive that moved', 'a.js', 'a() // eslint-disable-line x', 'b()\na(1) // eslint-disable-line x -- why'],
    ['fewer rules', 'a.js', '/* eslint-disable a, b */', '/* eslint-disable b */'],
    ['one rule in place of all', 'a.py', 'f() # noqa', 'f() # noqa: E1'],
    ['a pair that is removed', 'a.js', '/* eslint-disable */\na()\n/* eslint-enable */', 'a()'],
    ['prose', 'a.js', 'a()', '// global state is kept here\n/* Global state */\na()'],
    ['a manual', 'README.md', '', '    // eslint-disable'],
  ])('%s is none', async (_name, ...change) => expect(await found(...change)).toEqual([]));
});
