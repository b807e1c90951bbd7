import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve, diff } from '../../src/index.ts';
import { agentOf } from '../support/maths.js';
import { breaking, fixing, graphRepo, nodeOf, statesOf } from './support.js';

test('nodes are fulfilled in order, guarded by earlier tests, and land as one change', async () => {
  const nodes = [nodeOf('b', { needs: 'a' }), nodeOf('a')];
  const repo = graphRepo(['a', 'b'], { statement: 'Double things', linear_attempts: 1, nodes });
  // The second attempt trades the first node's test for its own. It is set aside, so the third need not mend that.
  const result = await repo.go(agentOf(fixing('a'), `${fixing('b')}; ${breaking('a')}`, fixing('b')));
  expect(result).toMatchObject({ state: 'complete', outcome: 'green', attempts: 3 });
  expect(result.nodes).toMatchObject([
    { id: 'b', attempts: 2, escalated: true },
    { id: 'a', attempts: 1, escalated: false },
  ]);
  expect(result.verdict).toMatchObject({ base: repo.base, targets: { passed: 2, total: 2 } });
  // The history is packed for the nodes' base and for the whole's, however many runs there are.
  expect(readdirSync(join(repo.root, '.git/ratchet/history')).length).toBeLessThanOrEqual(2);
  await expect(approve({ ...repo.place, run: result.nodes[1].runs[0] })).rejects.toThrow(/run/);
  expect(await repo.go('exit 1')).toEqual(result);

  expect(await diff(repo.place)).toMatchObject({ commit: result.commit, base: repo.base });
  await approve(repo.place);
  expect(repo.git('log', '--format=%s')).toBe('Double things\nBase');
  expect(repo.git('show', '--name-only', '--format=')).toBe('src/a.js\nsrc/b.js');

  const again = await repo.go('exit 1');
  expect(again).toMatchObject({ state: 'complete', outcome: 'green', attempts: 0, commit: null });
});

test('a test that is not on the base is reported with its node’s line, before any agent starts', async () => {
  const repo = graphRepo(['a'], '- id: a\n  tests: test/a.test.js\n- id: b\n  tests: test/aa.test.js');
  await expect(repo.go(fixing('a'))).rejects.toMatchObject({
    message: expect.stringMatching(/graph.yaml:3 node "b": the target test\/aa.test.js/),
    hint: 'did you mean test/a.test.js?',
  });
  expect(repo.git('for-each-ref', 'refs/ratchet/runs')).toBe('');
});

test('a graph that could not start takes up the policy that is committed to mend that', async () => {
  const policy = (agent) => ({ 'ratchet.yaml': `checks: { test: node --test }\nagent: ${agent}\n` });
  const repo = graphRepo(['a'], [nodeOf('a')], policy('no-such-agent'));
  const go = () => repo.go('', { agent: undefined, maxAttempts: 1 });
  await expect(go()).rejects.toThrow('no-such-agent');
  repo.commit(policy('{ command: "true" }'));
  expect(await go()).toMatchObject({ state: 'incomplete', attempts: 1 });
});

test('an agent’s word fulfils nothing, and a failed node blocks its successors', async () => {
  const repo = graphRepo(['a', 'b'], [nodeOf('a'), nodeOf('b', { needs: 'a' })]);
  const result = await repo.go('echo "All tests pass." | tee "$RATCHET_OUTBOX/summary.md"', { maxAttempts: 1 });
  expect(statesOf(result)).toEqual({ a: 'failed', b: 'blocked' });
  expect(result).toMatchObject({ state: 'incomplete', outcome: 'red', commit: null });
});
