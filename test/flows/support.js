import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { flowStatus, runFlow, settleFlow } from '../../src/flows/flows.ts';
import { makeRepo } from '../support/repos.js';

/** A repository with `flow` in flow.yaml. */
export function repoWithFlow(flow, files = {}) {
  const made = makeRepo({ 'flow.yaml': stringify({ name: 'job', ...flow }), ...files });
  const options = { repo: made.root, env: made.env, file: join(made.root, 'flow.yaml') };
  return {
    ...made,
    run: (more) => runFlow({ ...options, ...more }),
    status: (more) => flowStatus({ ...options, ...more }),
    settle: (step, answer, note) => settleFlow({ ...options, step, answer, note }),
    lines: (path) => {
      const file = join(made.root, path);
      return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    },
  };
}

/** A step that adds its id to `log`. */
export function logging(id, more) {
  return { id, run: `echo ${id} >> log`, done_when: `grep -qx ${id} log`, ...more };
}

export function statesOf({ steps }) {
  return Object.fromEntries(steps.map(({ id, state }) => [id, state]));
}

/** A project whose one test passes once src/value.js holds 3, and a task that asks for that. */
export const COUNTING_PROJECT = {
  'package.json': '{ "type": "module" }',
  'ratchet.yaml': 'checks:\n  test: node --test\n',
  'task.yaml': 'statement: Make the value 3\nf2p_visible: [test/value.test.js]\n',
  'src/value.js': 'export const value = 0;\n',
  'test/value.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { value } from '../src/value.js';
test('value', () => assert.equal(value, 3));
`,
};
