import { shellWord } from '../base/text.ts';
import type { LeaseOwner } from '../runtime/lease.ts';
import { blockersOf } from '../runtime/order.ts';
import { isUnfinished, latest, stateOf, type FlowRecords, type StepOutcome } from './events.ts';
import type { Flow, FlowStep } from './flow.ts';
import { cursorOf } from './sources.ts';

/** Strongest first. */
const STOPS = ['unknown', 'failed', 'waiting'] as const;

export interface StepStatus {
  readonly id: string;
  readonly state: StepOutcome['status'] | 'pending' | 'blocked' | 'running' | 'interrupted' | 'settled';
  readonly reason: string | null;
  readonly blocked_by: readonly string[];
  /** The command by which a person moves it on. */
  readonly settle: string | null;
}

export interface FlowStatus {
  readonly flow: string;
  readonly state: 'new' | 'running' | 'complete' | 'unfinished' | (typeof STOPS)[number];
  readonly pass: number;
  readonly owner: string | null;
  readonly completed_at: string | null;
  readonly cursors: Readonly<Record<string, string | null>>;
  readonly steps: readonly StepStatus[];
}

export function describeFlow(flow: Flow, records: FlowRecords, owner: LeaseOwner | undefined): FlowStatus {
  const stopped = flow.steps.filter((step) => STOPS.some((stop) => stop === stateOf(records, step)?.status));
  const blockers = blockersOf(flow.steps, new Set(stopped.map(({ id }) => id)));
  const steps = flow.steps.map((step): StepStatus => {
    const recorded = stateOf(records, step);
    const blocked_by = recorded ? [] : (blockers.get(step.id) ?? []);
    const status = recorded?.status ?? (blocked_by.length > 0 ? 'blocked' : 'pending');
    const needsPerson = status === 'unknown' || (status === 'waiting' && step.action.kind === 'human');
    return {
      id: step.id,
      state: status === 'running' && !owner ? 'interrupted' : status,
      reason: recorded && 'reason' in recorded ? recorded.reason : null,
      blocked_by,
      settle: needsPerson ? settleCommand(flow, step) : null,
    };
  });
  return {
    flow: flow.name,
    state: owner ? 'running' : restingState(records, steps),
    pass: latest(records, 'pass', 'flow')?.number ?? 0,
    owner: owner?.description ?? null,
    completed_at: records.findLast(({ event }) => event.type === 'completed')?.at ?? null,
    cursors: Object.fromEntries([...flow.sources.keys()].map((source) => [source, cursorOf(records, source) || null])),
    steps,
  };
}

export function settleCommand({ file }: Flow, { id, action }: FlowStep): string {
  return `ratchet flow settle ${shellWord(file)} ${shellWord(id)} ${action.kind === 'human' ? 'yes|no' : 'present|absent'}`;
}

/** A flow that never completed is overdue too, and so is one whose completion lies as far ahead. */
export function isOverdue({ completed_at }: FlowStatus, maxAgeMs: number, nowMs: number): boolean {
  return completed_at === null || Math.abs(nowMs - Date.parse(completed_at)) > maxAgeMs;
}

function restingState(records: FlowRecords, steps: readonly StepStatus[]): FlowStatus['state'] {
  if (!isUnfinished(records)) return records.length === 0 ? 'new' : 'complete';
  return STOPS.find((stop) => steps.some(({ state }) => state === stop)) ?? 'unfinished';
}
