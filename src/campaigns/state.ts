import type { Commit } from '../git/revisions.ts';
import type { JournalRecord } from '../runtime/journal.ts';
import type { RunOptions } from '../search/run.ts';
import { addUsage, type Review, type Spend, type Stop } from '../search/state.ts';
import type { Finding } from '../verify/finding.ts';
import type { Movements } from '../verify/metrics/movement.ts';
import type { Outcome } from '../verify/verdict.ts';

export type PassOptions = Pick<RunOptions, 'agent' | 'reviewer' | 'maxAttempts' | 'parallel' | 'strategy' | 'sandbox'>;

/** What the user asks for. It is plain data, so that `resume` finds it in the journal. */
export interface CampaignSettings extends PassOptions {
  /** What to improve, in words. */
  readonly axis: string;
  /** A metric of the policy that each pass must improve. */
  readonly metric?: string | undefined;
  /** The campaign ends when the metric is this good. */
  readonly target?: number | undefined;
  readonly maxPasses?: number | undefined;
  /** Hands the work off as a pull request. */
  readonly pullRequest?: boolean | undefined;
  /** Makes no more passes, and hands off what is banked. */
  readonly finish?: boolean | undefined;
}

/** What a campaign's whole change is compared with, and where it lands. */
export interface Footing {
  readonly base: Commit;
  /** The full name of the user's branch; null on a detached HEAD. */
  readonly onto: string | null;
  /** Whether the base holds uncommitted work, and so is on no branch. */
  readonly isSnapshot: boolean;
  /** The only paths that may change. */
  readonly scope?: readonly string[] | undefined;
}

export interface CampaignPlan extends CampaignSettings, Footing {
  /** The metrics on the base, and where this sitting starts. */
  readonly metrics: Movements;
}

export type Refusal = Pick<Finding, 'rule' | 'file' | 'message'>;

export interface Pass {
  readonly number: number;
  readonly run: string;
  readonly outcome: Outcome;
  /** The banked commit, or null. */
  readonly commit: string | null;
  readonly attempts: number;
  /** A fault ended it, so it counts towards no limit but the budget. */
  readonly isCutShort?: boolean;
  /** Why each failed attempt failed, and last of all why the pass was not banked. */
  readonly refusals: readonly Refusal[];
  /** Empty unless it was banked. */
  readonly metrics: Movements;
  readonly review: Review | null;
  /** The agent's word, never evidence. */
  readonly summary: string | null;
  readonly lesson: string | null;
}

export interface CampaignStop {
  readonly reason:
    | 'passes'
    | 'budget'
    | 'target'
    | 'no-gain'
    | 'gave-up'
    | 'question'
    | 'review'
    | 'finished'
    | 'error';
  readonly message: string;
  readonly problem?: Stop['problem'];
}

export type CampaignEvent =
  | { readonly type: 'started'; readonly id: string; readonly plan: CampaignPlan }
  | { readonly type: 'resumed'; readonly plan: CampaignPlan }
  /** The run is recorded before it begins, so that a crash cannot lose it. */
  | { readonly type: 'began' | 'offering'; readonly run: string }
  | {
      readonly type: 'passed';
      /** Absent where the run was cut short and cannot go on. */
      readonly pass?: Pass;
      readonly turns: number;
      readonly spend: Spend;
      readonly settled?: readonly string[] | undefined;
      /** Set where this pass ends the campaign. */
      readonly stop?: CampaignStop | undefined;
    }
  | { readonly type: 'ended'; readonly pullRequest: number | null };

/** The latest campaign on an axis, as its journal tells it. */
export interface Campaign extends CampaignPlan {
  readonly id: string;
  readonly updatedAt: string;
  /** The metrics where it started, and at the last banked commit. */
  readonly progress: Movements;
  readonly passes: readonly Pass[];
  /** Every run that it began, the offer included. */
  readonly runs: readonly string[];
  readonly openRun: string | undefined;
  readonly offer: string | undefined;
  /** How many attempt numbers its agents have been given. */
  readonly turns: number;
  readonly spend: Spend;
  readonly settled: readonly string[];
  readonly stop: CampaignStop | undefined;
  readonly end: { readonly pullRequest: number | null } | undefined;
}

type Records = readonly JournalRecord<CampaignEvent>[];

export function ofLatestCampaign(records: Records): Records {
  return records.slice(records.findLastIndex(({ event }) => event.type === 'started'));
}

export function campaignOf(records: Records): Campaign | undefined {
  return ofLatestCampaign(records).reduce<Campaign | undefined>((campaign, { at, event }) => {
    if (event.type === 'started') return begun(event.id, event.plan, at);
    return campaign && { ...after(campaign, event), updatedAt: at };
  }, undefined);
}

export function bankedPasses({ passes }: Pick<Campaign, 'passes'>): Pass[] {
  return passes.filter(({ commit }) => commit !== null);
}

function begun(id: string, plan: CampaignPlan, updatedAt: string): Campaign {
  const nothing = { openRun: undefined, offer: undefined, stop: undefined, end: undefined };
  const counts = { passes: [], runs: [], turns: 0, spend: { ms: 0 }, settled: [] };
  return { ...plan, ...nothing, ...counts, id, updatedAt, progress: advanced({}, plan.metrics) };
}

function after(campaign: Campaign, event: Exclude<CampaignEvent, { type: 'started' }>): Campaign {
  const { id, passes, runs, openRun, turns, spend, settled, stop, progress, updatedAt } = campaign;
  switch (event.type) {
    case 'resumed': {
      const kept = { passes, runs, openRun, turns, spend, settled, stop: stop?.reason === 'error' ? undefined : stop };
      return { ...begun(id, event.plan, updatedAt), ...kept, progress: advanced(progress, event.plan.metrics) };
    }
    case 'began':
      return { ...campaign, openRun: event.run, runs: [...runs, event.run] };
    case 'offering':
      return { ...campaign, offer: event.run, runs: [...runs, event.run] };
    case 'passed':
      return {
        ...campaign,
        openRun: undefined,
        passes: event.pass ? [...passes, event.pass] : passes,
        progress: advanced(progress, event.pass?.metrics ?? {}),
        turns: turns + event.turns,
        spend: { ...addUsage(spend, event.spend), ms: spend.ms + event.spend.ms },
        settled: event.settled ?? settled,
        stop: event.stop,
      };
    case 'ended':
      return { ...campaign, end: { pullRequest: event.pullRequest } };
  }
}

function advanced(progress: Movements, latest: Movements): Movements {
  const moved = Object.entries(latest).map(
    ([name, movement]) => [name, { ...movement, base: progress[name]?.base ?? movement.candidate }] as const,
  );
  return { ...progress, ...Object.fromEntries(moved) };
}
