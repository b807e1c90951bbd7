import type { StageName } from '../verify/verdict.ts';
import type { Attempt, Spend } from './state.ts';

/** What a run is doing, for a face to show. */
export type RunProgress =
  | { readonly kind: 'baseline' }
  | { readonly kind: 'started'; readonly run: string; readonly agent: string; readonly statement: string }
  | { readonly kind: 'turn'; readonly attempt: number }
  | { readonly kind: 'activity'; readonly text: string }
  | { readonly kind: 'spend'; readonly spend: Spend }
  | { readonly kind: 'blocked'; readonly host: string }
  | { readonly kind: 'waiting'; readonly waitMs: number }
  | { readonly kind: 'stage'; readonly stage: StageName }
  | { readonly kind: 'graded'; readonly attempt: Attempt };

export type OnProgress = (progress: RunProgress) => void;
