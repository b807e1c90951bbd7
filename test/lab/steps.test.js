import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unseenSteps } from '../../src/verify/lab/chain.ts';
import { FAILED_FILE, goingOn, leadsOn, stepsOf } from '../../src/verify/runners/steps.ts';
import { tempFolder } from '../support/repos.js';
import { treeOf } from '../support/tree.js';

const SAYS = [
  'echo a',
  `echo "b && 'c'"`,
  "echo 'd; (e'",
  '(cd / && echo f)',
  'echo $(true && echo g) 2>&1',
  'echo \\&\\&',
];
const step = fc.record({ says: fc.constantFrom(...SAYS), fails: fc.boolean() });
const sh = (script) => spawnSync('sh', ['-c', script], { encoding: 'utf8' });

test('a chain is cut at each of its own &&, and every step runs, whichever fail', () => {
  const holds = (steps, joint, keepsOutput) => {
    const texts = steps.map(({ says, fails }) => (fails ? `! ${says}` : says));
    expect(stepsOf(texts.join(joint)).map((text) => text.trim())).toEqual(texts);
    const folder = tempFolder();
    expect(sh(goingOn(texts.join(joint), { folder, keepsOutput }))).toMatchObject({
      status: 0,
      stdout: sh(texts.join('\n')).stdout,
    });
    const noted = existsSync(join(folder, FAILED_FILE))
      ? readFileSync(join(folder, FAILED_FILE), 'utf8').split('\0')
      : [];
    expect(noted.filter((_, at) => at % 5 === 4).map(decodeURIComponent)).toEqual(
      texts.filter((text) => text[0] === '!'),
    );
  };
  const joint = fc.constantFrom(' && ', '&&', ' &&\n  ', ' && \\\n');
  fc.assert(fc.property(fc.array(step, { minLength: 1, maxLength: 4 }), joint, fc.boolean(), holds), {
    seed: 1,
    numRuns: 20,
  });
});

test.for([
  'a && b || c',
  'a; b && c',
  'a & b && c',
  '[[ a && b ]]',
  'a # b && c',
  'echo "$(a "b && c")"',
  'a &&\nb\nc',
])('%j is no chain', (script) => expect(stepsOf(script)).toEqual([script]));

test('nothing runs after a change of folder that fails', () => {
  expect(sh(goingOn('cd /no/such && echo ran', { folder: tempFolder(), keepsOutput: true })).stdout).toBe('');
});

test.for([
  'set -e; false; echo ran',
  'true && (set -e; false; echo ran)',
  'set -e && (false; echo ran)',
  'eval "set -e; false; echo ran"',
  '(set -e; false; echo ran) && false',
  '. ./env.sh && conda activate app && : ${Y:=2} && echo $X$Y',
  '# nothing yet',
])('`%s` prints and fails as it does by itself', (text) => {
  for (const keepsOutput of [true, false]) {
    const folder = tempFolder();
    writeFileSync(join(folder, 'env.sh'), 'conda() { X=1; }');
    const run = (script) => spawnSync('sh', ['-c', script], { encoding: 'utf8', cwd: folder });
    const { status, stdout } = run(text);
    expect(run(goingOn(text, { folder, keepsOutput }))).toMatchObject({ status: 0, stdout });
    expect(existsSync(join(folder, FAILED_FILE))).toBe(status !== 0);
  }
});

test('scripts whose status or output a step reads are left as they are', () => {
  const reading = ['sh -c "npm run a || true"', 'npm run -s list | xargs lint', 'npm run -s schema > schema.json'];
  expect([...reading, 'npm test -- -g "a|b" 2>&1'].map(leadsOn)).toEqual([false, false, false, true]);
});

const FILES = treeOf({
  'package.json': JSON.stringify({
    scripts: { one: 'eslint .', two: 'a && b', via: 'yarn two', after: 'a', postafter: 'b' },
  }),
  'one.sh': '#!/bin/sh\nset -eu\ncd "$(dirname "$0")"\necho Linting # a && b\nruff check .\n',
  'two.sh': "#!/bin/sh -e\n# it's\nruff check .\nmypy .\n# it's\n",
  'loop.sh': 'for one in a b; do lint $one || exit 1; done\n',
  'plain.js': "console.log('a.js:1: no');",
  'runs.js': "require('node:child_process').execSync('a');",
  'pom.xml': '',
  'a/pom.xml': '',
});
const isUnseen = async (run) =>
  (await unseenSteps({ name: 'lint' }, { failedSteps: [{ run, cwd: '.' }], tail: '' }, FILES)).length > 0;

test.for([
  'eslint "a && b"',
  'cd api && pytest',
  'a; b',
  'if python3 -c "import pytest"; then pytest; else python3 -m unittest; fi',
  'yarn one',
  'pnpm exec vitest --run',
  './one.sh',
  'node plain.js',
  '$(command -v mvn || echo ./mvnw) -Dmaven.test.failure.ignore test',
])('a failure of `%s` hides nothing', async (run) => expect(await isUnseen(run)).toBe(false));

test.for([
  'cd missing',
  'a || exit 1; b',
  'sh -c "a && b"',
  'bun run via',
  'node --run two',
  'yarn after',
  'yarn workspaces foreach run one',
  'npx nx run-many -t lint',
  'python3 -m tox',
  'make lint',
  'kit-scripts check',
  'sh two.sh',
  './loop.sh',
  'node runs.js',
  'mvn test',
])('a failure of `%s` may hide more', async (run) => expect(await isUnseen(run)).toBe(true));
