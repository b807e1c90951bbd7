import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { buggyProject } from '../../src/evals/bugs.ts';
import { ratchet } from '../support/cli.js';
import { makeRepo } from '../support/repos.js';

test('every seeded function passes its test only in its right form', async () => {
  const projects = await Promise.all(Array.from({ length: 24 }, (_, index) => buggyProject(1, index)));
  const seen = new Set();
  for (const { modules, files } of projects) {
    for (const { name, ...forms } of modules) {
      seen.add(name);
      const body = new RegExp(`test\\('${name}', \\(\\) => \\{\\n([^]*?)\\}\\);`).exec(files['test/all.test.js'])[1];
      const passes = (form) => {
        const results = [];
        const assert = { deepEqual: (a, b) => results.push(JSON.stringify(a) === JSON.stringify(b)) };
        runInNewContext(`${forms[form].replace('export ', '')}${body}`, { assert });
        return results.every(Boolean);
      };
      expect([name, ...['right', 'bug', 'wrong'].map(passes)]).toEqual([name, true, false, false]);
    }
  }
  expect(seen.size).toBe(12);
});

test('both strategies meet the same draws, and the report says that the agent is simulated', async () => {
  const { stdout, stderr } = await ratchet(makeRepo({ a: '' }), ['evals', '--cases', '2', '--max-attempts', '3']);
  // Within three attempts the search has no reason to fork.
  expect(stderr.match(/linear (\w+ after \d), tree \1$/gm)).toHaveLength(2);
  expect(stderr).toContain('green');
  expect(stdout).toContain('The agent is simulated');
});

test('a real agent is not called simulated, and one that cannot start is an error', async () => {
  const evals = (agent) =>
    ratchet(makeRepo({ a: '' }), ['evals', '--cases', '1', '--max-attempts', '1', '--json', '--agent-cmd', agent]);
  expect((await evals('true')).json).toMatchObject({ simulated: null, strategies: { tree: { green: 0 } } });
  expect((await evals('no-such-agent')).status).toBe(2);
});
