import type { AgentChoice, Ending, Outbox, Usage } from '../agents/agent.ts';
import type { Commit } from '../git/revisions.ts';
import type { Budget } from '../project/policy.ts';
import type { Task } from '../project/task.ts';
import type { EffectEvent } from '../runtime/effects.ts';
import type { JournalRecord } from '../runtime/journal.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import type { VerdictData } from '../verify/verdict.ts';

export type StopReason = 'green' | 'review' | 'budget' | 'gave-up' | 'question' | 'split' | 'error';

/** All that a run needs to go on without its caller. */
export interface RunPlan {
  readonly task: Task;
  readonly base: Commit;
  /** The full name of the branch that the run started from; null on a detached HEAD. */
  readonly branch: string | null;
  readonly agent: AgentChoice;
  readonly budget: Budget;
  readonly sandbox: SandboxChoice;
  /** Why people rejected earlier runs. */
  readonly rejections: readonly string[];
}

/** An agent's turn and its commit. */
export interface Edit {
  /** Counted from 1. The base is 0. */
  readonly number: number;
  readonly parent: number;
  readonly commit: Commit;
  /** `interrupted`: Ratchet was stopped, or the agent met a usage limit, in the middle of the turn. */
  readonly ending: Ending | { readonly kind: 'interrupted' };
  readonly outbox: Outbox;
}

export interface Attempt extends Edit {
  readonly verdict: VerdictData;
}

export interface Stop {
  readonly reason: StopReason;
  /** For a person: which limit, or the agent's own words. */
  readonly message: string;
  /** Set where the cause is the user's set-up. */
  readonly problem?: { readonly code: string; readonly hint: string } | undefined;
}

export interface Decision {
  readonly decision: 'approved' | 'rejected';
  readonly by: string;
  readonly reason?: string | undefined;
  /** Where the branch stood after landing. */
  readonly landed?: string | undefined;
}

/** `head` is the receipt chain's, after the event's receipt. */
export type RunEvent =
  | { readonly type: 'started'; readonly plan: RunPlan }
  | { readonly type: 'resumed' }
  | { readonly type: 'turn'; readonly number: number; readonly parent: number }
  | { readonly type: 'spent'; readonly usage: Usage }
  | { readonly type: 'edited'; readonly edit: Edit }
  | { readonly type: 'graded'; readonly verdict: VerdictData; readonly head: string }
  | {
      readonly type: 'stopped';
      readonly stop: Stop;
      readonly commit: string | null;
      readonly verdict: VerdictData | null;
      readonly head: string;
    }
  | { readonly type: 'decided'; readonly decision: Decision; readonly head: string }
  | EffectEvent;

export interface Spend extends Usage {
  readonly ms: number;
}

/** A run, as its journal tells it. */
export interface RunState extends RunPlan {
  readonly id: string;
  readonly startedAt: string;
  readonly attempts: readonly Attempt[];
  /** A turn that began and left no commit, and a commit that has no verdict. */
  readonly openTurn: Pick<Edit, 'number' | 'parent'> | undefined;
  readonly ungraded: Edit | undefined;
  readonly spend: Spend;
  /** How many attempts there were when it was last resumed. */
  readonly resumedAfter: number;
  /** What is parked at the gate: the best candidate squashed on the base, and its verdict. */
  readonly end: Extract<RunEvent, { type: 'stopped' }> | undefined;
  readonly decision: Decision | undefined;
  readonly receiptHead: string | undefined;
}

export function addUsage(a: Usage, b: Usage): Usage {
  const sum = (key: keyof Usage): number | undefined => (a[key] === undefined ? b[key] : a[key] + (b[key] ?? 0));
  return { usd: sum('usd'), tokens: sum('tokens') };
}

/** Undefined for a run that died before its first record. */
export function stateOf(id: string, records: readonly JournalRecord<RunEvent>[]): RunState | undefined {
  const [first] = records;
  if (first?.event.type !== 'started') return undefined;
  const attempts: Attempt[] = [];
  const now: {
    -readonly [Key in 'openTurn' | 'ungraded' | 'end' | 'decision' | 'receiptHead' | 'resumedAfter']: RunState[Key];
  } = {
    openTurn: undefined,
    ungraded: undefined,
    end: undefined,
    decision: undefined,
    receiptHead: undefined,
    resumedAfter: 0,
  };
  let [usage, ms, lastMs]: [Usage, number, number] = [{}, 0, Date.parse(first.at)];
  for (const { at, event } of records) {
    // Time in which nobody ran it is not spent.
    if (event.type !== 'resumed' && !now.end) ms += Math.max(0, Date.parse(at) - lastMs);
    lastMs = Date.parse(at);
    if ('head' in event) now.receiptHead = event.head;
    if (event.type === 'resumed') [now.end, now.resumedAfter] = [undefined, attempts.length];
    if (event.type === 'turn') now.openTurn = event;
    if (event.type === 'spent') usage = addUsage(usage, event.usage);
    if (event.type === 'edited') [now.openTurn, now.ungraded] = [undefined, event.edit];
    if (event.type === 'graded' && now.ungraded) {
      attempts.push({ ...now.ungraded, verdict: event.verdict });
      now.ungraded = undefined;
    }
    if (event.type === 'stopped') now.end = event;
    if (event.type === 'decided') now.decision = event.decision;
  }
  return { ...first.event.plan, id, startedAt: first.at, attempts, spend: { ...usage, ms }, ...now };
}
