import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readMetric } from '../../src/verify/metrics/reading.ts';
import { readLibtest } from '../../src/verify/runners/hooks/compiled/libtest.ts';
import { parseJunit } from '../../src/verify/runners/junit.ts';
import { readMessage } from '../../src/verify/runners/messages.ts';
import { parseTap } from '../../src/verify/runners/tap.ts';
import { testIdentifier } from '../../src/verify/tests/identify.ts';

const SEEDED = { seed: 1, numRuns: 50 };
const status = fc.constantFrom('passed', 'failed', 'skipped');
const rowsOf = (name) => fc.array(fc.record({ name, status }, { noNullPrototype: true }), { minLength: 1 });
const word = fc.stringMatching(/^[a-z][\w:]{0,9}$/);

const escaped = (text) => text.replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const CHILD = { passed: '', failed: '<failure><![CDATA[</testcase>]]></failure>', skipped: '<skipped/>' };
const junit = (rows) =>
  `<?xml version="1.0"?>\n<testsuite>${rows.map((row) => `<testcase name="${escaped(row.name)}">${CHILD[row.status]}</testcase>`).join('\n')}</testsuite>`;

const tapLine = (row, at) =>
  `${row.status === 'failed' ? 'not ' : ''}ok ${at + 1} - ${row.name}${row.status === 'skipped' ? ' # SKIP' : ''}`;
const tap = (rows) => `${rows.map(tapLine).join('\n')}\n1..${rows.length}\n`;

test.for([
  ['JUnit XML', parseJunit, junit, fc.string({ unit: 'grapheme' })],
  ['TAP', parseTap, tap, word],
])('%s gives back its rows among other output, and is incomplete when cut off', ([, read, write, name]) => {
  const holds = (first, second, newline, cut) => {
    const output = ['building <a>', write(first), 'a < b && c', write(second), 'done'].join('\n');
    expect(read(output.replaceAll('\n', newline))).toMatchObject({ rows: [...first, ...second], isComplete: true });
    const whole = write(first).trimEnd();
    expect(read(whole.slice(0, cut % whole.length))?.isComplete ?? false).toBe(false);
  };
  fc.assert(fc.property(rowsOf(name), rowsOf(name), fc.constantFrom('\n', '\r\n'), fc.nat(), holds), SEEDED);
});

test.for([
  {
    name: 'a retry that passed',
    inner: '<testcase name="a"><flakyFailure message="x"/></testcase>',
    rows: [{ status: 'passed' }],
  },
  {
    name: 'retries that failed',
    inner: '<testcase name="a"><failure/><rerunFailure/></testcase>',
    rows: [{ status: 'failed' }],
  },
  {
    name: 'a failing todo',
    inner: '<testcase name="a"><skipped type="todo"/><failure/></testcase>',
    rows: [{ status: 'skipped' }],
  },
  {
    name: 'control characters',
    inner: '<testcase name="a"><error>&#27;[0m\0</error></testcase>',
    rows: [{ status: 'failed' }],
  },
  {
    name: 'a suite that does not load',
    inner: '<error message="x"/>',
    rows: [{ status: 'failed', isFault: true, message: 'x' }],
  },
  { name: 'no tests', inner: '', rows: [] },
])('JUnit XML with $name', ({ inner, rows }) => {
  expect(parseJunit(`<testsuites><testsuite>${inner}</testsuite></testsuites>`)).toMatchObject({
    rows,
    isComplete: true,
  });
});

test.for([
  ['nested 100,000 deep', `${'<testsuite>'.repeat(100_000)}${'</testsuite>'.repeat(100_000)}`],
  ['with a test that is never closed', '<testsuite><testcase name="a"></testsuite>'],
])('JUnit XML %s is incomplete', ([, text]) => {
  expect(parseJunit(text)).toEqual({ rows: [], isComplete: false });
});

test('a class name of cargo-nextest is traced to its test file', () => {
  const { rows } = parseJunit('<testsuite><testcase classname="calc::double" name="doubles"/></testsuite>');
  const identify = testIdentifier(new Set(['tests/double.rs']));
  const { tests } = identify({ name: 'test', run: 'cargo nextest run', cwd: '.' }, rows);
  expect(tests).toMatchObject([{ id: 'tests/double.rs::doubles' }]);
});

test('TAP survives endless indentation, and details that hold themselves', () => {
  const text = `1..1\n${' '.repeat(100_000)}ok 1 deep\nnot ok 1 a\n  ---\n  actual: &a\n    - *a\n  ...\n`;
  expect(parseTap(text)).toMatchObject({ rows: [{ name: 'a', status: 'failed' }], isComplete: true });
});

test('a line of a hook’s report gives back its row, and no other status counts as passed', () => {
  const holds = ([row], other) => {
    expect(readMessage(JSON.stringify({ type: 'row', ...row }))).toEqual({ type: 'row', row });
    const odd = readMessage(JSON.stringify({ type: 'row', status: [other], name: [other], line: [other] }));
    expect(odd.row).toEqual({ name: '', status: 'failed' });
  };
  fc.assert(fc.property(rowsOf(fc.string()), fc.jsonValue(), holds), SEEDED);
});

test('a Rust test binary’s output gives back its rows, whatever a failed test prints', () => {
  const WORDS = { passed: 'ok', failed: 'FAILED', skipped: 'ignored, slow' };
  const holds = (given) => {
    const rows = given.map((row, at) => ({ ...row, name: `${row.name}_${at}` }));
    const failed = rows.filter((row) => row.status === 'failed').map(({ name }) => name);
    const lines = [
      `running ${rows.length} tests`,
      ...rows.map((row) => `test ${row.name} ... ${WORDS[row.status]}`),
      '\nfailures:',
      ...failed.map((name) => `---- ${name} stdout ----\ntest ${name} ... ok`),
      '\nfailures:',
      ...failed.map((name) => `    ${name}`),
      '\ntest result: FAILED. 1 passed',
    ];
    expect(readLibtest(lines.join('\n'))).toMatchObject([{ results: rows, hasEnded: true }]);
  };
  fc.assert(fc.property(rowsOf(word), holds), SEEDED);
});

const metric = (stdout) => readMetric({ status: 0, ending: 'exited', stdout, stderr: '' }, undefined)?.value;

test('a metric is the same number however it is laid out', () => {
  const layouts = fc.constantFrom('N', '  N total\r\n', 'v8 in a-1.js\n\u001b[1mN\u001b[0m problems\n---\n');
  const holds = (value, layout, useGrouping) => {
    expect(metric(layout.replace('N', (value / 100).toLocaleString('en', { useGrouping })))).toBe(value / 100);
  };
  fc.assert(fc.property(fc.integer(), layouts, fc.boolean(), holds), SEEDED);
});

test('a metric is read from a line of a megabyte', () => {
  expect([metric('7 '.repeat(500_000)), metric(`${'a/'.repeat(500_000)}\n7`)]).toEqual([7, 7]);
});
