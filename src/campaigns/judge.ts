import { counted } from '../base/text.ts';
import type { Policy } from '../project/policy.ts';
import { isAmong, titleOf } from '../search/findings.ts';
import type { Attempt } from '../search/state.ts';
import { spentLimit } from '../search/stop.ts';
import { describeMovement, gainOf, hasSlipped } from '../verify/metrics/movement.ts';
import type { VerdictData } from '../verify/verdict.ts';
import type { Campaign, CampaignStop, Refusal } from './state.ts';

const DEFAULT_MAX_PASSES = 10;
const MAX_BARREN_ATTEMPTS = 5;

/** Reasons for review that the base has too, and that no pass is to blame for. They go on to the gate. */
export const INHERITED = ['inherited_failure', 'check_inherited', 'no_report'];

/** Why the verifier or the reviewing agent does not let an attempt through. */
export function faultOf({ verdict, review }: Pick<Attempt, 'verdict' | 'review'>): Refusal | undefined {
  const fault = verdict.findings.find(
    ({ severity, rule }) => severity !== 'note' && !(severity === 'review' && INHERITED.includes(rule)),
  );
  if (fault) return { rule: fault.rule, file: fault.file, message: fault.message };
  const [held] = review?.blocking ?? [];
  return held === undefined ? undefined : { rule: 'held_by_review', file: null, message: titleOf(held) };
}

/** What only the campaign can hold against a pass, since the verifier sees one step at a time. */
export function backslideOf(
  { metrics }: Campaign,
  policy: Policy,
  verdict: VerdictData,
  earlierTrees: readonly string[],
): Refusal | undefined {
  if (earlierTrees.includes(verdict.tree)) return { rule: 'undone', file: null, message: 'it undoes banked work' };
  for (const [name, now] of Object.entries(verdict.metrics ?? {})) {
    const movement = { ...now, base: metrics[name]?.base ?? now.base };
    // Slips that are each within the tolerance must not add up.
    if (gainOf(now) < 0 && hasSlipped(movement, policy.metrics[name]?.tolerance))
      return { rule: 'metric_slipped', file: null, message: `over the campaign, ${describeMovement(name, movement)}` };
  }
  return undefined;
}

/** Why the campaign makes no further pass; undefined where it does. */
export function stopOf(campaign: Campaign, { budget }: Policy): CampaignStop | undefined {
  const { metric = '', target, progress, maxPasses = DEFAULT_MAX_PASSES } = campaign;
  const passes = campaign.passes.filter(({ isCutShort }) => !isCutShort);
  const now = progress[metric];
  if (now && target !== undefined && gainOf({ ...now, base: target }) >= 0)
    return { reason: 'target', message: `${metric} is ${now.candidate}, and the target is ${target}` };
  // A count has nowhere further to go, and every attempt to move it would be paid for.
  if (target === undefined && now?.candidate === 0 && now.direction !== 'up')
    return { reason: 'target', message: `${metric} is down to 0` };
  if (campaign.stop) return campaign.stop;
  if (campaign.finish) return { reason: 'finished', message: 'it was told to finish' };
  if (passes.length >= maxPasses) return { reason: 'passes', message: `the limit on passes is ${maxPasses}` };
  const limit = spentLimit(budget, campaign.spend);
  if (limit) return { reason: 'budget', message: `the budget of ${limit} is spent` };

  const barren = passes.slice(passes.findLastIndex(({ commit }) => commit !== null) + 1);
  const [last, before] = [barren.at(-1)?.review?.blocking ?? [], barren.at(-2)?.review?.blocking ?? []];
  const repeated = last.find((finding) => isAmong(before, finding));
  if (repeated) return heldTwice(titleOf(repeated));
  const attempts = barren.reduce((sum, pass) => sum + Math.max(1, pass.attempts), 0);
  return attempts < MAX_BARREN_ATTEMPTS
    ? undefined
    : { reason: 'no-gain', message: `${counted(attempts, 'attempt')} in a row gained nothing` };
}

export function heldTwice(finding: string): CampaignStop {
  return { reason: 'review', message: `the reviewing agent raised the same finding twice: ${finding}` };
}
