import { expect, test } from 'vitest';
import { SOUND, source, testFile, verdictOn } from '../support/maths.js';

const withLimit = (limit, sizes = [1, 2], half) => ({
  'src/maths.js': source({ half, more: `exports.LIMIT = ${limit};\nexports.SIZES = [${sizes.join()}];\n` }),
});
const GENERATED = `${testFile({})}
test(\`limit is \${maths.LIMIT}\`, () => assert.ok(maths.LIMIT % 2 === 0));
for (const n of maths.SIZES) test(\`halves \${n}\`, () => assert.ok(maths.half(n) * 2 === n));
`;
const project = (limit) => ({
  'ratchet.yaml': SOUND['ratchet.yaml'],
  'test/limit.test.js': GENERATED,
  ...withLimit(limit),
});

test.each([
  ['a new value of a constant in a title', withLimit(20), []],
  ['a value that fails the renamed test', withLimit(21), ['regressed test_regressed']],
  ['a case that is swapped for another', withLimit(10, [1, 3]), ['review test_changed']],
  ['a table that is emptied', withLimit(10, []), ['regressed test_regressed']],
])('%s', async (_name, changes, rules) => {
  expect((await verdictOn(project(10), changes)).rules).toEqual(rules);
});

test('a target is followed to its new name', async () => {
  const task = { statement: 'Make it even', f2p_visible: ['test/limit.test.js::limit is 11'] };
  expect(await verdictOn(project(11), withLimit(12), { task })).toMatchObject({
    outcome: 'green',
    proof: ['test/limit.test.js::limit is 12'],
  });
});

test('a target is not passed by swapping its case for another', async () => {
  const task = { statement: 'Halve 2', f2p_visible: ['test/limit.test.js::halves 2'] };
  const files = { ...project(10), ...withLimit(10, [1, 2], '0.5') };
  expect((await verdictOn(files, withLimit(10, [1, 1], '0.5'), { task })).outcome).toBe('red');
});
