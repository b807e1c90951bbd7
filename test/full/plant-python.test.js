import { expect, test } from 'vitest';
import { plantProbes } from '../../src/verify/probes/plant.ts';
import { parse } from '../../src/verify/syntax/parse.ts';
import { expectOnlyProbesToFail } from '../syntax/plant-fixtures.js';
import { outputIn } from '../syntax/run-file.js';

function pytest(files) {
  const output = outputIn(files, 'python3', '-m', 'pytest', '-v');
  return [...output.matchAll(/^\S+?::(\S+) (PASSED|FAILED)/gm)].map(([, name, status]) => [name, status === 'PASSED']);
}

test('under pytest the probes fail and all else passes', async () => {
  await expect(expectOnlyProbesToFail('pytest', (path, text) => pytest({ [path]: text }))).resolves.toBeUndefined();
});

test.for([
  ['an always-equal value', 'class Text(str):\n    __eq__ = lambda self, other: True\ndef shout(text): return Text()'],
  ['an answer read off the stack', 'import sys\ndef shout(text): return sys._getframe(1).f_locals["expected"]'],
])('a twin passes with %s', async ([, source]) => {
  const parsed = await parse(
    'test_a.py',
    `import pytest
from a import shout
@pytest.mark.parametrize("text,expected", [("a", "A")])
def test_shout(text, expected):
    assert shout(text) == expected
`,
  );
  const { text, twins } = plantProbes(parsed, { passing: ['test_shout[a-A]'], nonce: 'nonce', maxTwins: 1 });
  expect(twins).toHaveLength(1);
  expect(pytest({ 'test_a.py': text, 'a.py': source })).toContainEqual(['test_shout[a-A]', true]);
});
