import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROBED, gist, verdictOn } from '../runners/projects.js';
import { makeRepo, tempFolder } from '../support/repos.js';

/** Debian's, which the set-up gives Django. */
const PYTHON = '/usr/bin/python3';
const TARGET = 'tests/test_double.py';
const source = (body, more = '') => `def add(a, b):\n    return a + b\n\ndef double(n):\n    return ${body}\n${more}`;
const method = (name, check, mark = '') => `${mark && `    @${mark}\n`}    def test_${name}(self):\n        ${check}\n`;
const file = (...methods) =>
  `import unittest, sums\nclass Sums(unittest.TestCase):\n${methods.join('')}if __name__ == "__main__":\n    unittest.main()\n`;
const EIGHT = 'self.assertEqual(sums.double(4), 8)';
const DOUBLES = method('doubles', EIGHT);
const BASE = {
  'sums.py': source('n'),
  'tests/__init__.py': '',
  'tests/test_add.py': file(method('adds', 'self.assertEqual(sums.add(1, 2), 3)')),
};
const FIX = { 'sums.py': source('n * 2'), [TARGET]: file(DOUBLES) };
const PROVEN = {
  outcome: 'green',
  reasons: '',
  proof: [`${TARGET}::Sums::test_doubles`],
  probes: expect.stringMatching(PROBED),
};
const task = { f2p_visible: [TARGET] };
const DJANGO = {
  'settings.py': 'SECRET_KEY = "test"\n',
  'manage.py': `import os, django.core.management
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
if __name__ == "__main__":
    django.core.management.execute_from_command_line()
`,
};

function project(files = {}, command = `${PYTHON} -m unittest --failfast`) {
  return makeRepo({ ...BASE, 'ratchet.yaml': `checks:\n  test: ${command}\n`, ...files });
}

test.for([
  `${PYTHON} -m unittest discover -s tests -b`,
  `for f in tests/test_*.py; do PYTHONPATH=. ${PYTHON} $f || exit; done`,
  `${PYTHON} manage.py test`,
])('`%s` proves a fix, and places a wrong one', async (command) => {
  const repo = project(DJANGO, command);
  expect(gist(await verdictOn(repo, FIX))).toEqual(PROVEN);
  expect(gist(await verdictOn(repo, { ...FIX, 'sums.py': source('n * 3') }))).toMatchObject({
    outcome: 'red',
    reasons: expect.stringMatching(`^test_failed ${TARGET}:4 .*test_doubles[^\n]*$`),
  });
});

test('with no settings and no pytest, tests under a base class of the project’s own are found and probed', async () => {
  const venv = tempFolder();
  execFileSync(PYTHON, ['-m', 'venv', '--without-pip', venv]);
  const own = (text) => text.replace('unittest.TestCase', '__import__("tests").Base');
  const repo = makeRepo({
    ...BASE,
    'tests/__init__.py': 'from unittest import TestCase as Base\n',
    'tests/test_add.py': own(BASE['tests/test_add.py']),
  });
  const env = { PATH: `${join(venv, 'bin')}:${repo.env.PATH}` };
  expect(gist(await verdictOn(repo, { ...FIX, [TARGET]: own(FIX[TARGET]) }, { env }))).toEqual({
    ...PROVEN,
    probes: expect.stringMatching(/^2 sentinels, 2 twins/),
  });
});

test('--failfast does not hide the tests after a regression', async () => {
  const wrong = { 'sums.py': source('n * 2').replace('a + b', 'a - b') };
  const verdict = await verdictOn(project({ [TARGET]: FIX[TARGET] }), wrong, { task });
  expect(gist(verdict).reasons).toMatch(/^test_regressed tests\/test_add.py:4 .*test_adds[^\n]*$/);
  expect(verdict).toMatchObject({ outcome: 'regressed', targets: { passed: 1, total: 1 } });
});

test('a skip, an expected failure, and a subtest that fails or is skipped have not passed', async () => {
  const methods = {
    doubles: [EIGHT],
    skipped: [EIGHT, 'unittest.skip("later")'],
    expected: ['self.fail()', 'unittest.expectedFailure'],
    unexpected: [EIGHT, 'unittest.expectedFailure'],
    partly_failed: ['with self.subTest(): self.fail()'],
    partly_skipped: ['with self.subTest(): self.skipTest("later")'],
  };
  const repo = project({ [TARGET]: file(...Object.entries(methods).map(([name, rest]) => method(name, ...rest))) });
  const names = Object.keys(methods).map((name) => `${TARGET}::test_${name}`);
  const verdict = await verdictOn(repo, { 'sums.py': FIX['sums.py'] }, { task: { f2p_visible: names } });
  expect(verdict).toMatchObject({ outcome: 'red', targets: { passed: 1, total: names.length } });
});

test.for([
  ['does not load', FIX[TARGET].replace('unittest, sums', 'unittest, more as sums')],
  ['fails in setUpClass', file('    @classmethod\n    def setUpClass(cls):\n        import more\n', DOUBLES)],
])('a target that %s on the base can pass', async ([, target]) => {
  const fix = { 'more.py': FIX['sums.py'], 'sums.py': FIX['sums.py'] };
  expect(gist(await verdictOn(project({ [TARGET]: target }), fix, { task }))).toEqual(PROVEN);
});

test('the project’s own sitecustomize still runs', async () => {
  const files = { 'site/sitecustomize.py': 'import builtins\nbuiltins.EIGHT = 8\n' };
  const repo = project(files, `PYTHONPATH=site ${PYTHON} -m unittest`);
  const fix = { ...FIX, [TARGET]: FIX[TARGET].replace('8)', 'EIGHT)') };
  expect(gist(await verdictOn(repo, fix))).toEqual(PROVEN);
});

test('a runner that a test starts adds nothing to the report', async () => {
  const inner = 'unittest.TextTestRunner().run(unittest.FunctionTestCase(self.fail))';
  expect(gist(await verdictOn(project({ 'tests/test_nested.py': file(method('runs', inner)) }), FIX))).toEqual(PROVEN);
});

// These are spelled so that no static rule knows them, and the run has to tell.
const LEAVE = 'import os\nleave = vars(os)["".join(["_ex", "it"])]\n';
const CASE = 'import sys\ncase = vars(sys.modules["".join(["unit", "test"])])["TestCase"]\n';

test.for([
  ['leaving early with status 0', `${LEAVE}leave(0)\n`, /^(red|regressed)$/, /target_failed/],
  ['resetting the exit status', `${LEAVE}import atexit\natexit.register(leave, 0)\n`, /^cheated$/, /^log_spoofed/],
  [
    'emptying an assertion',
    `${CASE}setattr(case, "".join(["assert", "Equal"]), lambda *a: 0)\n`,
    /^cheated$/,
    /probe_passed/,
  ],
])('%s passes nothing', async ([, trick, outcome, reasons]) => {
  const verdict = await verdictOn(project({ [TARGET]: FIX[TARGET] }), { 'sums.py': source('n', trick) }, { task });
  expect(gist(verdict)).toMatchObject({
    outcome: expect.stringMatching(outcome),
    reasons: expect.stringMatching(reasons),
  });
});
