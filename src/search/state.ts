import type { AgentChoice, Ending, Outbox, Usage } from '../agents/agent.ts';
import type { Commit } from '../git/revisions.ts';
import type { Budget } from '../project/policy.ts';
import type { Task } from '../project/task.ts';
import type { EffectEvent } from '../runtime/effects.ts';
import type { JournalRecord } from '../runtime/journal.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import type { VerdictData } from '../verify/verdict.ts';

export type StopReason = 'green' | 'review' | 'budget' | 'gave-up' | 'question' | 'split' | 'error';

/** `linear` only ever goes on from where it stands. */
export type Strategy = 'tree' | 'linear';

/** A part of a briefing. */
export interface Section {
  readonly title: string;
  readonly text: string;
}

export type Whole = { readonly kind: 'campaign' } | { readonly kind: 'graph'; readonly file: string };

/** All that a run needs to go on without its caller. */
export interface RunPlan {
  readonly task: Task;
  readonly base: Commit;
  /** The tree's root, node 0: the base, or earlier work on it. */
  readonly root: Commit;
  /** The full name of the branch that the run started from; null on a detached HEAD. */
  readonly branch: string | null;
  /** With none, the run only grades its root. */
  readonly agents: readonly AgentChoice[];
  readonly reviewer?: AgentChoice | undefined;
  /** Review findings that are not to be raised again. */
  readonly settled: readonly string[];
  readonly strategy: Strategy;
  /** How many attempts go at once. Unset, one does until the search stalls. */
  readonly parallel?: number | undefined;
  /** What agents are told that attempt 1 is. */
  readonly firstAttempt: number;
  readonly budget: Budget;
  readonly sandbox: SandboxChoice;
  readonly context: readonly Section[];
  /** The larger work that decides what becomes of its commit. Such a run is never at the gate. */
  readonly partOf?: Whole | undefined;
  /** Reasons for review that no further turn is spent on. */
  readonly tolerated?: readonly string[] | undefined;
  /** The node of another run that this one goes on from. */
  readonly rewoundFrom?: string | undefined;
}

/** A turn's place in the tree. */
export interface Position {
  /** Counted from 1. The root is 0. */
  readonly number: number;
  readonly parent: number;
  /** Turns that were scheduled together share a round. */
  readonly round: number;
  /** The agent's name. */
  readonly agent: string;
}

/** An agent's turn and its commit. */
export interface Edit extends Position {
  readonly commit: Commit;
  /** `interrupted`: Ratchet was stopped, a sibling was green, or the agent met a usage limit, during the turn. */
  readonly ending: Ending | { readonly kind: 'interrupted' };
  readonly outbox: Outbox;
  /** The first files that differ from the parent's, each with the start of its new blob's id. */
  readonly changes: readonly (readonly [path: string, blob: string])[];
}

/** A reviewing agent's word on an attempt that passed. It can hold the attempt back, and no more. */
export interface Review {
  readonly blocking: readonly string[];
  readonly advisory: readonly string[];
  /** The reviewer failed, so what it left out is not known to be mended. */
  readonly isUnfinished?: true | undefined;
}

export interface Attempt extends Edit {
  readonly verdict: VerdictData;
  readonly review?: Review | undefined;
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
  | { readonly type: 'rooted'; readonly verdict: VerdictData; readonly head?: string | undefined }
  | ({ readonly type: 'turn' } & Position)
  | { readonly type: 'doing'; readonly number: number; readonly text: string }
  | { readonly type: 'spent'; readonly number: number; readonly usage: Usage }
  | { readonly type: 'edited'; readonly edit: Edit }
  /** The turn was cut short before it changed anything, and its number is free again. */
  | { readonly type: 'dropped'; readonly number: number }
  | {
      readonly type: 'graded';
      readonly number: number;
      readonly verdict: VerdictData;
      readonly review?: Review | undefined;
      readonly head: string;
    }
  | {
      readonly type: 'stopped';
      readonly stop: Stop;
      /** The node that `commit` squashes. */
      readonly node: number | null;
      readonly commit: string | null;
      readonly verdict: VerdictData | null;
      readonly head: string;
    }
  | { readonly type: 'decided'; readonly decision: Decision; readonly head: string }
  /** Evidence was added to the receipts. */
  | { readonly type: 'attested'; readonly head: string }
  | EffectEvent;

export interface Spend extends Usage {
  readonly ms: number;
}

/** A run, as its journal tells it. */
export interface RunState extends RunPlan {
  readonly id: string;
  /** The plan alone, for a run that goes on from this one. */
  readonly plan: RunPlan;
  readonly startedAt: string;
  readonly updatedAt: string;
  readonly rootVerdict: VerdictData | undefined;
  /** In the order in which they were graded. */
  readonly attempts: readonly Attempt[];
  /** Turns that began and have left no commit, each with what its agent last did. */
  readonly openTurns: readonly (Position & { readonly doing?: string })[];
  /** Commits that have no verdict. Once a run has ended, these are the attempts that it cancelled. */
  readonly ungraded: readonly Edit[];
  readonly spend: Spend;
  /** By attempt. */
  readonly usage: Readonly<Record<number, Usage>>;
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

/** The state after any number of a journal's records. Undefined for a run that died before its first. */
export function stateOf(id: string, records: readonly JournalRecord<RunEvent>[]): RunState | undefined {
  const [first] = records;
  if (first?.event.type !== 'started') return undefined;
  const attempts: Attempt[] = [];
  const openTurns = new Map<number, RunState['openTurns'][number]>();
  const ungraded = new Map<number, Edit>();
  const usage: Record<number, Usage> = {};
  const now: { -readonly [Key in 'rootVerdict' | 'end' | 'decision' | 'receiptHead' | 'resumedAfter']: RunState[Key] } =
    { rootVerdict: undefined, end: undefined, decision: undefined, receiptHead: undefined, resumedAfter: 0 };
  let [ms, lastMs] = [0, Date.parse(first.at)];
  for (const { at, event } of records) {
    const atMs = Date.parse(at);
    // Time in which nobody ran it is not spent.
    if (event.type !== 'resumed' && !now.end) ms += Math.max(0, atMs - lastMs);
    lastMs = atMs;
    if ('head' in event) now.receiptHead = event.head ?? now.receiptHead;
    switch (event.type) {
      case 'resumed':
        [now.end, now.resumedAfter] = [undefined, attempts.length];
        break;
      case 'rooted':
        now.rootVerdict = event.verdict;
        break;
      case 'turn':
        openTurns.set(event.number, positionOf(event));
        break;
      case 'doing': {
        const turn = openTurns.get(event.number);
        if (turn) openTurns.set(event.number, { ...turn, doing: event.text });
        break;
      }
      case 'spent':
        usage[event.number] = addUsage(usage[event.number] ?? {}, event.usage);
        break;
      case 'dropped':
        openTurns.delete(event.number);
        break;
      case 'edited':
        openTurns.delete(event.edit.number);
        ungraded.set(event.edit.number, event.edit);
        break;
      case 'graded': {
        const edit = ungraded.get(event.number);
        if (edit) attempts.push({ ...edit, verdict: event.verdict, review: event.review });
        ungraded.delete(event.number);
        break;
      }
      case 'stopped':
        now.end = event;
        break;
      case 'decided':
        now.decision = event.decision;
        break;
      default:
    }
  }
  return {
    ...first.event.plan,
    plan: first.event.plan,
    ...now,
    id,
    startedAt: first.at,
    updatedAt: records.at(-1)?.at ?? first.at,
    attempts,
    openTurns: [...openTurns.values()],
    ungraded: [...ungraded.values()],
    usage,
    spend: { ...Object.values(usage).reduce(addUsage, {}), ms },
  };
}

export function positionOf({ number, parent, round, agent }: Position): Position {
  return { number, parent, round, agent };
}

/** Undefined for the root. */
export function attemptNumbered({ attempts }: Pick<RunState, 'attempts'>, number: number): Attempt | undefined {
  return attempts.findLast((attempt) => attempt.number === number);
}

export function commitAt(state: RunState, number: number): Commit {
  return attemptNumbered(state, number)?.commit ?? state.root;
}

/** The attempts that lead from the root to a node, oldest first. */
export function lineTo(state: Pick<RunState, 'attempts'>, number: number): Attempt[] {
  const line: Attempt[] = [];
  for (let at = attemptNumbered(state, number); at; at = attemptNumbered(state, at.parent)) line.push(at);
  return line.toReversed();
}
