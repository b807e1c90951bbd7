import { msSince } from '../../src/base/clock.ts';
import { TTL_MS } from './process.js';

const step = (id, action, more) => ({ id, needs: [], action, doneWhen: id, timeoutMs: Infinity, ...more });
const command = { kind: 'command', run: 'work' };
const effect = { ...command, observe: 'look' };

/** Every kind of step but the agent's, whose run the tests with real processes kill. Listed against their order. */
export const FLOW = {
  name: 'simulated',
  file: 'simulated.yaml',
  leaseMs: TTL_MS,
  sources: new Map([
    ['mail', 'mail'],
    ['feed', 'feed'],
  ]),
  steps: [
    step('publish', effect, { needs: ['sign-off', 'reply'] }),
    step('sign-off', { kind: 'human', question: 'Publish?' }, { needs: ['index'], doneWhen: undefined }),
    step('reply', effect, { needs: ['triage'], source: 'mail' }),
    step('triage', command, { source: 'mail' }),
    step('index', command, { source: 'feed' }),
    step('batch', effect, { loop: { until: 'drained', maxRounds: 3, fuelMs: Infinity, pauseMs: 10 } }),
  ],
};

export const NOTE = 'looks right';

/** Names a piece of work without the key that Ratchet gives it. */
export function workName(pass, id, cursorEnd, round) {
  return [pass, id, cursorEnd ?? '', round].join(' ');
}

const answer = (succeeds, stdout = '') => ({ stdout, failure: succeeds ? undefined : 'failed' });

/** What a flow's commands do to the world, and what they say about it. They fail, and they lie. */
export function simulatedCommands(process) {
  const { world } = process;
  const { scheduler, oracle } = world;
  return ({ role, text, variables }, lease) => {
    const { RATCHET_STEP: id, RATCHET_CURSOR_END: end, RATCHET_ROUND: round } = variables;
    const work = workName(process.pass, id, end, round);
    if (role === 'run') return act(process, lease, work, variables);
    return process.operate(role, () => {
      if (role === 'source') return answer(!world.strikes('command'), String(world.heads[text]));
      if (role === 'until') return answer(Number(round) >= 2);
      const landed = oracle.landings.has(work);
      if (role === 'done_when') return answer(landed && !world.strikes('command') && oracle.verified.add(work));
      if (!world.strikes('command')) return answer(true, landed ? 'present\n' : 'absent\n');
      return scheduler.pick([answer(true, 'timeout'), answer(true), answer(false, 'absent')]);
    });
  };
}

/** A step's process goes on while Ratchet is paused. It ends with Ratchet, or at the deadline that the lease gives. */
async function act(process, lease, work, variables) {
  const { world } = process;
  const { scheduler, oracle } = world;
  const durationMs = scheduler.chance(0.15) ? scheduler.below(3 * TTL_MS) : scheduler.below(50);
  const isBroken = variables.RATCHET_STEP === world.brokenStep;
  const fate = world.strikes('command') || isBroken ? scheduler.pick(['fails', 'lies', 'lands and fails']) : 'lands';
  let deadline;
  let stopped = false;
  const mayRun = () => !(stopped ||= process.isDead || lease.signal.aborted || msSince(deadline, process.clock) >= 0);
  let unwatch;
  await process.operate('starting a step', () => {
    unwatch = lease.watchDeadline((next) => {
      if (deadline) mayRun();
      deadline = next;
    });
    if (mayRun()) oracle.started(process, work, variables);
    scheduler.after(durationMs, () => {
      if (mayRun() && fate.startsWith('lands') && !isBroken) oracle.landed(process, work, variables);
    });
  });
  await process.wait(durationMs);
  unwatch();
  return answer(!stopped && !fate.endsWith('fails'));
}
