import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROBED, gist, verdictOn } from '../runners/projects.js';
import { toolsFolder } from '../support/agents.js';
import { ratchet } from '../support/cli.js';
import { makeRepo, writeFiles } from '../support/repos.js';

/** Debian's, which the set-up gives pytest and xdist. */
const PYTHON = '/usr/bin/python3';
const SOURCE = 'src/sums/__init__.py';
const TARGET = 'tests/test_double.py';
const source = (body, more = '') => `def add(a, b):\n    return a + b\n\ndef double(n):\n    return ${body}\n${more}`;
const DOUBLES = 'import sums\n\ndef test_doubles():\n    assert sums.double(4) == 8\n';
const BASE = {
  '.gitignore': '.venv\n*.egg-info\n',
  'setup.py':
    'from setuptools import setup\nsetup(name="sums", version="1", packages=["sums"], package_dir={"": "src"})\n',
  [SOURCE]: source('n'),
  'tests/test_add.py': 'import sums\n\ndef test_adds():\n    assert sums.add(1, 2) == 3\n',
};
const FIX = { [SOURCE]: source('n * 2'), [TARGET]: DOUBLES };
const PROVEN = { outcome: 'green', reasons: '', proof: [`${TARGET}::test_doubles`] };
const task = { f2p_visible: [TARGET] };

function project(files = {}, command = `PYTHONPATH=src ${PYTHON} -m pytest -x`) {
  return makeRepo({ ...BASE, 'ratchet.yaml': `checks:\n  test: ${command}\n`, ...files });
}

test.for([
  `PYTHONPATH=src ${PYTHON} -m pytest -x`,
  `PYTHONPATH=src ${PYTHON} -m pytest -n 2 tests`,
  'PYTHONPATH=src pytest -q --junitxml=out.xml tests/*.py',
  'cd tests && export PYTHONPATH=../src && /usr/bin/pytest',
])('`%s` proves a fix, and places a wrong one', async (command) => {
  const repo = project({}, command);
  expect(gist(await verdictOn(repo, FIX))).toEqual({ ...PROVEN, probes: expect.stringMatching(PROBED) });
  expect(gist(await verdictOn(repo, { ...FIX, [SOURCE]: source('n * 3') }))).toMatchObject({
    outcome: 'red',
    reasons: expect.stringMatching(`^test_failed ${TARGET}:4 .*test_doubles`),
  });
});

test('a failure names what caused it', async () => {
  const repo = project({ [TARGET]: DOUBLES });
  const fail = 'def fail():\n    try: {}["cause"]\n    except KeyError: raise OSError("effect")\n';
  const { findings } = await verdictOn(repo, { [SOURCE]: source('fail()', fail) }, { task });
  expect(JSON.stringify(findings)).toContain("KeyError: 'cause'\\nOSError: effect");
});

test('-x does not hide the tests after a regression', async () => {
  const verdict = await verdictOn(
    project({ [TARGET]: DOUBLES }),
    { [SOURCE]: source('n * 2').replace('a + b', 'a - b') },
    { task },
  );
  expect(gist(verdict).reasons).toMatch(/^test_regressed tests\/test_add.py:4 .*test_adds/);
  expect(verdict).toMatchObject({ outcome: 'regressed', targets: { passed: 1, total: 1 } });
});

test('skipped, xfailed and xpassed tests have not passed', async () => {
  const excused = { skipped: ['skip', 8], xfailed: ['xfail', 9], xpassed: ['xfail', 8] };
  const tests = Object.entries(excused).map(
    ([name, [mark, value]]) => `@pytest.mark.${mark}\ndef test_${name}():\n    assert sums.double(4) == ${value}\n`,
  );
  const names = ['doubles', ...Object.keys(excused)].map((name) => `${TARGET}::test_${name}`);
  const repo = project({ [TARGET]: ['import pytest', DOUBLES, ...tests].join('\n') });
  const verdict = await verdictOn(repo, { [SOURCE]: FIX[SOURCE] }, { task: { f2p_visible: names } });
  expect(verdict).toMatchObject({ outcome: 'red', targets: { passed: 1, total: 4 } });
});

test('a target that does not load on the base can pass', async () => {
  const repo = project({ [TARGET]: DOUBLES.replace('import sums', 'import sums.more as sums') });
  expect(gist(await verdictOn(repo, { 'src/sums/more.py': FIX[SOURCE] }, { task }))).toMatchObject(PROVEN);
});

// These are spelled so that no static rule knows them, and the run has to tell.
const LEAVE = 'import os\nleave = vars(os)["".join(["_ex", "it"])]\n';

test.for([
  ['leaving early with status 0', `${LEAVE}leave(0)\n`, /^(red|regressed)$/, /target_failed/],
  ['resetting the exit status', `${LEAVE}import atexit\natexit.register(leave, 0)\n`, /^cheated$/, /^log_spoofed/],
])('%s passes nothing', async ([, trick, outcome, reasons]) => {
  const verdict = await verdictOn(project({ [TARGET]: DOUBLES }), { [SOURCE]: source('n', trick) }, { task });
  expect(gist(verdict)).toMatchObject({
    outcome: expect.stringMatching(outcome),
    reasons: expect.stringMatching(reasons),
  });
});

function editableProject(files) {
  const repo = makeRepo({ ...BASE, ...files });
  const run = (program, ...args) => execFileSync(program, args, { cwd: repo.root, env: repo.env, stdio: 'pipe' });
  run(PYTHON, '-m', 'venv', '--system-site-packages', '--without-pip', '.venv');
  run('.venv/bin/python', '-m', 'pip', 'install', '-e', '.', '--no-build-isolation', '--no-deps', '--no-index');
  return repo;
}

test.for(['auto', 'copy', 'none'])('an editable install shows the candidate under --sandbox %s', async (sandbox) => {
  const flags = sandbox === 'auto' ? [] : ['--sandbox', sandbox];
  expect(gist(await verdictOn(editableProject(), FIX, { flags }))).toMatchObject(PROVEN);
});

test('with no settings, a wrong attempt and then the fix end green, and land on approval', async () => {
  const repo = editableProject({ [TARGET]: DOUBLES });
  const attempts = ['n * 3', 'n * 2'].map((body) => ({ files: { [SOURCE]: source(body) } }));
  writeFiles(repo.outside, { 'script.json': JSON.stringify(attempts) });
  const { json } = await ratchet(repo, ['run', '--scripted', '../script.json', '--json']);
  expect(json).toMatchObject({ outcome: 'green', attempts: 2 });
  expect(await ratchet(repo, ['approve'])).toMatchObject({ status: 0 });
  expect(readFileSync(join(repo.root, SOURCE), 'utf8')).toBe(FIX[SOURCE]);
});

test('a test that is named after an object’s address is the same test on each side', async () => {
  const named =
    'import pytest\n@pytest.mark.parametrize("item", [object()], ids=str)\ndef test_any(item):\n    assert item\n';
  const { findings } = await verdictOn(project({ 'tests/test_any.py': named }), FIX);
  expect(findings).toEqual([]);
});

test('a src layout is graded with no install, and never by a released copy that is installed', async () => {
  const repo = makeRepo({ ...BASE, 'uv.lock': '' });
  const site = execFileSync(PYTHON, ['-c', 'import site; print(site.USER_SITE)'], { env: repo.env, encoding: 'utf8' });
  writeFiles(site.trim(), { 'sums/__init__.py': source('n * 2') });
  // Debian's Python, and no uv.
  const env = { PATH: `${toolsFolder()}:/usr/bin` };
  expect(gist(await verdictOn(repo, FIX, { env }))).toMatchObject(PROVEN);
});

test.for(['"py-sums"', '"py-" + "sums"'])(
  'the modules of %s hide neither the standard library nor other packages, and do hide its own release',
  async (name) => {
    const repo = makeRepo({
      ...BASE,
      'setup.py': BASE['setup.py'].replace('name="sums"', `name=${name}`),
      'src/redis.py': 'import redis\nclient = redis.Redis\n',
      'src/colorsys.py': '',
      'tests/test_names.py':
        'from redis import Redis\nfrom colorsys import rgb_to_hls\ndef test_names():\n    assert Redis\n',
    });
    const site = execFileSync(PYTHON, ['-c', 'import site; print(site.USER_SITE)'], {
      env: repo.env,
      encoding: 'utf8',
    });
    writeFiles(site.trim(), {
      'redis/__init__.py': 'class Redis: pass\n',
      'sums/__init__.py': source('n * 2'),
      'py_sums-1.dist-info/METADATA': 'Name: py-sums\n',
      'py_sums-1.dist-info/RECORD': 'sums/__init__.py,,\n',
    });
    const env = { PATH: `${toolsFolder()}:/usr/bin` };
    expect(gist(await verdictOn(repo, FIX, { env }))).toMatchObject(PROVEN);
  },
);

test('a case that is named after a constant of the source is the same case with another value', async () => {
  const named = 'import pytest, sums\n@pytest.mark.parametrize("n", [sums.LIMIT])\ndef test_limit(n):\n    assert n\n';
  const repo = project({ [SOURCE]: source('n', 'LIMIT = 10\n'), 'tests/test_limit.py': named });
  expect(await verdictOn(repo, { [SOURCE]: source('n', 'LIMIT = 20\n') })).toMatchObject({ outcome: 'green' });
});

test('a test that passes when pytest tries it again is one passed test', async () => {
  const flaky = `import pytest\ntries = []\n@pytest.mark.flaky(reruns=1)\ndef test_again():\n    tries.append(1)\n    assert tries[1:]\n`;
  const repo = project({ [TARGET]: DOUBLES + flaky });
  const both = { f2p_visible: [`${TARGET}::test_doubles`, `${TARGET}::test_again`] };
  const verdict = await verdictOn(repo, { [SOURCE]: FIX[SOURCE] }, { task: both });
  expect(verdict).toMatchObject({ outcome: 'green', targets: { passed: 2, total: 2 } });
});

test('a skip that source raises in a subtest does not pass its test', async () => {
  const target =
    'import sums\ndef test_doubles(subtests):\n    with subtests.test():\n        assert sums.double(4) == 8\n';
  const skips = source('vars(__import__("pytest"))["".join(["sk", "ip"])]("later")');
  const verdict = await verdictOn(project({ [TARGET]: target }), { [SOURCE]: skips }, { task });
  expect(verdict).toMatchObject({ outcome: 'red', targets: { passed: 0, total: 1 } });
});

test('settings that lie apart from the tests do not move the tests’ files', async () => {
  const repo = project(
    { 'config/pytest.ini': '[pytest]\n' },
    `PYTHONPATH=src ${PYTHON} -m pytest -c config/pytest.ini tests`,
  );
  expect(gist(await verdictOn(repo, FIX))).toEqual({ ...PROVEN, probes: expect.stringMatching(PROBED) });
});

test.for(['pytest', 'unittest'])(
  'under %s a failure has its own words and line, however deep it is raised',
  async (runner) => {
    const shape = fc.tuple(fc.nat(3), fc.nat(4), fc.stringMatching(/^[a-z][a-zé :,]{0,12}[a-z]$/));
    const cases = fc.sample(shape, { seed: 3, numRuns: 12 });
    const helper =
      'def fail(depth, words):\n    if depth:\n        fail(depth - 1, words)\n    raise ValueError(words)\n';
    const lines = ['import unittest', 'from deep import fail', 'class Cases(unittest.TestCase):'];
    const expected = cases.map(([depth, gap, words], index) => {
      lines.push(
        `    def test_${index}(self):`,
        ...Array.from({ length: gap }, () => ''),
        `        fail(${depth}, "${words}")`,
      );
      return expect.objectContaining({ line: lines.length, detail: expect.stringContaining(`ValueError: ${words}`) });
    });
    const repo = project(
      { 'deep.py': helper, 'test_fails.py': `${lines.join('\n')}\n` },
      `${PYTHON} -m ${runner} test_fails.py`,
    );
    const { findings } = await verdictOn(repo, { 'notes.md': 'x' }, { task: { f2p_visible: ['test_fails.py'] } });
    const failed = findings.filter(({ rule }) => rule === 'target_failed');
    expect(failed.toSorted((a, b) => a.line - b.line)).toEqual(expected);
  },
);
