import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RatchetError } from '../../src/base/errors.ts';
import { pathMatcher } from '../../src/project/patterns.ts';
import { loadPolicy } from '../../src/project/policy.ts';
import { parsePolicyFile, parseTaskFile } from '../../src/project/schemas.ts';

const CLEAN = 'statement: Fix it\nf2p_visible: [test/a.js]\nproof: none\nis_canary: false\nbudget: { attempts: 3 }\n';

test.each([
  ['a byte-order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['a code fence and no-break spaces', `\`\`\`yaml\n${CLEAN.replace(': ', ':\u00A0')}\`\`\`\n`],
  ['a block list', CLEAN.replace(' [test/a.js]', '\n  - test/a.js')],
  ['one value for a list, with ./ and backslashes', CLEAN.replace('[test/a.js]', String.raw`.\test\a.js`)],
  ['capitals, quotes and words for truth', CLEAN.replace('none', 'None').replace('3', '"3"').replace('false', 'no')],
  ['keys left empty', `${CLEAN}allowed_paths:\nchecks:\n`],
])('a task with %s reads as the clean one', (_how, text) => {
  expect(parseTaskFile(text, 't')).toEqual(parseTaskFile(CLEAN, 't'));
});

test.each([
  ['budget:\n  atempts: 3\n', 'p:2 has the unknown key "budget.atempts"', 'did you mean attempts?'],
  [
    'checks:\n  test:\n    run: x\n    timeout: 3\n',
    'p:4 has the unknown key "checks.test.timeout"',
    'did you mean timeout_s?',
  ],
  ['\nbudget: { usd: lots }\n', 'p:2 gives "budget.usd" the value "lots"', 'expected number, received string'],
  ['setup: a\nsetup: b\n', 'p:2 is not valid YAML', 'indent with spaces'],
  ['copy: ../secrets\n', 'p:1 gives "copy.0"', 'inside the repository'],
])('%j is refused with its line', (text, message, hint) => {
  expect(() => parsePolicyFile(text, 'p')).toThrow(
    expect.objectContaining({ message: expect.stringContaining(message), hint: expect.stringContaining(hint) }),
  );
});

test('any text is read, or refused with an error of ours', () => {
  const pieces = fc.constantFrom(
    'checks',
    'test',
    'agent',
    'budget',
    ': ',
    '\n',
    '  ',
    '- ',
    '[',
    ']',
    '{',
    '}',
    '&a ',
    '*a',
    '"',
    '1',
    'null',
    '\t',
    '<<',
    '? ',
  );
  const isHandled = (words) => {
    try {
      return typeof parsePolicyFile(words.join(''), 'p') === 'object';
    } catch (error) {
      return error instanceof RatchetError;
    }
  };
  expect(
    fc.check(fc.property(fc.array(pieces, { maxLength: 14 }), isHandled), { seed: 1, numRuns: 1500 }).counterexample,
  ).toBeNull();
});

const scripts = (table, more) => JSON.stringify({ scripts: table, ...more });

test.each([
  [
    { 'package.json': scripts({ test: 'x', build: 'x', lint: 'x', typecheck: 'x' }) },
    ['npm test', 'npm run build', 'npm run typecheck', 'npm run lint'],
  ],
  [{ 'package.json': scripts({ test: 'npm run lint && x', lint: 'x' }), 'pnpm-lock.yaml': '' }, ['pnpm test']],
  [{ 'package.json': scripts({ test: 'x' }, { packageManager: 'yarn@4.0.0' }) }, ['yarn test']],
  [{ 'package.json': scripts({ test: 'x' }), 'bun.lock': '' }, ['bun run test']],
  [{ 'package.json': scripts({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  [{ 'pyproject.toml': '[tool.ruff]\n', 'tests/test_a.py': '' }, ['python3 -m pytest', 'ruff check .']],
  [
    {
      'package.json': scripts({ test: 'x', lint: 'x', build: 'x' }),
      'ratchet.yaml': 'checks: { lint: false, unit-test: y }',
    },
    ['npm run build', 'y'],
  ],
])('the checks of %j are %j', async (files, commands) => {
  const tree = {
    entries: new Map(Object.entries(files)),
    has: (path) => path in files,
    text: async (path) => files[path],
    parsed: (_paths, parse) => parse(),
  };
  expect((await loadPolicy(tree, '/nowhere')).checks.map(({ run }) => run)).toEqual(commands);
});

test('paths match as files, folders and globs', () => {
  const matches = pathMatcher(['src', 'docs/*.md', 'app/[id]/', '!src/gen']);
  const paths = ['src/a/.b', 'src2/a', 'docs/a.md', 'docs/a.txt', 'app/[id]/page.js', 'src/gen/x'];
  expect(paths.filter(matches)).toEqual(['src/a/.b', 'docs/a.md', 'app/[id]/page.js']);
});
