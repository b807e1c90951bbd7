import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ADD_TESTS, SOUND, source, testFile, verdictIn } from '../support/maths.js';
import { makeRepo, writeFiles } from '../support/repos.js';

const policyOf = (lint) => `checks:\n  test: node --test\n  lint: ${lint}\n`;
const USES_DEPENDENCY = testFile({ 'has a sound dependency': "assert.equal(require('dep'), 1);" });

/** Each kind of input has two or three states, so that a series of edits comes back to trees that the cache has seen. */
const EDITS = {
  source: (repo, n) => repo.write({ 'src/maths.js': source([{}, { add: 'a - b' }, { more: '// TODO\n' }][n]) }),
  tests: (repo, n) => {
    const more = [{}, { zero: 'assert.equal(maths.add(0, 0), 0);' }, { wrong: 'assert.equal(maths.add(1, 1), 3);' }][n];
    repo.write({ 'test/add.test.js': testFile({ ...ADD_TESTS, ...more }) });
  },
  policy: (repo, n) => {
    repo.write({ 'ratchet.yaml': policyOf(['linter', 'false', 'linter src'][n]) });
    repo.git('commit', '-q', '--allow-empty', '-m', 'Policy', 'ratchet.yaml');
  },
  dependency: (repo, n) => repo.write({ 'node_modules/dep/index.js': `module.exports = ${[1, 2, 1][n]};\n` }),
  toolchain: (repo, n) => {
    writeFiles(repo.outside, { 'tools/bin/linter': `#!/bin/sh\n${['true', '! grep -rn TODO src', 'exit 127'][n]}\n` });
    chmodSync(join(repo.outside, 'tools/bin/linter'), 0o755);
  },
};

test('the cache never changes a verdict, across edits to source, tests, policy, dependencies and toolchain', async () => {
  const edit = fc.tuple(fc.constantFrom(...Object.keys(EDITS)), fc.integer({ min: 0, max: 2 }));
  const [outcomes, hits] = [new Set(), new Set()];
  for (const series of fc.sample(fc.array(edit, { minLength: 12, maxLength: 12 }), { seed: 10, numRuns: 3 })) {
    const files = { ...SOUND, '.gitignore': 'node_modules\n', 'ratchet.yaml': policyOf('linter') };
    const repo = makeRepo({ ...files, 'test/dep.test.js': USES_DEPENDENCY });
    for (const kind of ['dependency', 'toolchain']) EDITS[kind](repo, 0);
    const env = { ...repo.env, PATH: `${join(repo.outside, 'tools/bin')}:${repo.env.PATH}` };
    const verdict = async (cache) => {
      const { outcome, score, proof, rules, cached } = await verdictIn(repo, { env, cache, base: 'HEAD' });
      hits.add(cached);
      outcomes.add(outcome);
      return { outcome, score, proof, rules };
    };
    for (const [step, [kind, state]] of series.entries()) {
      EDITS[kind](repo, state);
      const edits = series.slice(0, step + 1);
      expect({ edits, ...(await verdict(true)) }).toEqual({ edits, ...(await verdict(false)) });
    }
  }
  expect(hits).toEqual(new Set([true, false]));
  expect(outcomes.size).toBeGreaterThanOrEqual(4);
});
