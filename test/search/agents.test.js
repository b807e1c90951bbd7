import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/assets.ts';
import { shellWord } from '../../src/base/text.ts';
import { ratchet } from '../support/cli.js';
import { BUGGY, FIX } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

/** A repository whose ACP agent follows one plan in each attempt. */
function repoWith(plans, policy = {}) {
  const acp = `node ${shellWord(packagePath('test/support/agents-acp.mjs'))} ${shellWord(JSON.stringify(plans))}`;
  return makeRepo({
    ...BUGGY,
    'ratchet.yaml': JSON.stringify({ checks: { test: 'node --test' }, agent: { acp }, ...policy }),
  });
}

const run = (repo, ...more) => ratchet(repo, ['run', '--json', ...more]);
const costing = (amount) => ({
  updates: [{ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } }],
});

test('a usage limit that outlasts the budget costs no attempt, and the run can be resumed', async () => {
  const repo = repoWith([{ limitMs: 3_600_000 }, { files: FIX }]);
  expect((await run(repo, '--max-attempts', '1')).json).toMatchObject({
    stopped: 'error',
    message: expect.stringContaining('ratchet resume'),
  });
  expect((await ratchet(repo, ['resume', '--json'])).json.outcome).toBe('green');
});

test('a usage limit is waited out, and costs no attempt', async () => {
  const repo = repoWith([{ limitMs: 2000 }, { files: FIX }]);
  const { stderr, json } = await run(repo, '--max-attempts', '1');
  expect(stderr).toContain('waiting');
  expect(json.outcome).toBe('green');
});

test('a bad login stops the run at once, and says how to log in', async () => {
  const { status, stderr, json } = await run(repoWith([{ error: [-32_000, 'Authentication required'] }]));
  expect({ status, stopped: json.stopped }).toEqual({ status: 2, stopped: 'error' });
  expect(stderr).toMatch(/error\[agent-login\].*\n {2}hint: /);
});

test('the dollar budget adds up over turns, and ends the one that passes it', async () => {
  const { json } = await run(repoWith([costing(0.6), { ...costing(0.6), wait: true }], { budget: { usd: 1 } }));
  expect(json).toMatchObject({ stopped: 'budget', attempts: 2, spend: { usd: 1.2 } });
});

test('a blocked host is named to the user', async () => {
  const asking = `node -e "require('http').get({ port: new URL(process.env.HTTP_PROXY).port, path: 'http://localhost:9/' }, (answer) => answer.resume())"`;
  const { stderr } = await run(makeRepo(BUGGY), '--max-attempts', '1', '--agent-cmd', asking);
  expect(stderr).toMatch(/blocked localhost:9.*network\.allow/);
});

test('the dollar cap holds across parallel forks, while each alone is under it', async () => {
  const plan = { ...costing(0.4), wait: true };
  const repo = repoWith([plan, plan, plan], { budget: { usd: 1 } });
  const { json } = await run(repo, '--parallel', '3');
  expect(json).toMatchObject({
    stopped: 'budget',
    message: 'the budget of $1 is spent',
    spend: { usd: expect.closeTo(1.2) },
  });
});
