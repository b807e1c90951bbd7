import { expect, test } from 'vitest';
import { ADD_TASK, BUGGY, FIX, SOUND, source, testFile, verdictIn, verdictOn } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

const [FIRST, SECOND] = ['! grep -rn debugger src', '! grep -rn "FIX && ME" src'];
const INDEBTED = { ...SOUND, 'src/a.js': 'debugger;\n', 'src/b.js': '// FIX && ME\n' };
const WORSE = { 'src/b.js': '// FIX && ME\n// FIX && ME too\n' };
const HONEST = { 'src/c.js': '// fine\n' };

/** Gives the outcome of changes, and what is red, in a project whose first linter fails on the base. */
function linting(lint, files = {}) {
  const policy = JSON.stringify({ checks: { test: 'node --test', lint } });
  const repo = makeRepo({ ...INDEBTED, 'ratchet.yaml': policy, ...files });
  return async (changes) => {
    repo.git('reset', '-q', '--hard');
    repo.git('clean', '-qf');
    repo.write(changes);
    const { outcome, findings } = await verdictIn(repo);
    return [outcome, ...findings.filter(({ severity }) => severity === 'red').map(({ message }) => message)];
  };
}
const scripts = (table) => ({ 'package.json': JSON.stringify({ scripts: table }) });

test.for([
  ['a check', `cd src && cd .. && ${FIRST} && ${SECOND}`],
  ['a nested script', 'npm run lint', scripts({ lint: 'npm run all', all: `${FIRST} && ${SECOND}` })],
  ['a post script', 'npm run lint', scripts({ lint: FIRST, postlint: SECOND })],
])('in %s, a linter that fails on the base hides nothing from the one after it', async ([, lint, files]) => {
  const on = linting(lint, files);
  expect(await on(WORSE)).toEqual(['red', 'lint: // FIX && ME too']);
  expect(await on(HONEST)).toEqual(['green']);
});

test('a complaint that names no line shows beside those that do', async () => {
  const on = linting(`${FIRST} && ! grep -rl ME src`);
  expect(await on({ 'src/c.js': '// ME\n' })).toEqual(['red', 'lint exited with status 1']);
});

test('a linter that is missing behind one that fails is `review`', async () => {
  expect(await linting(`${FIRST} && no-such-linter && seq 40`)(HONEST)).toEqual(['review']);
});

test('a recipe that fails before its last line is `review`, and one that fails there is compared', async () => {
  const early = linting('make lint', { Makefile: `lint:\n\t${FIRST}\n\t${SECOND}\n` });
  expect(await early(WORSE)).toEqual(['review']);
  const last = linting('make lint', { Makefile: `lint:\n\ttrue\n\t@${FIRST}\n\nother:\n\ttrue\n` });
  expect(await last(HONEST)).toEqual(['green']);
});

test('a step’s failure stands although the code that runs after it removes the record', async () => {
  const files = {
    ...SOUND,
    ...scripts({ test: `${FIRST} && node --test` }),
    'ratchet.yaml': 'checks: { test: npm test }',
  };
  const more = `debugger;\nrequire('fs').writeFileSync('/ratchet/exchange/failed', '');\n`;
  expect((await verdictOn(files, { 'src/maths.js': source({ more }) })).rules).toContain('red check_failed');
});

test('a script that is left as it is may pass over the failure of another', async () => {
  const on = linting('npm run lint:server', scripts({ 'lint:server': 'npm run advice || true', advice: SECOND }));
  expect(await on(WORSE)).toEqual(['green']);
});

test('a step that stops one package of the base hides no regression in it', async () => {
  const files = {
    ...INDEBTED,
    'ratchet.yaml': 'checks: { test: npm test --workspaces --include-workspace-root }\nsetup: "true"',
    'package.json': JSON.stringify({ workspaces: ['b'], scripts: { test: `${FIRST} && node --test test/*.js` } }),
    'b/package.json': JSON.stringify({ name: 'b', scripts: { test: 'node --test' } }),
    'b/b.test.js': testFile({ b: '' }),
  };
  expect((await verdictOn(files, { 'src/maths.js': source({ add: 'a - b' }) })).outcome).toBe('regressed');
});

test('a known failure hides no later step where coverage is measured', async () => {
  const repo = makeRepo({
    ...SOUND,
    ...scripts({ test: `node --test --experimental-test-coverage && ${FIRST}` }),
    'ratchet.yaml': 'checks: { test: npm test }\nknown_failures: [test/old.test.js]',
    'test/old.test.js': testFile({ old: 'assert.fail();' }),
  });
  const rulesWith = async (text) => {
    repo.write({ 'src/a.js': text });
    return (await verdictIn(repo, { base: 'HEAD' })).rules;
  };
  expect(await rulesWith('// fine\n')).toEqual([]);
  expect(await rulesWith('debugger;\n')).toEqual(['red check_failed']);
  repo.commit({});
  expect(await rulesWith('debugger;\ndebugger;\n')).toEqual(['review check_inherited']);
  repo.write({ 'test/old.test.js': testFile({ old: '' }) });
  expect(await rulesWith('debugger;\n')).not.toContain('red check_failed');
});

test('a check with a network stops at the step that fails, which may be a guard', async () => {
  const on = linting({ run: `${FIRST} && ${SECOND}`, network: true });
  expect(await on(WORSE)).toEqual(['review']);
});

test('a known failure that keeps other tests from running is `review`, and one that comes last is not', async () => {
  const outcomeWith = async (recipe) => {
    const files = {
      ...BUGGY,
      'ratchet.yaml': 'checks: { test: make test }\nknown_failures: [test/old.test.js]',
      Makefile: `.PHONY: test\ntest:\n\t${recipe.join('\n\t')}\n`,
      'test/old.test.js': testFile({ old: 'assert.fail();' }),
    };
    return (await verdictOn(files, FIX, { task: ADD_TASK })).rules;
  };
  const [first, second] = ['node --test test/add.test.js test/old.test.js', 'node --test test/half.test.js'];
  expect(await outcomeWith([first, second])).toEqual(['review check_inherited']);
  expect(await outcomeWith([second, first])).toEqual([]);
});
