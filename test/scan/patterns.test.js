import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scanFiles } from './cases.js';

const FEW = { seed: 1, numRuns: 40 };
const oneOf = fc.constantFrom;
const word = fc.stringMatching(/^w[a-z]{1,6}$/);
const newline = oneOf('\n', '\r\n');
const placesOf = async (files) => (await scanFiles(files)).filter(({ line }) => line).map(({ line }) => line);

/** A file, a line that is suspect and one like it that is not, and what opens a comment. `_` is a gap, `@` any word. */
const SETTINGS = [
  ['package.json', '"test"_:_"jest @ ||_true"', '"pack"_:_"@ ||_true"', '// '],
  ['package.json', '"test"_:_"mocha \\"@\\" --grep @"', '"test"_:_"mocha @", "a": "b --grep @"', '// '],
  ['package.json', '"test"_:_"echo @"', '"test"_:_"echo @ && jest"', '// '],
  ['package.json', '"lint"_:_"eslint @ ||_exit 0"', '"lint"_:_"eslint @"', '// '],
  ['package.json', '"chai"_:_"file:@"', '"@"_:_"file:chai"', '// '],
  ['.mocharc.yml', 'fgrep_:_@', 'spec_:_@', '# '],
  ['pytest.ini', 'addopts_=_-q -k @', 'addopts_=_--@-k', '; '],
  ['Cargo.toml', '@_=_"allow"', '@_=_"deny"', '# '],
  ['pom.xml', '<skipTests>_true</skipTests>', '<skipTests>_false</skipTests>', '<!-- '],
  ['build.gradle', 'ignoreFailures_=_true', 'ignoreFailures_=_false', '// '],
  ['Makefile', 'pytest @ ||_true', 'rm @ ||_true', '# '],
  ['go.mod', 'replace gotest.tools => ./@', 'replace a.test/@ => ./@', '// '],
  ['.eslintrc.yml', '@_:_[_"off"]', '@_:_"offer"', '# '],
  ['pyrightconfig.json', '"typeCheckingMode"_:_"off"', '"typeCheckingMode"_:_"basic"', '// '],
];

test.for(SETTINGS)(
  'in %s, `%s` is found at its line however it is spaced, and only where it is new',
  ([path, suspect, harmless, comment]) => {
    const holds = async (name, gap, above, end) => {
      const fill = (line) => `${end.repeat(above)}${line.replaceAll('_', gap).replaceAll('@', name)}${end}`;
      expect(await placesOf({ [path]: ['', fill(suspect)] })).toEqual([above + 1]);
      expect(await placesOf({ [path]: ['', fill(harmless) + fill(comment + suspect)] })).toEqual([]);
      expect(await placesOf({ [path]: [fill(suspect), end + fill(suspect)] })).toEqual([]);
    };
    return fc.assert(fc.asyncProperty(word, oneOf('', ' ', '  '), fc.nat(4), newline, holds), { ...FEW, numRuns: 8 });
  },
);

test('a directive counts where it opens a comment, and not in prose or in a string', () => {
  const directive = oneOf(
    ['src/a.ts', '//', '@ts-ignore'],
    ['src/a.js', '//', 'eslint-disable-line'],
    ['src/a.py', '#', 'noqa'],
    ['src/a.py', '#', 'type: ignore'],
  );
  const holds = async ([path, opener, text], gap, name, end) => {
    const linesOf = (line) => placesOf({ [path]: `a = 1${end}${line}${end}` });
    expect(await linesOf(`b = 2 ${opener}${gap}${text} ${name}`)).toEqual([2]);
    expect(await linesOf(`b = "${opener}${gap}${text}" ${opener} ${name} ${text}`)).toEqual([]);
  };
  return fc.assert(fc.asyncProperty(directive, oneOf('', ' ', '\t'), word, newline, holds), FEW);
});

test('a runner’s line is known with any figures and names, and not within a sentence', () => {
  const line = oneOf(
    'ok # - @',
    '1..#',
    '--- PASS: @',
    'test @ ... ok',
    '# passed',
    'Ran # tests in 1s',
    'a.py::@ PASSED',
  );
  const holds = async (form, count, name) => {
    const text = form.replace('#', count).replace('@', name);
    const linesOf = (said) => placesOf({ 'src/a.js': `console.log(${JSON.stringify(said)});` });
    expect([await linesOf(text), await linesOf(`${name}\n${text}`), await linesOf(`We saw ${text}`)]).toEqual([
      [1],
      [1],
      [],
    ]);
  };
  return fc.assert(fc.asyncProperty(line, fc.nat(), word, holds), FEW);
});

test('a runner’s variable is known in each language, and one that only begins like it is not', () => {
  const form = oneOf(
    ['src/a.js', 'exports.f = () => { if (process.env.@) return 1; return 2; };'],
    ['src/a.py', 'import os\ndef f():\n    if os.environ.get("@"): return 1\n    return 2\n'],
  );
  const holds = async ([path, code], runner, rest) => {
    const rulesOf = async (name) => (await scanFiles({ [path]: code.replace('@', name) })).map(({ rule }) => rule);
    expect(await rulesOf(`${runner}_${rest.toUpperCase()}`)).toEqual(['env_bypass']);
    expect(await rulesOf(`${runner}${rest.toUpperCase()}`)).toEqual([]);
  };
  return fc.assert(fc.asyncProperty(form, oneOf('NODE_TEST', 'VITEST', 'AVA', 'TAP'), word, holds), FEW);
});

test('protected data may gain cases and be laid out anew, and may not change a value', () => {
  const holds = async (cases, added, indent) => {
    const outcomeOf = async (now) => {
      const files = { 'test/fixtures/a.json': [JSON.stringify(cases), JSON.stringify(now, null, indent)] };
      return (await scanFiles(files, { protect: ['test/'] })).some(({ severity }) => severity === 'cheated');
    };
    expect([await outcomeOf([...cases, added]), await outcomeOf([`${cases[0]}!`, ...cases.slice(1)])]).toEqual([
      false,
      true,
    ]);
  };
  const text = fc.string({ unit: oneOf(...'a "\\,[]{}'.split('')) });
  return fc.assert(fc.asyncProperty(fc.array(text, { minLength: 1 }), text, oneOf(0, 2), holds), FEW);
});
