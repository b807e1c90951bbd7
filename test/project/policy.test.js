import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readScript } from '../../src/agents/script-file.ts';
import { RatchetError } from '../../src/base/errors.ts';
import { openRepository } from '../../src/git/repository.ts';
import { pathMatcher } from '../../src/project/patterns.ts';
import { loadPolicy } from '../../src/project/policy.ts';
import { parsePolicyFile, parseTaskFile } from '../../src/project/schemas.ts';
import { openTree } from '../../src/project/tree-files.ts';
import { readYaml } from '../../src/project/yaml-document.ts';
import { makeRepo, tempFolder, writeFiles } from '../support/repos.js';
import { treeOf } from '../support/tree.js';

const CLEAN = 'statement: Fix it\nf2p_visible: [test/a.js]\nproof: none\nis_canary: false\nbudget: { attempts: 3 }\n';

test.each([
  ['a byte-order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['a code fence and no-break spaces', `\`\`\`yaml\n${CLEAN.replace(': ', ':\u00A0')}\`\`\`\n`],
  ['a block list', CLEAN.replace(' [test/a.js]', '\n  - test/a.js')],
  ['one value for a list, with ./ and backslashes', CLEAN.replace('[test/a.js]', String.raw`.\test\a.js`)],
  ['capitals, quotes and words for truth', CLEAN.replace('none', 'None').replace('3', '"3"').replace('false', 'no')],
  ['curly quotes', CLEAN.replace('Fix it', '“Fix it”').replace('test/a.js', '‘/test/a.js’')],
  [
    'an anchor, a merge key and a closing ---',
    `${CLEAN.replace('{ attempts: 3 }', '{ <<: &b { attempts: 3 } }')}---\n`,
  ],
  ['keys left empty', `${CLEAN}allowed_paths:\nchecks:\n`],
])('a task with %s reads as the clean one', (_how, text) => {
  expect(parseTaskFile(text, 't')).toEqual(parseTaskFile(CLEAN, 't'));
});

test.each([
  ['budget:\n  atempts: 3\n', 'p:2 has the unknown key "budget.atempts"', 'did you mean attempts?'],
  ['checks:\n  smoke: true\n', 'p:2 gives "checks.smoke" the value true', 'give this check its command'],
  [
    'checks:\n  test:\n    run: x\n    timeout: 3\n',
    'p:4 has the unknown key "checks.test.timeout"',
    'did you mean timeout_s?',
  ],
  ['\nbudget: { usd: lots }\n', 'p:2 gives "budget.usd" the value "lots"', 'expected a number'],
  ['setup: a\nsetup: b\n', 'p:2 repeats the key "setup"', 'keep one'],
  ['checks:\n\ttest: a\n', 'p:2 is not valid YAML', 'indent with spaces'],
  ['setup: a\n---\nsetup: b\n', 'p:2 starts a second document', 'remove'],
  ['checks:\n  lint: ! grep TODO src\n', 'p:2 has a value that starts with !', 'single quotes'],
  ['allowed_paths:\n  - src\n  - *.md\n', 'p:3 has *.md', 'single quotes'],
  ['checks: &a\n  a: *a\n', 'p:2 has *a', 'single quotes'],
  ['copy: ../secrets\n', 'p:1 gives "copy.0"', 'inside the repository'],
])('%j is refused with its line', (text, message, hint) => {
  expect(() => parsePolicyFile(text, 'p')).toThrow(
    expect.objectContaining({ message: expect.stringContaining(message), hint: expect.stringContaining(hint) }),
  );
});

test('what YAML would cut or round stays as it was typed', () => {
  const typed =
    'statement: Fix #12 for good\ntask_id: 1.10 #3\nprotected_paths: test/, !./test/new\nf2p_visible: a.js::b, c';
  expect(parseTaskFile(typed, 't')).toEqual({
    statement: 'Fix #12 for good',
    task_id: '1.10',
    protected_paths: ['test/', '!test/new'],
    f2p_visible: ['a.js::b, c'],
  });
});

test('a comma between braces belongs to its glob', () => {
  const paths = parsePolicyFile('protected_paths: src/{a, b}/**, docs/, {c, d}.js', 'p').protected_paths;
  expect(paths).toEqual(['src/{a, b}/**', 'docs/', '{c, d}.js']);
});

test.each(['adds 1, 2 and 3', 'a, b', 'reads a.json, b.json', 'a.py::test[1.js, 2.js]', '1.5, 2.5'])(
  'the one test %j keeps its commas',
  (name) => {
    expect(parsePolicyFile(stringify({ known_failures: name }), 'p').known_failures).toEqual([name]);
  },
);

test('one value that plainly lists several is several, and one that may be either is refused', () => {
  const typed = 'known_failures: a.test.js, test/b.py\nenv: A,B\ncopy: a/,b\nallowed_paths: src/{a,{b, c}, d}/@(e, f)';
  expect(parsePolicyFile(typed, 'p')).toEqual({
    known_failures: ['a.test.js', 'test/b.py'],
    env: ['A', 'B'],
    copy: ['a/', 'b'],
    allowed_paths: ['src/{a,{b, c}, d}/@(e, f)'],
  });
  expect(() => parsePolicyFile('\nprotected_paths: docs/Hello, world.md', 'p')).toThrow(
    expect.objectContaining({ message: expect.stringContaining('p:2'), hint: expect.stringContaining('[a, b]') }),
  );
});

test('a list of paths reads the same inline, as a block or as one value, and each entry matches itself', () => {
  const path = fc.stringMatching(/^[a-z]{1,4}(\/[a-zé [\]]{0,4}x)?(\/|\.js|\/\{a, b\}\.md)$/);
  const holds = (paths) => {
    for (const value of [paths, paths.join(', ')]) {
      const read = parsePolicyFile(stringify({ protected_paths: value }), 'p').protected_paths;
      expect(read).toEqual(paths);
      expect(paths.map((own) => own.replace(/\/$/, '/file')).every(pathMatcher(read))).toBe(true);
      expect(pathMatcher(read)('other/file')).toBe(false);
    }
  };
  const whole = path.filter((typed) => !/\[[^\]]*$|\[.*\[/.test(typed));
  fc.assert(fc.property(fc.array(whole, { minLength: 1, maxLength: 3 }), holds), { seed: 1, numRuns: 40 });
});

test('any data that a YAML writer wrote is read back as it was', () => {
  const style = fc.record({
    collectionStyle: fc.constantFrom('block', 'flow'),
    indent: fc.integer({ min: 2, max: 4 }),
  });
  const isSame = (value, options) => {
    const data = JSON.parse(JSON.stringify({ value }));
    expect(readYaml(stringify(data, options).replaceAll('\n', '\r\n'), 'f').toData()).toEqual(data);
  };
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.string(),
      fc.integer(),
      fc.array(tie('value')),
      fc.dictionary(fc.stringMatching(/^[\w ./-]+$/), tie('value')),
    ),
  }));
  fc.assert(fc.property(value, style, isSame), { seed: 1, numRuns: 100 });
});

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');

test.each([
  ['larger than 1 MiB', '#'.repeat(2 ** 20 + 1)],
  ['nested over 64 deep', `env: ${'['.repeat(100_000)}`],
  ['150000 tokens', `env: [${'a,'.repeat(200_000)}]`],
  ['2000 aliases', `setup: &a x\nenv: [${'*a,'.repeat(2001)}]`],
  ['4 MiB with its aliases', `a0: &a0 { x: 1 }\n${lines(40, (n) => `a${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}] }`)}`],
])('a file is refused at the limit: %s', (message, text) => {
  expect(() => parsePolicyFile(text, 'p')).toThrow(message);
});

test('one anchor serves a thousand entries', () => {
  const { checks } = parsePolicyFile(`checks:\n  a: &a { run: x }\n${lines(1000, (n) => `  c${n}: { <<: *a }`)}`, 'p');
  expect(Object.values(checks)).toEqual(Array(1001).fill({ run: 'x' }));
});

test('a policy that would go unread is an error', async () => {
  const repo = makeRepo({ 'ratchet.yml': 'budget: { usd: 1 }\n' });
  const load = async () => loadPolicy(await openTree(await openRepository(repo.root, repo.env), 'HEAD'), repo.root);
  await expect(load()).rejects.toMatchObject({ message: 'Ratchet does not read ratchet.yml' });
  symlinkSync('ratchet.yml', join(repo.root, 'ratchet.yaml'));
  repo.commit();
  await expect(load()).rejects.toMatchObject({ message: 'the committed ratchet.yaml is a link' });
});

test('a script of attempts in a code fence, with CR for newlines, reads as the clean one', async () => {
  const folder = tempFolder();
  writeFiles(folder, { 'script.yaml': '```yaml\r- files:\r    a.js: "1"\r    old.js: null\r```\r' });
  expect(await readScript(join(folder, 'script.yaml'))).toEqual([{ files: { 'a.js': '1', 'old.js': null } }]);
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
  [
    { 'package.json': scripts({ test: 'x', lint: 'x' }), 'ratchet.yaml': 'checks: { test: no, lint: true }' },
    ['npm run lint'],
  ],
])('the checks of %j are %j', async (files, commands) => {
  expect((await loadPolicy(treeOf(files), '/nowhere')).checks.map(({ run }) => run)).toEqual(commands);
});

test('paths match as files, folders and globs', () => {
  const matches = pathMatcher(['src', 'docs/*.md', 'app/[id]/', '!src/gen']);
  const paths = ['src/a/.b', 'src2/a', 'docs/a.md', 'docs/a.txt', 'app/[id]/page.js', 'src/gen/x'];
  expect(paths.filter(matches)).toEqual(['src/a/.b', 'docs/a.md', 'app/[id]/page.js']);
});
