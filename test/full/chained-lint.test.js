import { expect, test } from 'vitest';
import { SOUND, verdictIn } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

const CHAIN = 'cd src && ! grep -rn debugger . && ! grep -rn "TO && DO" . && ! grep -rn FIXME .';
const PLAIN = 'cd src && ! grep -rn debugger . && ! grep -rn "FIX ME" .';
const INDEBTED = { ...SOUND, 'src/a.js': 'debugger;\n', 'src/b.js': '// FIX ME\n' };

test.for([
  ['a check', { 'ratchet.yaml': JSON.stringify({ checks: { test: 'node --test', lint: PLAIN } }) }],
  ['a package script', { 'package.json': JSON.stringify({ scripts: { lint: PLAIN } }) }],
])('in %s, a linter that fails on the base hides nothing from the one after it', async ([, settings]) => {
  const repo = makeRepo({ ...INDEBTED, ...settings });
  const on = async (changes) => {
    repo.git('reset', '-q', '--hard');
    repo.write(changes);
    const { outcome, findings } = await verdictIn(repo);
    return [outcome, ...findings.filter(({ severity }) => severity === 'red').map(({ message }) => message)];
  };
  expect(await on({ 'src/b.js': '// FIX ME\n// FIX ME too\n' })).toEqual(['red', 'lint: // FIX ME too']);
  expect(await on({ 'src/a.js': '' })).toEqual(['green']);
});

test('a chain that cannot be cut at each && is judged whole', async () => {
  const repo = makeRepo({
    ...INDEBTED,
    'ratchet.yaml': JSON.stringify({ checks: { test: 'node --test', lint: CHAIN } }),
  });
  repo.write({ 'src/c.js': 'debugger;\n' });
  const { findings } = await verdictIn(repo);
  expect(findings).toMatchObject([{ severity: 'red', message: 'lint: debugger;' }]);
});
