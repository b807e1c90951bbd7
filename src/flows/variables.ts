import { digest } from '../base/digest.ts';
import type { Env } from '../base/host.ts';
import { latest, roundKey, roundOf, stateOf, type FlowRecords } from './events.ts';
import type { Flow, FlowStep } from './flow.ts';

/** What a step's commands are told. A step's output is there only once it is done. */
export function variablesOf(flow: Flow, records: FlowRecords, step: FlowStep): Env {
  const window = step.source === undefined ? undefined : latest(records, 'window', step.source);
  const outputs = flow.steps
    .filter(({ id }) => step.needs.includes(id))
    .map((need) => {
      const state = stateOf(records, need);
      const name = `RATCHET_FROM_${need.id.toUpperCase().replace(/\W/g, '_')}`;
      return [name, state?.status === 'done' ? state.output : undefined] as const;
    });
  return {
    ...Object.fromEntries(outputs),
    RATCHET_FLOW: flow.name,
    RATCHET_STEP: step.id,
    RATCHET_KEY: digest([latest(records, 'pass', 'flow')?.id, roundKey(records, step)]).slice(0, 32),
    RATCHET_ROUND: String(roundOf(records, step)),
    RATCHET_CURSOR: window?.from,
    RATCHET_CURSOR_END: window?.to,
  };
}
