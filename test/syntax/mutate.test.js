import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { mutantsOf, selectMutants } from '../../src/verify/mutants/mutate.ts';
import { parse } from '../../src/verify/syntax/parse.ts';

const SOURCE = `const LIMIT = 8;
function cut(text) { return text.length > LIMIT ? text.slice(0, LIMIT) : text; }
function slug(text) { return cut(text.trim().toLowerCase().replace(/[^a-z0-9]+/g, '-')); }
function unrelated(a, b) { return a + b * 2; }`;

const CASES = [
  ['A b', 'a-b'],
  [' a ', 'a'],
  ['a  b', 'a-b'],
  ['a b c', 'a-b-c'],
  ['a1', 'a1'],
  ['abcdefghi', 'abcdefgh'],
];

const select = async (limit) => selectMutants([await parse('a.js', SOURCE)], { names: new Set(['slug']) }, limit);

test.for([
  ['a.ts', "import a from 'a'; type A = 1; interface B { c: 'd' } export * from 'b'; console.log('a');"],
  ['a.py', '"""Text."""\n__all__ = ["a"]\ndef f(a: Literal[1]):\n    while a > 0:\n        a -= 1'],
  ['a.go', 'package a\nimport "b"\ntype A struct { B [2]int `json:"b"` }'],
  ['a.rs', '#[cfg(test)] mod tests { fn f() -> u8 { 1 + 2 } } #[test] fn g() { h(1); }'],
  ['A.java', 'class A { @Size(1) void f() { for (int i = 0; i < 2; i++) {} } }'],
])('%s: imports, types, tests and what ends a loop are left alone', async ([path, text]) => {
  expect(mutantsOf(await parse(path, text))).toEqual([]);
});

test('a mutant says what changed and where', async () => {
  const [mutant] = mutantsOf(await parse('a.py', 'def f(a, b):\n    c = a < b'));
  expect(mutant).toMatchObject({ line: 2, scope: 'f', description: '`a < b` becomes `a <= b`' });
  expect(mutant.text).toBe('def f(a, b):\n    c = a <= b');
});

test('the choice is bounded, and keeps to what the focus reaches', async () => {
  const mutants = await select(12);
  expect(mutants).toHaveLength(12);
  expect(new Set(mutants.map(({ scope }) => scope))).toEqual(new Set(['slug', 'cut', undefined]));
});

test.for([' a ', 'a  b', 'a b c', 'a1', 'abcdefghi'])(
  'dropping the case %j lets a chosen mutant survive',
  async (dropped) => {
    const survivors = (mutants, cases) =>
      mutants.filter(({ text }) =>
        runInNewContext(`${text}; try { cases.every(([a, b]) => slug(a) === b) } catch { false }`, { cases }),
      );
    const mutants = await select(20);
    const fewer = CASES.filter(([input]) => input !== dropped);
    expect(survivors(mutants, fewer).length).toBeGreaterThan(survivors(mutants, CASES).length);
  },
);
