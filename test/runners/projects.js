import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ratchet } from '../support/cli.js';
import { makeRepo } from '../support/repos.js';

const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));

/** A repository that has Ratchet's own dependencies installed, and with them the real runners. */
export function nodeProject(command, files, manifest = {}) {
  const repo = makeRepo({
    '.gitignore': 'node_modules\ndist\ncoverage\n',
    'package.json': JSON.stringify({ name: 'sums', scripts: { test: command }, ...manifest }),
    ...files,
  });
  symlinkSync(MODULES, join(repo.root, 'node_modules'));
  return repo;
}

/** The verdict on `changes`, laid over the base. */
export async function verdictOn(repo, changes, { task, flags = [], env } = {}) {
  const head = repo.commit(changes);
  repo.git('reset', '--quiet', '--hard', repo.base);
  const taskFile = join(repo.outside, 'task.yaml');
  if (task) writeFileSync(taskFile, JSON.stringify({ statement: 'Mend it', ...task }));
  const args = ['verify', '--json', '--base', repo.base, '--head', head, ...(task ? ['--task', taskFile] : [])];
  const { json, stderr } = await ratchet(repo, [...args, ...flags], { env });
  if (!json?.outcome) throw new Error(`verify gave no verdict: ${stderr}`);
  return json;
}

/** A verdict in a few words, so that a failed expectation shows its reasons. */
export function gist({ outcome, findings, proof, stages }) {
  const reasons = findings.filter(({ severity }) => severity !== 'note');
  return {
    outcome,
    reasons: reasons.map(({ rule, file, line, message }) => `${rule} ${file}:${line} ${message}`).join('\n'),
    proof,
    probes: stages.find(({ name }) => name === 'probes').summary,
  };
}

export const PROBED = /^[1-9] sentinels?, [1-9]\d* twins? failed as they must/;

/** `add` is right. `double` is wrong on the base, and `body` mends it or not. */
export const source = (body, more = '') => `exports.add = (a, b) => a + b;\nexports.double = (n) => ${body};\n${more}`;

const ASSERT = "const assert = require('node:assert');";
const usual = {
  suffix: 'test.js',
  load: "const sums = require('../src/sums.js');",
  test: (name, check, mark = '') => `test${mark}('${name}', () => {\n  ${check};\n});`,
  equal: (actual, expected) => `assert.strictEqual(${actual}, ${expected})`,
};
const expecting = { ...usual, equal: (actual, expected) => `expect(${actual}).toBe(${expected})` };

/** How each runner's tests are written. `marks` are its ways to excuse a test. */
export const RUNNERS = {
  'node:test': {
    ...usual,
    command: 'node --test',
    head: `const { test } = require('node:test'); ${ASSERT}`,
    marks: ['.skip', '.todo'],
  },
  Vitest: {
    ...expecting,
    command: 'vitest run',
    suffix: 'test.mjs',
    head: "import { expect, test } from 'vitest';",
    load: "import sums from '../src/sums.js';",
    marks: ['.skip', '.todo', '.fails'],
  },
  Jest: { ...expecting, command: 'jest', head: '', marks: ['.skip', '.failing'] },
  Mocha: {
    ...usual,
    command: 'mocha --bail',
    sharesProcess: true,
    head: ASSERT,
    test: (...parts) => usual.test(...parts).replace('test', 'it'),
    marks: ['.skip'],
  },
  tape: {
    ...usual,
    command: 'tape test/*.js',
    sharesProcess: true,
    head: "const test = require('tape');",
    test: (name, check, mark = '') => `test('${name}', ${mark}(t) => {\n  ${check};\n  t.end();\n});`,
    equal: (actual, expected) => `t.equal(${actual}, ${expected})`,
    marks: ['{ skip: true }, ', '{ todo: true }, '],
  },
};

/** A test file whose first assertion is on line 4. Each test is [name, actual, expected, mark]. */
export function testFile({ head, load, test, equal }, ...tests) {
  const bodies = tests.map(([name, actual, expected, mark]) => test(name, equal(actual, expected), mark));
  return `${[head, load, ...bodies].join('\n')}\n`;
}

const ADDS = ['adds', 'sums.add(1, 2)', 3];
export const DOUBLES = ['doubles', 'sums.double(4)', 8];

/** The files of a small project under `runner`, and of an honest fix that brings its own test. */
export function sums(runner) {
  const [addFile, doubleFile] = ['add', 'double'].map((name) => `test/${name}.${runner.suffix}`);
  return {
    addFile,
    doubleFile,
    base: { 'src/sums.js': source('n'), [addFile]: testFile(runner, ADDS) },
    fix: { 'src/sums.js': source('n * 2'), [doubleFile]: testFile(runner, DOUBLES) },
  };
}
