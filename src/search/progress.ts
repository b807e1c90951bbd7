import type { StageName } from '../verify/verdict.ts';
import type { Attempt, Spend } from './state.ts';

/** What a run is doing, for a face to show. */
export type RunProgress =
  | { readonly kind: 'baseline' }
  | { readonly kind: 'started'; readonly run: string; readonly agent: string; readonly statement: string }
  /** The next round leaves the line of work, or has more than one attempt. */
  | { readonly kind: 'fork'; readonly parent: number; readonly attempts: readonly number[] }
  | { readonly kind: 'turn'; readonly attempt: number }
  | { readonly kind: 'activity'; readonly attempt: number; readonly text: string }
  | { readonly kind: 'spend'; readonly spend: Spend }
  /** The agent reports no cost, so the cap of `usd` cannot apply to it. */
  | { readonly kind: 'unpriced'; readonly agent: string; readonly usd: number }
  | { readonly kind: 'blocked'; readonly host: string }
  | { readonly kind: 'waiting'; readonly waitMs: number }
  | { readonly kind: 'stage'; readonly attempt: number; readonly stage: StageName | 'review' }
  | { readonly kind: 'graded'; readonly attempt: Attempt; readonly isBest: boolean };

export type OnProgress = (progress: RunProgress) => void;
