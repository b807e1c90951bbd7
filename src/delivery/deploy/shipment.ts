import type { Policy } from '../../project/policy.ts';
import type { Gate } from '../../project/sections/deploy.ts';
import type { StepResult } from '../../receipts/evidence.ts';
import type { EffectEvent } from '../../runtime/effects.ts';
import type { Note } from '../state/ledger.ts';
import type { Choices } from './steps/decide.ts';

/** The way of offered work through testing and, where the gate is after it, deployment. It is part of the ledger. */
export interface Shipment {
  /** As it was at the hand-off, so that opening the gate later ships no old work. */
  readonly gate: Gate;
  /** The head that was offered, and the default branch's commit that it contains. */
  readonly commit: string;
  readonly base: string;
  /** The run whose receipts hold the latest evidence. */
  readonly run: string;
  readonly choices: Choices;
  /** All eight. */
  readonly steps: readonly StepResult[];
  /** Why the merge takes a person. */
  readonly concerns: readonly string[];
  /** Decisions older than this, or with these ids, are not about this work or have had their answer. */
  readonly sinceMs: number;
  readonly heard: readonly string[];
  readonly effects: readonly EffectEvent[];
  /** A merge that failed, and is not tried again until the facts change or time has passed. */
  readonly stall?:
    | { readonly facts: string; readonly reason: string; readonly times: number; readonly untilMs: number }
    | undefined;
  /** The commit that is being deployed, or is live. A revert starts this afresh. */
  readonly deployment?: Deployment | undefined;
  readonly isTested?: boolean | undefined;
  readonly undo?: Undo | undefined;
  /** Why nothing goes on without a person. */
  readonly stuck?: string | undefined;
  /** `closed`: a person closed the item before its revert was through. */
  readonly end?: 'accepted' | 'reverted' | 'closed' | undefined;
  /** For the item's thread, and perhaps not yet posted. */
  readonly note?: Note | undefined;
}

export interface Deployment {
  readonly commit: string;
  /** Names its effect. */
  readonly key: string;
  readonly isLive?: boolean | undefined;
  /** What Ratchet saw of its own deploy command. */
  readonly result?: StepResult | undefined;
}

export interface Undo {
  readonly reason: string;
  /** The revert, and its pull request. */
  readonly commit?: string | undefined;
  readonly pull?: number | undefined;
}

/** Only a committed policy can move the gate. A file in someone's checkout cannot. */
export function gateOf({ source, settings }: Policy): Gate {
  return (source === 'base' && settings.gate) || 'before-merge';
}
