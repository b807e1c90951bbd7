import type { Env } from '../base/host.ts';
import { performEffect, type Presence } from '../runtime/effects.ts';
import { latest, roundKey, type StepOutcome } from './events.ts';
import type { FlowStep } from './flow.ts';
import type { Command, CommandResult, Pass } from './ports.ts';
import { variablesOf } from './variables.ts';

/** Does a step's action once, and checks its post-condition. */
export function doRound(pass: Pass, step: FlowStep): Promise<StepOutcome> {
  const { action } = step;
  if (action.kind === 'agent') return doTask(pass, step, action.task);
  if (action.kind === 'human') return hearPerson(pass, step, action.question);
  if (action.observe === undefined) return doCommand(pass, step, action.run);
  return doEffect(pass, step, action.run, action.observe);
}

export function execute(
  pass: Pass,
  step: FlowStep,
  role: Command['role'],
  text: string,
  more: Env = {},
): Promise<CommandResult> {
  const variables = { ...variablesOf(pass.flow, pass.journal.records, step), ...more };
  return pass.world.execute({ role, text, variables, timeoutMs: step.timeoutMs }, pass.journal.lease);
}

async function doCommand(pass: Pass, step: FlowStep, run: string): Promise<StepOutcome> {
  const { failure } = await execute(pass, step, 'run', run);
  return outcomeOf(failure ?? (await unmetPostCondition(pass, step)));
}

async function doEffect(pass: Pass, step: FlowStep, run: string, observe: string): Promise<StepOutcome> {
  const outcome = await performEffect(pass.journal, {
    key: roundKey(pass.journal.records, step),
    signal: pass.world.signal,
    async observe() {
      const presence = presenceOf(await execute(pass, step, 'observe', observe));
      const waitMs = pass.journal.lease.lingerMs();
      if (presence === 'absent' && waitMs > 0) pass.world.report({ type: 'outwaiting', step: step.id, waitMs });
      return presence;
    },
    act: async () => (await execute(pass, step, 'run', run)).failure,
    check: () => unmetPostCondition(pass, step),
  });
  if (outcome.status === 'unknown') {
    return { status: 'unknown', reason: 'it may have landed, and observe answered neither "present" nor "absent"' };
  }
  return outcomeOf(outcome.status === 'failed' ? outcome.reason : undefined);
}

/** A command that failed has not told us anything, whatever it printed. */
function presenceOf({ stdout, failure }: CommandResult): Presence {
  const word = stdout.trim();
  return failure === undefined && (word === 'present' || word === 'absent') ? word : 'unknown';
}

async function hearPerson(pass: Pass, step: FlowStep, question: string): Promise<StepOutcome> {
  const answer = latest(pass.journal.records, 'answer', roundKey(pass.journal.records, step));
  if (!answer) return { status: 'waiting', reason: question };
  if (!answer.approves) return outcomeOf(`the answer was no${answer.note && `: ${answer.note}`}`);
  return outcomeOf(await unmetPostCondition(pass, step), answer.note);
}

async function doTask(pass: Pass, step: FlowStep, task: string): Promise<StepOutcome> {
  const { journal, world } = pass;
  const key = roundKey(journal.records, step);
  const remember = (run: string | null): Promise<void> => journal.append({ type: 'run', key, run });
  const earlier = latest(journal.records, 'run', key)?.run ?? undefined;
  const { run, commit, state } = await world.pursue({ task, run: earlier, remember }, journal.lease);
  if (state === 'failed' || state === 'rejected') {
    await remember(null);
    return outcomeOf(`run ${run} ${state === 'rejected' ? 'was rejected' : 'ended with no green candidate'}`);
  }
  const atGate: StepOutcome = { status: 'waiting', reason: `run ${run} is at the gate: ratchet approve ${run}` };
  if (state === 'review') return atGate;
  const unmet = await unmetPostCondition(pass, step, { RATCHET_RUN: run, RATCHET_COMMIT: commit });
  // A post-condition that looks at the checkout cannot hold until a person lands the work.
  return unmet !== undefined && state === 'green' ? atGate : outcomeOf(unmet, commit);
}

async function unmetPostCondition(pass: Pass, step: FlowStep, more?: Env): Promise<string | undefined> {
  return step.doneWhen && (await execute(pass, step, 'done_when', step.doneWhen, more)).failure;
}

function outcomeOf(failure: string | undefined, output?: string): StepOutcome {
  return failure === undefined ? { status: 'done', output } : { status: 'failed', reason: failure };
}
