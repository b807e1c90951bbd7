import { randomId } from '../base/digest.ts';
import { effectState } from '../runtime/effects.ts';
import type { Journal } from '../runtime/journal.ts';
import { holdLease, type Lease } from '../runtime/lease.ts';
import { readySteps } from '../runtime/order.ts';
import { flowError } from './errors.ts';
import { doneSteps, forNextPass, forThisPass, isUnfinished, latest, roundKey } from './events.ts';
import type { FlowEvent, FlowRecords } from './events.ts';
import type { Flow } from './flow.ts';
import type { FlowWorld, Pass } from './ports.ts';
import { advanceCursors, reopenSources } from './sources.ts';
import { describeFlow, settleCommand, type FlowStatus } from './status.ts';
import { advanceStep } from './step.ts';

/** Resumes the flow's unfinished pass, or else begins one, and gives each step that is ready one try. */
export function drivePass(flow: Flow, world: FlowWorld, restart: boolean): Promise<FlowStatus> {
  return holdLease(world.site, flow.leaseMs, async (lease) => {
    const pass: Pass = { flow, world, journal: await openPass(flow, world, lease, restart) };
    const { journal } = pass;
    await advanceCursors(pass);
    await reopenSources(pass);
    const tried = new Set<string>();
    for (;;) {
      const step = readySteps(flow.steps, doneSteps(journal.records, flow.steps)).find(({ id }) => !tried.has(id));
      if (!step) break;
      tried.add(step.id);
      await advanceStep(pass, step);
      await advanceCursors(pass);
    }
    const id = latest(journal.records, 'pass', 'flow')?.id;
    if (id && doneSteps(journal.records, flow.steps).size === flow.steps.length) {
      await journal.append({ type: 'completed', key: 'flow', pass: id });
    }
    return describeFlow(flow, journal.records, undefined);
  });
}

async function openPass(flow: Flow, world: FlowWorld, lease: Lease, restart: boolean): Promise<Journal<FlowEvent>> {
  return world.journal.roll(lease, (records) => {
    if (isUnfinished(records) && !restart) return forThisPass(records);
    refuseOpenEffects(flow, records);
    const number = (latest(records, 'pass', 'flow')?.number ?? 0) + 1;
    const at = new Date(world.site.clock.wallMs()).toISOString();
    return [...forNextPass(records), { at, event: { type: 'pass', key: 'flow', id: randomId(12), number } }];
  });
}

function refuseOpenEffects(flow: Flow, records: FlowRecords): void {
  const open = flow.steps.find((step) => effectState(records, roundKey(records, step)) === 'intended');
  if (!open || !isUnfinished(records)) return;
  const hint = `say whether it did, then restart: ${settleCommand(flow, open)}`;
  throw flowError('flow-unsettled-effect', `step "${open.id}" of ${flow.name} may have landed`, hint);
}
