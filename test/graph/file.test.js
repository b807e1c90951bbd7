import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadGraph } from '../../src/flows/graph/load.ts';
import { tempFolder, writeFiles } from '../support/repos.js';

async function load(source, files = {}) {
  const folder = tempFolder();
  writeFiles(folder, { 'g.yaml': source, ...files });
  return { folder, ...(await loadGraph(join(folder, 'g.yaml'), folder)) };
}

const outline = ({ nodes }) => nodes.map(({ id, needs, task }) => [id, needs, task.statement, task.f2p_visible]);

test.each([
  ['a list', 'nodes:\n- {id: a, statement: A, tests: a.js}\n- {id: b, needs: [a], statement: B, f2p_visible: [b.js]}'],
  ['a bare list', '- {id: a, goal: A, tests: a.js}\n- {name: b, after: a, goal: B, tests: ./b.js}'],
  [
    'a mapping',
    'objectives:\n  a: {statement: A, tests: [a.js]}\n  b:\n    depends_on: a, a\n    task: {statement: B, tests: b.js}',
  ],
  ['task files', 'tasks:\n  a: {task: t/a.yaml}\n  b: {deps: a, task: t/a.yaml, statement: B, f2p_visible: b.js}'],
])('a graph may be written as %s', async (_form, source) => {
  expect(outline(await load(source, { 't/a.yaml': 'statement: A\nf2p_visible: a.js' }))).toEqual([
    ['a', [], 'A', ['a.js']],
    ['b', ['a'], 'B', ['b.js']],
  ]);
});

test('a node’s keys go over its task file’s, and those over the graph’s', async () => {
  const source =
    'budget: {attempts: 9, usd: 1, minutes: 3}\nlinear_attempts: 1\nnodes:\n  a: {task: t/a.yaml, budget: {usd: 2}}';
  const task = 'statement: A\nf2p_hidden: h.js\nhidden_dir: held\nbudget: {attempts: 4}';
  const { nodes, common, folder } = await load(source, { 't/a.yaml': task, 't/held/h.js': '' });
  expect(nodes[0]).toMatchObject({ linearAttempts: 1, task: { budget: { attempts: 4, usd: 2, minutes: 3 } } });
  expect(common.hidden_dir).toBe(join(folder, 't/held'));
});

const A = '- id: a\n  tests: a.js\n';

test.each([
  [`${A}- id: b\n  tests: b.js\n  needs:\n  - a\n  - aa`, 'graph-unknown-node', /:7 node "b" needs "aa"/, /mean a\?/],
  [`${A}  after: b\n- id: b\n  tests: b.js\n  needs: a`, 'graph-cycle', /:3 .* a needs b needs a/, /remove/],
  [`${A}${A}`, 'graph-duplicate-node', /:3 node "a"/, /another id/],
  [`${A}- id: b\n  statement: B`, 'graph-no-tests', /:3 node "b"/, /add tests/],
  [`${A}- tests: b.js`, 'graph-invalid', /:3 has a node with no id/, /add id/],
  [`${A}  task: Write the parser`, 'graph-invalid', /:3 names the task file/, /statement/],
  [`${A}  checks: {test: x}\n- {id: b, tests: b.js, checks: {test: y}}`, 'graph-invalid', /:4 .*checks.test/, /top/],
  ['nodes:\n  a:\n    tests: a.js\n    need: b', 'unknown-key', /:4 .*need/, /mean needs/],
  ['nodes:\n  - id: a\n    tests: a.js\n    budget: {attempts: many}', 'bad-value', /:4 /, /number/],
  ['nodes:\n  a:\n    goal: A', 'graph-no-tests', /:2 node "a"/, /add tests/],
  ['', 'graph-invalid', /0 nodes/, /under nodes/],
])('the fault in %j is %s, with its line', async (source, code, message, hint) => {
  await expect(load(source)).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
    hint: expect.stringMatching(hint),
  });
});
