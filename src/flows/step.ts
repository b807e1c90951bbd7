import { counted } from '../base/text.ts';
import { doRound, execute } from './actions.ts';
import { latest, roundOf, stepKey, type StepOutcome } from './events.ts';
import type { FlowStep, Loop } from './flow.ts';
import type { Pass } from './ports.ts';
import { openWindow } from './sources.ts';

/** Takes a ready step as far as it can go, and records where it ended. */
export async function advanceStep(pass: Pass, step: FlowStep): Promise<void> {
  const { journal, world } = pass;
  const outcome = await attempt(pass, step);
  await journal.append({ type: 'step', key: stepKey(journal.records, step), state: outcome });
  world.report({ type: 'step-ended', step: step.id, outcome });
}

async function attempt(pass: Pass, step: FlowStep): Promise<StepOutcome> {
  const { journal } = pass;
  if (step.source !== undefined) {
    const window = latest(journal.records, 'window', step.source) ?? (await openWindow(pass, step.source));
    if ('failure' in window) return { status: 'failed', reason: window.failure };
    if (window.from === window.to) return { status: 'done' };
  }
  await journal.append({ type: 'step', key: stepKey(journal.records, step), state: { status: 'running' } });
  return step.loop ? repeat(pass, step, step.loop) : startRound(pass, step);
}

/** Rounds and fuel are counted in the journal, so a restart does not refill them. */
async function repeat(pass: Pass, step: FlowStep, loop: Loop): Promise<StepOutcome> {
  const { journal, world } = pass;
  const { clock } = world.site;
  const key = stepKey(journal.records, step);
  for (;;) {
    const { count = 0, spentMs = 0 } = latest(journal.records, 'rounds', key) ?? {};
    if (count >= loop.maxRounds || spentMs >= loop.fuelMs) {
      const bound = count >= loop.maxRounds ? 'max' : 'fuel';
      return {
        status: 'failed',
        reason: `until does not hold after ${counted(count, 'round')}, and ${bound} allows no more`,
      };
    }
    const startedMs = clock.elapsedMs();
    if (count > 0) await journal.lease.sleep(loop.pauseMs, world.signal);
    const outcome = await startRound(pass, step);
    if (outcome.status !== 'done') return outcome;
    if ((await execute(pass, step, 'until', loop.until)).failure === undefined) return outcome;
    await journal.append({ type: 'rounds', key, count: count + 1, spentMs: spentMs + clock.elapsedMs() - startedMs });
  }
}

function startRound(pass: Pass, step: FlowStep): Promise<StepOutcome> {
  pass.world.report({ type: 'step-started', step: step.id, round: roundOf(pass.journal.records, step) });
  return doRound(pass, step);
}
