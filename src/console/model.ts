import type { Sighting } from '../delivery/follow.ts';
import type { Paint } from '../display/style.ts';
import type { FollowedRuns } from '../search/follow.ts';
import type { RunSummary } from '../search/overview.ts';
import type { RunState } from '../search/state.ts';
import type { Change, Patch } from './patch.ts';
import type { Replay } from './replay.ts';

export type View = 'tree' | 'attempt' | 'gate' | 'runs' | 'queue' | 'item' | 'help';

/** What a person can set off. Each names what was on the screen when they were asked. */
export type Action =
  | ({ readonly kind: 'approve'; readonly commit: string } & Subject)
  | ({ readonly kind: 'reject' } & Subject)
  | { readonly kind: 'retry'; readonly item: string }
  | { readonly kind: 'rewind'; readonly node: string };

type Subject = { readonly run: string } | { readonly item: string };

/** An action that a person has confirmed, with the text that they gave. */
export type Order = Action & { readonly typed: string };

export interface Prompt {
  readonly action: Action;
  readonly question: string;
  readonly answer: 'yes-or-no' | 'text' | 'optional-text';
  readonly typed: string;
}

export interface Notice {
  readonly text: string;
  readonly isFault: boolean;
}

/** Neither is set while it is being read. */
export interface Loaded<T> {
  readonly value?: T | undefined;
  readonly problem?: string | undefined;
}

export interface Size {
  readonly columns: number;
  readonly rows: number;
}

/** All that the screen is drawn from. */
export interface Model {
  readonly paint: Paint;
  readonly size: Size;
  readonly nowMs: number;
  readonly repoName: string;
  /** Undefined until the journals are read. */
  readonly runs?: FollowedRuns | undefined;
  readonly replay?: Replay | undefined;
  /** Undefined until the queue is first shown. After a failure, it keeps the last value. */
  readonly queue?: Loaded<Sighting | null> | undefined;
  readonly patch?: (Change & Loaded<Patch>) | undefined;

  readonly view: View;
  readonly runId?: string | undefined;
  /** A person chose this run, so a new one does not take its place. */
  readonly isPinned: boolean;
  /** The node that a rewind starts from, until its run appears. */
  readonly awaited?: string | undefined;
  /** The arrow keys move a page's second pane. */
  readonly isAside: boolean;
  /** By pane: the key of a list's chosen row, and the first line that a text shows. */
  readonly chosen: Readonly<Record<string, string | undefined>>;
  readonly scrolled: Readonly<Record<string, number>>;

  readonly prompt?: Prompt | undefined;
  /** What the action that is under way is doing. */
  readonly busy?: string | undefined;
  readonly notice?: Notice | undefined;
}

export interface ShownRun {
  readonly state: RunState;
  readonly status: RunSummary['status'] | 'replay';
}

export function shownRun({ replay, runs, runId }: Model): ShownRun | undefined {
  if (replay) return { state: replay.state, status: 'replay' };
  const found = runs?.runs.find(({ state }) => state.id === runId);
  return found && { state: found.state, status: found.summary.status };
}

export function goTo(view: View): Partial<Model> {
  return { view, isAside: false };
}

/** A run that begins takes the screen, where it is the rewind that was asked for or nobody is busy with another. */
export function withRuns(model: Model, runs: FollowedRuns): Partial<Model> {
  const known = new Set(model.runs?.runs.map(({ state }) => state.id));
  const begun = runs.runs.map(({ state }) => state).filter(({ id }) => !known.has(id));
  const rewound = begun.find(({ rewoundFrom }) => rewoundFrom !== undefined && rewoundFrom === model.awaited);
  if (rewound) return { runs, runId: rewound.id, awaited: undefined, ...goTo('tree') };
  const isIdle =
    !model.isPinned && !model.prompt && model.view === 'tree' && shownRun({ ...model, runs })?.status !== 'running';
  return { runs, runId: (isIdle || model.runId === undefined ? begun[0]?.id : undefined) ?? model.runId };
}
