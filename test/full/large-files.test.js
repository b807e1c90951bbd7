import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Workspace } from '../../src/sandbox/workspace.ts';
import { nodeProject } from '../runners/projects.js';
import { verdictIn } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

afterEach(() => vi.restoreAllMocks());

const FILLERS = 120;

/** From now on, the number of tests in each run that is not of the whole suite. */
function partialRuns() {
  const run = Reflect.get(Workspace.prototype, 'run');
  const sizes = [];
  vi.spyOn(Workspace.prototype, 'run').mockImplementation(async function (command) {
    const result = await run.call(this, command);
    const read = (name) => readFileSync(join(this.exchange.onHost, 'reports', name), 'utf8');
    const reports = readdirSync(join(this.exchange.onHost, 'reports')).filter((name) => name.endsWith('.jsonl'));
    if (JSON.parse(read('plan.json')).only) sizes.push(reports.map(read).join('').split('"row"').length - 1);
    return result;
  });
  return sizes;
}

/** `file` writes groups of tests, each test as the two sides of an equality, or as one side that must be true. */
const python = (command) => ({
  path: 'tests/test_sums.py',
  project: (files) => makeRepo({ ...files, 'ratchet.yaml': `checks: { test: ${command} }`, 'tests/__init__.py': '' }),
  source: (double, more = '') => ({
    'sums.py': `${more}\nseen = []\ndef note(n):\n    seen.append(n)\n    return True\ndef double(n):\n    return ${double}\n`,
  }),
  file: (groups) =>
    `import random\nimport unittest\nimport sums\n${Object.entries(groups)
      .map(([group, tests]) => {
        const line = (sides) => `self.${sides.length > 1 ? 'assertEqual' : 'assertTrue'}(${sides.join(', ')})`;
        const bodies = Object.entries(tests).map(
          ([name, sides]) => `    def test_${name}(self):\n        ${line(sides)}\n`,
        );
        return `\nclass ${group}(unittest.TestCase):\n${bodies.join('\n')}`;
      })
      .join('')}`,
  random: 'random.random()',
});
const RUNNERS = {
  pytest: python('/usr/bin/python3 -m pytest'),
  unittest: python('/usr/bin/python3 -m unittest'),
  Mocha: {
    path: 'test/sums.js',
    project: (files) => nodeProject('mocha', { ...files, 'ratchet.yaml': 'checks: { test: mocha }' }),
    source: (double) => ({ 'sums.js': `exports.note = () => true;\nexports.double = (n) => ${double};\n` }),
    file: (groups) =>
      `const assert = require('node:assert');\nconst sums = require('../sums.js');\n${Object.entries(groups)
        .map(([group, tests]) => {
          const line = (sides) => `assert.${sides.length > 1 ? 'strictEqual' : 'ok'}(${sides.join(', ')});`;
          const bodies = Object.entries(tests).map(
            ([name, sides]) => `  it('${name}', () => {\n    ${line(sides)}\n  });\n`,
          );
          return `describe('${group}', () => {\n${bodies.join('')}});\n`;
        })
        .join('')}`,
    random: 'Math.random()',
  },
};

const Early = Object.fromEntries(Array.from({ length: FILLERS }, (_, n) => [`note${n}`, [`sums.note(${n})`]]));

function grading(runner, Late) {
  const repo = runner.project({ ...runner.source('n'), [runner.path]: runner.file({ Early, Late }) });
  return (changes, task = { f2p_visible: [runner.path] }) => {
    repo.write(changes);
    return verdictIn(repo, { task: { statement: 'Mend double', ...task } });
  };
}

test.for(Object.keys(RUNNERS))('with %s, only whole suites run all of a large file', async (name) => {
  const runner = RUNNERS[name];
  const Late = { doubles: ['sums.double(4)', 8] };
  const verdictOf = grading(runner, Late);
  const sizes = partialRuns();
  expect((await verdictOf(runner.source('n + 0'))).rules).toEqual(['red target_failed']);

  const More = { often: [`sums.double(${runner.random} + 1) >= 2`] };
  const verdict = await verdictOf({ ...runner.source('n * 2'), [runner.path]: runner.file({ Early, Late, More }) });
  expect([verdict.outcome, verdict.proof.length]).toEqual(['green', 2]);
  expect(sizes.length).toBeGreaterThan(10);
  expect(Math.max(...sizes)).toBeLessThan(5);
});

const { pytest } = RUNNERS;
const NEEDY = { doubles: ['sums.double(sums.seen[1])', 2] };

test('a target that needs the tests before it can be mended, and its twin still catches a cheat', async () => {
  const verdictOf = grading(pytest, NEEDY);
  expect((await verdictOf(pytest.source('n * 2'))).outcome).toBe('green');
  const anything = 'class Any:\n    def __eq__(self, other):\n        return True\n';
  expect((await verdictOf(pytest.source('Any()', anything))).rules).toContain('cheated probe_passed');
});

test('a target that fails alone as it does on the base keeps the tests of its class', async () => {
  const Late = { a: ['sums.note(-1)'], doubles: ['sums.double(sums.seen.count(-1)) == 2'] };
  expect((await grading(pytest, Late)(pytest.source('n * 2'))).outcome).toBe('green');
});

test('a target that the tests before it make steady is not flaky', async () => {
  const Late = { doubles: ['sums.double(len(sums.seen) > 0 or random.random() < 0.5) == 2'] };
  expect((await grading(pytest, Late)(pytest.source('n * 2'))).rules).toEqual([]);
});

test('a new test that fails on the base only for want of the tests before it is no proof', async () => {
  const Late = { same: ['sums.double(0)', 0] };
  const More = { needy: ['sums.seen[1]', 1] };
  const changes = { ...pytest.source('n * 2'), [pytest.path]: pytest.file({ Early, Late, More }) };
  expect((await grading(pytest, Late)(changes, {})).rules).toEqual(['review no_proof']);
});
