import { expect, test } from 'vitest';
import { repoWithFlow } from '../flows/support.js';
import { addRemote } from '../runtime/support.js';
import { RATCHET } from '../support/cli.js';
import { processesWith, uniqueSleep } from '../support/processes.js';
import { eventually, killRepeatedly, start, timed } from './crash-support.js';

const runFlow = (flow) => start(flow, [RATCHET, 'flow', 'run', 'flow.yaml']);

/** A step that lands one line in the file named for it, and is not harmless to repeat. */
function effect(id, run, more) {
  const hasLanded = `grep -qs "^$RATCHET_KEY" ${id}`;
  return { id, run, observe: `${hasLanded} && echo present || echo absent`, done_when: hasLanded, ...more };
}

test.each([
  ['local', false, 80],
  ['shared', true, 40],
])(
  'a %s flow that is killed at random repeats no effect, skips no item and leaves no orphan',
  async (_kind, shared, kills) => {
    const marker = uniqueSleep();
    const strays = `sleep ${marker} >/dev/null 2>&1 & setsid sleep ${marker} >/dev/null 2>&1 &`;
    const land = (id) => `sleep 0.05; echo "$RATCHET_KEY $RATCHET_CURSOR $RATCHET_CURSOR_END" >> ${id}; sleep 0.05`;
    const flow = repoWithFlow({
      shared,
      sources: { mail: 'echo $((RATCHET_CURSOR + 1))' },
      steps: [
        { id: 'fetch', run: 'echo $RATCHET_KEY > fetched', done_when: 'grep -q $RATCHET_KEY fetched' },
        effect('reply', `${strays} ${land('reply')}`, { needs: 'fetch', source: 'mail' }),
        effect('publish', `timeout 60 sh -c '${land('publish')}'`, { needs: 'reply' }),
      ],
    });
    addRemote(flow);
    const inspect = ({ signal, status, stderr }) =>
      expect(signal ?? (status === 0 || stderr)).toBeOneOf(['SIGKILL', true]);
    const { durationMs } = await timed(() => runFlow(flow).ended);
    const plan = { withinMs: durationMs, marker, launch: () => runFlow(flow), inspect };
    await killRepeatedly({ ...plan, seed: kills, kills });
    // Under load the kills come early, so they go on until they have crossed several whole passes.
    for (let seed = 1; (await flow.status()).pass <= 3; seed++) {
      await killRepeatedly({ ...plan, seed, kills: 5, withinMs: 2 * durationMs });
    }

    expect((await runFlow(flow).ended).status).toBe(0);
    const { pass, cursors } = await flow.status();
    const windows = flow.lines('reply').map((line) => line.split(' ').slice(1));
    expect(flow.lines('publish')).toHaveLength(pass);
    expect(windows).toEqual(
      Array.from({ length: Number(cursors.mail) }, (_, from) => [String(from || ''), String(from + 1)]),
    );
  },
);

test('a step longer than the lease keeps it, and a paused owner’s step ends before another takes over', async () => {
  const marker = uniqueSleep();
  const run = `echo $RATCHET_KEY >> tries; test -e quick || sleep ${marker}; echo $RATCHET_KEY >> publish`;
  const flow = repoWithFlow({ lease_s: 4, steps: [effect('publish', run)] });
  const first = runFlow(flow);
  await eventually(() => flow.lines('tries')).toHaveLength(1);
  await new Promise((resolve) => setTimeout(resolve, 6000));
  expect((await runFlow(flow).ended).stderr).toContain(`owned by process ${first.child.pid} `);

  first.child.kill('SIGSTOP');
  await eventually(() => processesWith(marker)).toEqual([]);
  await eventually(async () => (await flow.status()).steps[0].state).toBe('interrupted');
  flow.write({ quick: '' });
  expect((await runFlow(flow).ended).status).toBe(0);
  const settled = await flow.status();
  first.child.kill('SIGCONT');
  expect((await first.ended).stderr).toContain('lease-lost');
  expect(await flow.status()).toEqual(settled);
  expect(flow.lines('tries')).toEqual([...flow.lines('publish'), ...flow.lines('publish')]);
});
