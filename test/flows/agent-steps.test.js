import { expect, test } from 'vitest';
import { ratchet } from '../support/cli.js';
import { COUNTING_PROJECT, logging, repoWithFlow } from './support.js';

test('an agent step starts anew after a failed run, and holds its commit until a person lands it', async () => {
  const next = logging('next', { needs: 'fix', run: 'echo $RATCHET_FROM_FIX >> log', done_when: 'test -s log' });
  const fix = { id: 'fix', task: 'task.yaml', done_when: 'grep -q 3 src/value.js' };
  const flow = repoWithFlow({ steps: [fix, next] }, COUNTING_PROJECT);
  const runWith = async (command) => (await flow.run({ agent: { command }, maxAttempts: 1 })).state;
  expect(await runWith('sed -i s/0/1/ src/value.js')).toBe('failed');
  expect(await runWith('sed -i s/0/3/ src/value.js')).toBe('waiting');
  expect(flow.lines('log')).toEqual([]);
  expect((await ratchet(flow, ['approve'])).status).toBe(0);
  expect(await runWith('false')).toBe('complete');
  expect(flow.lines('log')).toEqual([flow.git('rev-parse', 'HEAD')]);
});
