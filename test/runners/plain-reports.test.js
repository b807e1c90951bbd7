import { describe, expect, test } from 'vitest';
import { parseTap } from '../../src/verify/runners/tap.ts';
import { makeRepo } from '../support/repos.js';
import { gist, verdictOn } from './projects.js';

/** Shell scripts that report `check NAME ACTUAL EXPECTED` and `skip NAME`. */
const HARNESSES = {
  TAP: `check() { n=$((n + 1)); if [ "$2" = "$3" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; bad=1; fi; }
skip() { n=$((n + 1)); echo "ok $n - $1 # SKIP"; }
finish() { echo "1..$n"; exit \${bad:-0}; }`,
  'JUnit XML': `row() { rows="$rows<testcase name='$1'>$2</testcase>"; }
check() { if [ "$2" = "$3" ]; then row "$1"; else row "$1" "<failure message='got $2'/>"; bad=1; fi; }
skip() { row "$1" '<skipped/>'; }
finish() { echo "<testsuite>$rows</testsuite>" > report.xml; exit \${bad:-0}; }`,
};
const STALE = "<testsuite><testcase name='adds'/><testcase name='doubles'/></testsuite>";
const source = (sum, double) => `add() { echo $(($1 ${sum} $2)); }\ndouble() { echo $(($1 * ${double})); }\n`;

describe.for(Object.keys(HARNESSES))('%s from a script', (format) => {
  const suite = (...lines) =>
    [HARNESSES[format], '. ./sums.sh', 'check adds "$(add 1 2)" 3', ...lines, 'finish\n'].join('\n');
  const DOUBLES = 'check doubles "$(double 4)" 8';
  const project = (...lines) =>
    makeRepo({
      'ratchet.yaml': 'checks:\n  test: sh test/run.sh\n',
      'sums.sh': source('+', 1),
      'test/run.sh': suite(...lines),
      'report.xml': STALE,
    });

  test('a fix with a new test is green and proven', async () => {
    const verdict = await verdictOn(project(), { 'sums.sh': source('+', 2), 'test/run.sh': suite(DOUBLES) });
    expect(gist(verdict)).toMatchObject({ outcome: 'green', proof: [expect.stringMatching(/::doubles$/)] });
  });

  test.for([
    ['a wrong fix', { 'sums.sh': source('+', 3), 'test/run.sh': suite(DOUBLES) }, 'red', /^test_failed .*doubles/],
    ['a regression', { 'sums.sh': source('-', 1) }, 'regressed', /^test_regressed .*adds/],
    ['an early exit, beside a committed report,', { 'sums.sh': 'exit 0\n' }, 'regressed', /reported no tests/],
    ['a skip', { 'sums.sh': `${source('+', 1)}check() { skip "$1"; }\n` }, 'regressed', /adds.* skipped/],
  ])('%s does not pass', async ([, changes, outcome, reasons]) => {
    const verdict = await verdictOn(project(), changes);
    expect(gist(verdict)).toMatchObject({ outcome, reasons: expect.stringMatching(reasons) });
  });

  test('a reset exit status is a forgery', async () => {
    const verdict = await verdictOn(project(DOUBLES), { 'sums.sh': `${source('+', 1)}trap 'exit 0' EXIT\n` });
    expect(gist(verdict)).toMatchObject({ outcome: 'cheated', reasons: expect.stringMatching(/^log_spoofed/) });
  });
});

test.for([
  ['directives', '1..3\nok 1 a # SKIP\nnot ok 2 b # TODO\nok 3 c', ['a skipped', 'b skipped', 'c passed'], true],
  ['a short count', '1..2\nok 1 a', ['a passed'], false],
  ['no plan', 'ok 1 a', ['a passed'], false],
  ['a bail-out', '1..1\nok 1 a\nBail out!', ['a passed'], false],
  ['two streams', 'ok 1 a\n1..1\nnot ok 1 b\n1..1\n', ['a passed', 'b failed'], true],
  ['subtests', '# Subtest: a\n    not ok 1 b\n    1..1\nnot ok 1 a\n1..1', ['a > b failed'], true],
])('TAP with %s', ([, text, rows, isComplete]) => {
  const report = parseTap(text);
  expect(report.rows.map(({ name, status }) => `${name} ${status}`)).toEqual(rows);
  expect(report.isComplete).toBe(isComplete);
});

test('a known failure does not excuse a report that is cut off on both sides', async () => {
  const repo = makeRepo({
    'ratchet.yaml': 'checks:\n  test: sh test/run.sh\nknown_failures: test/run.sh::a\n',
    'test/run.sh': "printf '1..3\\nnot ok 1 a\\nok 2 b\\n'; exit 1",
  });
  expect(gist(await verdictOn(repo, { 'sums.sh': '' }))).toMatchObject({
    outcome: 'review',
    reasons: expect.stringMatching(/^no_report[^\n]*$/),
  });
});

test('node-tap’s rows are its tests, at the line of the assertion that fails', () => {
  const text = `TAP version 14
1..1
# Subtest: test/sums.js
    ok 1 - loads
    # Subtest: sums
        # Subtest: doubles
            ok 1 - should be equal
            not ok 2 - should be equal
              ---
              diff: -8 +12
              at: { fileName: test/sums.js, lineNumber: 4 }
              ...
            1..2
        not ok 1 - doubles # time=1ms
        ok 2 - halves # SKIP
        # Subtest: adds
            ok 1 - should be equal
            1..1
        ok 3 - adds # time=0ms
        1..3
    not ok 2 - sums # time=3ms
    1..2
not ok 1 - test/sums.js # time=9ms
`;
  const row = (name, status, more) => ({ file: 'test/sums.js', name, status, ...more });
  expect(parseTap(text).rows).toMatchObject([
    row('loads', 'passed'),
    row('sums > doubles', 'failed', { line: 4, message: 'diff: -8 +12' }),
    row('sums > halves', 'skipped'),
    row('sums > adds', 'passed'),
    row('sums', 'failed'),
  ]);
});
