import { expect, test } from 'vitest';
import { logging, repoWithFlow } from './support.js';

/** A flow whose agent step meets a run in each given state. `resumed` lists the run that each try went on with. */
function flowWithTask(done_when) {
  const next = logging('next', { needs: 'fix', run: 'echo $RATCHET_FROM_FIX >> log', done_when: 'test -s log' });
  const flow = repoWithFlow({ steps: [{ id: 'fix', task: 'task.yaml', done_when }, next] });
  const resumed = [];
  const meet = async (state) => {
    const pursue = async (work) => {
      const run = work.run ?? `run-${resumed.length + 1}`;
      resumed.push(work.run);
      if (!work.run) await work.remember(run);
      return { run, commit: 'c0ffee', state };
    };
    return (await flow.run({ pursue })).state;
  };
  return { ...flow, meet, resumed };
}

test('a run in review holds its commit until it is approved, whatever the post-condition says', async () => {
  const { meet, resumed, lines } = flowWithTask('test $RATCHET_COMMIT = c0ffee');
  expect([await meet('review'), lines('log')]).toEqual(['waiting', []]);
  expect([await meet('approved'), lines('log')]).toEqual(['complete', ['c0ffee']]);
  expect(resumed).toEqual([undefined, 'run-1']);
});

test('an unmet post-condition waits while the run is at the gate, and fails after', async () => {
  const { meet } = flowWithTask('false');
  expect([await meet('green'), await meet('approved')]).toEqual(['waiting', 'failed']);
});

test('a run that failed or was rejected is replaced by a new one', async () => {
  const { meet, resumed } = flowWithTask('true');
  expect([await meet('failed'), await meet('rejected'), await meet('green')]).toEqual(['failed', 'failed', 'complete']);
  expect(resumed).toEqual([undefined, undefined, undefined]);
});
