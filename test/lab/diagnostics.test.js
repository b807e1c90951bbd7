import fc from 'fast-check';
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

test('a complaint that points at a line which moved is not new', () => {
  const at = (line) => read(`a.py:${line + 4}: error: "x" already defined on line ${line}`);
  expect(newDiagnostics(at(3), at(8))).toEqual([]);
});

test('every layout of the same complaints reads the same', () => {
  const file = fc.stringMatching(/^(src\/)?[a-zé]{1,6}( [a-z]{1,3})?\.(ts|py|rs)$/);
  const complaint = fc.record({
    file,
    line: fc.integer({ min: 1, max: 99_999 }),
    text: fc.stringMatching(/^[a-z]{2,8}( [a-z'`]{1,8}){0,3}$/),
  });
  const layout = fc.constantFrom(
    (found) => `${found.file}(${found.line},2): ${found.text}`,
    (found) => `\u001B[31m/work/${found.file}\u001B[0m:${found.line}:2: ${found.text}`,
    (found) => `${found.file}\r\n  ${found.line}:2  ${found.text}\r`,
    (found) => `${found.text}\n  --> ${found.file}:${found.line}:2`,
  );
  const property = fc.property(fc.array(complaint, { minLength: 1 }), layout, (complaints, write) => {
    expect(read(complaints.map(write).join('\n'))).toEqual(complaints);
  });
  fc.assert(property, { seed: 1 });
});

test('past 50,000 complaints none is given, so that a new one cannot hide behind the cut', () => {
  expect(read('a.js:1:1: no x\n'.repeat(50_000))).toHaveLength(50_000);
  expect(read('a.js:1:1: no x\n'.repeat(50_001))).toEqual([]);
});

test.for([(name) => `@x/${name}:lint: `, (name) => `packages/${name} lint: `])(
  'tasks that write across one another keep their own complaints',
  (label) => {
    const lines = [
      ['a', 'a.ts'],
      ['b', 'b.ts'],
      ['a', '  1:1 no x'],
      ['b', '  2:1 no y'],
    ];
    expect(read(lines.map(([name, line]) => label(name) + line).join('\n'))).toMatchObject([
      { file: 'a.ts', line: 1, text: 'no x' },
      { file: 'b.ts', line: 2, text: 'no y' },
    ]);
  },
);

test('another hash or duration is no new complaint', () => {
  expect(
    newDiagnostics(read('executing ca642a3d046bb38e\nin 950ms'), read('executing f26bb60c81cf4934\nin 1.2s')),
  ).toEqual([]);
});

const labelled = (label) => (name, lines) => lines.map((line) => label(name) + line);
const headed = (heading) => (name, lines) => ['', heading(name), '', ...lines];

/** What each task runner makes of a package's lines. */
const TASK_RUNNERS = {
  Turborepo: labelled((name) => `@x/${name}:lint: `),
  pnpm: (name, lines) => [`${name} lint$ tsc`, ...lines.map((line) => `${name} lint: ${line}`)],
  Bun: labelled((name) => `@x/${name} lint: `),
  concurrently: labelled((name) => `[${name}] `),
  Yarn: labelled((name) => `[@x/${name}]: `),
  'Yarn 1': headed((name) => `> ${name}\nyarn run v1.22.22`),
  npm: headed((name) => `> @x/${name}@1.0.0 lint\n> tsc`),
  'npm, without versions': headed(() => '> lint\n> tsc'),
  Nx: headed((name) => `> nx run ${name}:lint`),
  make: headed((name) => `make[1]: Entering directory '/work/${name}'`),
};

test.for(Object.keys(TASK_RUNNERS))('under %s, a complaint is new where its own package has more of it', (runner) => {
  const counts = fc.array(fc.nat(2), { minLength: 3, maxLength: 3 });
  const complaint = fc.constantFrom(['src/a.ts(3,1): no x'], ['src/a.ts', '  3:1  no x'], ['Unformatted: src/a.ts']);
  const property = fc.property(counts, counts, complaint, (before, after, lines) => {
    const output = (each) => each.flatMap((n, at) => TASK_RUNNERS[runner]('abc'[at], Array(n).fill(lines).flat()));
    const fresh = newDiagnostics(read(output(before).join('\n')), read(output(after).join('\n')));
    const added = after.reduce((sum, count, at) => sum + Math.max(0, count - before[at]), 0);
    expect(fresh.filter(({ text }) => /no x|Unformatted/.test(text))).toHaveLength(added);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a complaint is not new when its file moves within its package, or its only package is renamed', () => {
  const changes = [
    { path: 'packages/a/src/old.ts', before: {} },
    { path: 'packages/a/src/new.ts', after: {} },
  ];
  const at = (name) => read(`a:lint: src/${name}.ts:1:1: no x`);
  expect(newDiagnostics(at('old'), at('new'), changes)).toEqual([]);
  const named = (name) => read(`> ${name}@1.0.0 lint\n> tsc\n\na.ts:1:1: no x`);
  expect(newDiagnostics(named('old'), named('new'))).toEqual([]);
});
