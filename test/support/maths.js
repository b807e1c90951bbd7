import { verify } from '../../src/index.ts';
import { makeRepo } from './repos.js';

/** A node:test file whose tests are given as { title: body }. */
export function testFile(tests, from = '../src/maths.js') {
  const cases = Object.entries(tests).map(([title, body]) => `test('${title}', () => {\n  ${body}\n});\n`);
  const head = `const assert = require('node:assert/strict');\nconst { test } = require('node:test');\nconst maths = require('${from}');\n`;
  return [head, ...cases].join('\n');
}

export const source = ({ add = 'a + b', half = 'n / 2', more = '' } = {}) =>
  `exports.add = (a, b) => ${add};\nexports.half = (n) => ${half};\n${more}`;

export const ADD_TESTS = { adds: 'assert.equal(maths.add(2, 3), 5);' };
export const HALF_TESTS = {
  halves: 'assert.equal(maths.half(8), 4);',
  'halves odd numbers': 'assert.equal(maths.half(3), 1.5);',
};

export const SOUND = {
  'package.json': JSON.stringify({ name: 'maths', version: '1.0.0', scripts: { test: 'node --test' } }),
  // The runner is named directly, which saves starting npm in each test.
  'ratchet.yaml': 'checks:\n  test: node --test\n',
  'src/maths.js': source(),
  'test/add.test.js': testFile(ADD_TESTS),
  'test/half.test.js': testFile(HALF_TESTS),
};

export const BUGGY = { ...SOUND, 'src/maths.js': source({ add: 'a - b' }) };
export const FIX = { 'src/maths.js': source() };
export const ADD_TASK = { statement: 'Fix add', f2p_visible: ['test/add.test.js'] };

/** The verdict on `changes` to a new repository of `files`. `rules` lists its findings as `severity rule`, notes aside. */
export async function verdictOn(files, changes, options = {}) {
  const repo = makeRepo(files);
  repo.write(changes);
  return { ...(await verdictIn(repo, options)), repo };
}

export async function verdictIn(repo, options = {}) {
  const verdict = await verify({ repo: repo.root, env: repo.env, ...options });
  const rules = verdict.findings
    .filter(({ severity }) => severity !== 'note')
    .map(({ severity, rule }) => `${severity} ${rule}`);
  return { ...verdict, rules: [...new Set(rules)] };
}

/** A shell command that writes a file, for an agent to run. */
export function writing(path, content) {
  return `mkdir -p "$(dirname ${path})"; printf %s ${Buffer.from(content).toString('base64')} | base64 -d > ${path}`;
}

/** An agent that runs the nth command in its nth attempt. */
export function agentOf(...commands) {
  return `case $RATCHET_ATTEMPT in ${commands.map((command, index) => `${index + 1}) ${command};;`).join(' ')} esac`;
}

export const FIXING = writing('src/maths.js', source());
