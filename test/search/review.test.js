import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { ratchet } from '../support/cli.js';
import { BUGGY, FIXING, agentOf } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

const says = (name, text) => `echo '${text}' > $RATCHET_OUTBOX/${name}.md`;
const AUTHOR = `cat > $RATCHET_OUTBOX/summary.md; ${FIXING}; echo "// $RATCHET_ATTEMPT" >> src/maths.js`;

function reviewed(reviewer, options = {}) {
  const repo = makeRepo(BUGGY);
  return run({
    repo: repo.root,
    env: repo.env,
    agent: { command: AUTHOR },
    reviewer: { command: reviewer },
    ...options,
  });
}

test('a blocking finding goes into the next briefing, and the reviewer’s edits go nowhere', async () => {
  const block = `grep -q '+exports.add' && ${says('blocking-a', 'No overflow check')}; ${says('finding-b', 'Name it sum')}`;
  const repo = makeRepo({
    ...BUGGY,
    'ratchet.yaml': JSON.stringify({
      checks: { test: 'node --test' },
      review: { command: `touch planted; ${agentOf(block, says('finding-c', '# name it Sum.'))}` },
    }),
  });
  const { json } = await ratchet(repo, ['run', '--json', '--agent-cmd', AUTHOR]);
  expect(json).toMatchObject({ outcome: 'green', attempts: 2, review: { blocking: [], advisory: [] } });
  expect(json.review.settled.toSorted()).toEqual(['Name it sum', 'No overflow check']);
  expect(json.summary).toMatch(/holds it back until these are mended\s+- No overflow check/);
  expect(repo.git('diff', '--name-only', 'HEAD', json.commit)).toBe('src/maths.js');
});

test('the same finding twice stops the loop, and leaves the work to a person', async () => {
  expect(await reviewed(says('blocking-a', 'Still wrong'))).toMatchObject({
    outcome: 'review',
    stopped: 'review',
    attempts: 2,
    verdict: { outcome: 'green' },
    message: expect.stringContaining('Still wrong'),
  });
});

test('a reviewer that fails holds the work back, and one that praises red work changes nothing', async () => {
  expect((await reviewed('exit 1', { maxAttempts: 1 })).outcome).toBe('review');
  const praised = await reviewed(says('summary', 'Approved'), { agent: { command: 'touch x' }, maxAttempts: 1 });
  expect(praised).toMatchObject({ outcome: 'red', review: null });
});

test('a finding is not settled by a review that failed, nor by a sibling’s', async () => {
  const block = (title) => says('blocking-a', title);
  const crashed = await reviewed(agentOf(block('Hard-coded'), 'exit 1', block('Hard-coded')), { maxAttempts: 3 });
  expect(crashed).toMatchObject({ outcome: 'review', attempts: 3 });
  const forked = await reviewed(agentOf(block('One'), block('Other'), block('One')), { maxAttempts: 3, parallel: 3 });
  expect(forked).toMatchObject({ outcome: 'review', attempts: 3 });
});
