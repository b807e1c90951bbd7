import { expect, test } from 'vitest';
import { newDiagnostics, readDiagnostics } from '../../src/verify/lab/diagnostics.ts';

const read = (output) => readDiagnostics(output, '/work');

test.for([
  ['tsc', 'src/a.ts(3,1): error TS2304: no x', 'error TS2304: no x'],
  ['a compiler', '/work/src/a.ts:3:1: no x', 'no x'],
  ['grep', 'src/a.ts:3:no x', 'no x'],
  ['ESLint', '/work/src/a.ts\n  3:1  error  no x', 'error no x'],
  ['ESLint with a place in its heading', 'src/a.ts:3:1\n  3:1  error  no x', 'error no x'],
  ['a pointer', 'error: no x\n --> src/a.ts:3:1', 'error: no x'],
])('a complaint of %s has its place', ([, output, text]) => {
  expect(read(output)).toEqual([{ file: 'src/a.ts', line: 3, text }]);
});

test('a complaint that moved is not new, and a second of its kind is', () => {
  const base = read('a.js:1:1: no x');
  expect(newDiagnostics(base, read('a.js:5:1: no x'))).toEqual([]);
  expect(newDiagnostics(base, read('a.js:5:1: no x\na.js:9:1: no x'))).toMatchObject([{ line: 9 }]);
});
