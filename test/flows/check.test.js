import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseDurationMs } from '../../src/flows/duration.ts';
import { NEEDS_KEYS, parseGraphFile } from '../../src/flows/graph/schema.ts';
import { parseFlow } from '../../src/flows/load.ts';

const faultsOf = (source) => parseFlow(source, 'f.yaml').diagnostics?.map(({ code, line }) => `${code} ${line}`);
const withStep = (keys) => `steps:\n  - { id: a, run: x, done_when: x }\n  - { id: b, ${keys} }\n`;

test('every fault is reported at once, with its code and line', () => {
  const source = `steps:
  - id: fetch
    needs: [publish]
    run: ./fetch.sh
  - id: publish
    needs:
      - fetch
      - fetsh
    run: ./publish.sh
    done_when: ./live.sh
    loop:
      until: ./drained.sh
      max: unbounded
`;
  expect(faultsOf(source)).toEqual([
    'flow-no-post-condition 2',
    'flow-cycle 3',
    'flow-unknown-name 8',
    'flow-unbounded-loop 13',
  ]);
  expect(parseFlow(source, 'f.yaml').diagnostics.slice(1, 3)).toMatchObject([
    { message: 'f.yaml:3 steps form a cycle: fetch needs publish needs fetch' },
    { hint: 'did you mean fetch?' },
  ]);
});

test.each([
  ['needs: b, run: x, done_when: x', 'flow-cycle'],
  ['source: constructor, run: x, done_when: x', 'flow-unknown-name'],
  ['done_when: x', 'flow-step-kind'],
  ['run: x, task: t.yaml, done_when: x', 'flow-step-kind'],
  ['task: t.yaml, observe: x, done_when: x', 'flow-step-kind'],
  ['task: t.yaml', 'flow-no-post-condition'],
  ['run: x, done_when: x, loop: { until: x }', 'flow-unbounded-loop'],
  ['run: x, done_when: x, loop: { until: x, max: .inf }', 'bad-value'],
  ['run: x, done_when: x, loop: { until: x, max: unbounded, fuel: lots }', 'bad-value'],
  ['run: x, done_wen: x', 'unknown-key'],
])('a step with %s is refused as %s', (keys, code) => {
  expect(faultsOf(withStep(keys))).toEqual([`${code} 3`]);
});

test('two steps cannot share an id', () => {
  expect(faultsOf(withStep('human: Go?').replace('id: b', 'id: a'))).toEqual(['flow-duplicate-step 3']);
});

test.each(['', 'steps: []', 'steps: [ ~ ]', '- id: a'])('"%s" is no flow', (source) => {
  expect(faultsOf(source)).toEqual(['bad-value 1']);
});

test.each(['human: Go?', 'run: x, done_when: true, loop: { until: x, max: unbounded, fuel: 1h }'])(
  'a step with %s is accepted',
  (keys) => {
    expect(faultsOf(withStep(keys))).toBeUndefined();
  },
);

test('a length of time is read exactly, or not at all', () => {
  const typed = ['90', '1.5m', '1h30m', '2 Days', '500ms', '1h30', '1 month', '-1h', ''];
  expect(typed.map(parseDurationMs)).toEqual([90_000, 90_000, 5_400_000, 172_800_000, ...Array(5).fill(undefined)]);
});

test('a length of time is the sum of its parts, however they are spelt', () => {
  const units = Object.entries({ s: 1, ' seconds': 1, min: 60, ' Minutes': 60, H: 3600, ' day': 86_400, w: 604_800 });
  const parts = fc.array(fc.tuple(fc.nat(999), fc.constantFrom(...units)), { minLength: 1 });
  const property = fc.property(parts, fc.constantFrom('', ' '), (drawn, gap) => {
    const typed = drawn.map(([count, [unit]]) => `${count}${unit}`).join(gap);
    expect(parseDurationMs(typed)).toBe(drawn.reduce((sum, [count, [, seconds]]) => sum + count * seconds * 1000, 0));
    expect(parseDurationMs(`${typed}${gap}?`)).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});

test('what no shell could be given is refused with its line, and a flood of faults is cut short', () => {
  expect(faultsOf(withStep(`run: ${'x'.repeat(100_001)}, done_when: x`))).toEqual(['bad-value 3']);
  expect(faultsOf(withStep(String.raw`run: x, done_when: "a\0b"`))).toEqual(['bad-value 3']);
  expect(faultsOf(withStep(`human: Go?, needs: [${'z,'.repeat(500)}]`))).toHaveLength(100);
});

test('a time that cannot be read is quoted, and not called missing', () => {
  const source = withStep('human: Go?, loop: { until: x, max: 2, fuel: 2 hrs }');
  expect(parseFlow(source, 'f.yaml').diagnostics).toMatchObject([
    { message: expect.stringContaining('"2 hrs"'), hint: 'expected a time such as 90s or 2h' },
  ]);
});

test('a name in another case gets a hint', () => {
  const source = withStep('needs: fetch, human: Go?').replace('id: a', 'id: FETCH');
  expect(parseFlow(source, 'f.yaml').diagnostics).toMatchObject([{ hint: 'did you mean FETCH?' }]);
});

/** Steps that need only earlier ones, with any text for a command. */
const drawnSteps = fc
  .array(fc.tuple(fc.string({ minLength: 1 }), fc.nat()), { minLength: 1, maxLength: 5 })
  .map((all) =>
    all.map(([text, need], at) => ({ id: `s${at}`, text: `echo ${text}.`, needs: at ? [`s${need % at}`] : [] })),
  );
const savedAs = fc.record({ collectionStyle: fc.constantFrom('block', 'flow'), end: fc.constantFrom('\n', '\r\n') });
const saved = (data, { end, ...style }) => stringify(data, style).replaceAll('\n', end);

test('a flow reads back as it was written, in any style, and a wrong need is found on its line', () => {
  const property = fc.property(drawnSteps, savedAs, (drawn, style) => {
    const steps = drawn.map(({ id, text, needs }) => ({ id, run: text, done_when: 'x', needs: needs[0] }));
    const read = parseFlow(saved({ steps }, style), 'f.yaml').flow.steps;
    expect(read.map(({ id, action, needs }) => ({ id, text: action.run, needs }))).toEqual(drawn);
    const wrong = saved({ steps: [...steps, { id: 'last', human: 'Go?', needs: 'absent' }] }, style);
    expect(faultsOf(wrong)).toEqual([`flow-unknown-name ${wrong.split('absent')[0].split('\n').length}`]);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a graph has the same nodes as a list, a mapping or under any of its keys', () => {
  const forms = fc.constantFrom(
    (nodes) => nodes,
    (nodes) => ({ steps: nodes }),
    (nodes) => ({ objectives: Object.fromEntries(nodes.map(({ id, ...node }) => [id, node])) }),
  );
  const property = fc.property(
    drawnSteps,
    savedAs,
    forms,
    fc.constantFrom(...NEEDS_KEYS),
    (drawn, style, form, key) => {
      const nodes = drawn.map(({ id, text, needs }) => ({ id, statement: text, [key]: needs }));
      const { entries } = parseGraphFile(saved(form(nodes), style), 'g.yaml');
      expect(entries.map(({ id, entry }) => ({ id, text: entry.statement, needs: entry[key] }))).toEqual(drawn);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
});
