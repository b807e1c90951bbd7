import type { Step } from '../runtime/order.ts';

export type Action =
  | { readonly kind: 'command'; readonly run: string; readonly observe: string | undefined }
  | { readonly kind: 'agent'; readonly task: string }
  | { readonly kind: 'human'; readonly question: string };

/** At least one of the two bounds is finite. */
export interface Loop {
  readonly until: string;
  readonly maxRounds: number;
  readonly fuelMs: number;
  readonly pauseMs: number;
}

export interface FlowStep extends Step {
  readonly action: Action;
  /** Only a human step may have none: the recorded answer is its post-condition. */
  readonly doneWhen: string | undefined;
  readonly source: string | undefined;
  readonly loop: Loop | undefined;
  readonly timeoutMs: number;
}

/** A flow that passed every check. */
export interface Flow {
  readonly name: string;
  readonly file: string;
  readonly leaseMs: number | undefined;
  readonly shared: boolean | 'branch';
  /** For each source, the command that prints its newest position. */
  readonly sources: ReadonlyMap<string, string>;
  readonly steps: readonly FlowStep[];
}
