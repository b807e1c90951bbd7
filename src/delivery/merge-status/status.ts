import { counted, firstLine } from '../../base/text.ts';
import type { Status } from '../../forges/ports.ts';
import { passes, type VerdictData } from '../../verify/verdict.ts';

export const MERGE_STATUS = 'ratchet/verify';
export const GRADING_LIMIT_MINUTES = 120;
export const RUN_DIED = 'The run ended with no verdict. Read its log, then run it again.';

const GRADING = 'Grading, until ';
/** For the last write of a run that ends at its limit, and for clocks that differ. */
const GRACE_MS = 5 * 60_000;

type State = Omit<Status, 'name'>;

/** A status belongs to a commit, so a verdict under another branch's policy must not pass for the default branch's. */
export function statusName(target: string, defaultBranch: string): string {
  return target === defaultBranch ? MERGE_STATUS : `${MERGE_STATUS} (${target})`;
}

/** It names its own deadline, so that anyone can tell later that its run has died. */
export function pendingState(nowMs: number): State {
  const deadline = new Date(nowMs + GRADING_LIMIT_MINUTES * 60_000).toISOString().replace(/\.\d+/, '');
  return { state: 'pending', description: GRADING + deadline };
}

export function isOverdue({ name, state, description }: Status, nowMs: number): boolean {
  const deadlineMs = Date.parse(description.slice(GRADING.length));
  return name.startsWith(MERGE_STATUS) && state === 'pending' && nowMs > deadlineMs + GRACE_MS;
}

/** `review` succeeds, since nothing failed and the judging is the reviewer's. `unknown` never does. */
export function stateOf({ outcome, findings }: VerdictData): State {
  const reasons = findings.filter(({ severity }) => severity === outcome);
  const summary =
    outcome === 'green'
      ? 'every check holds'
      : outcome === 'review'
        ? `nothing fails, but a person must judge ${counted(reasons.length, 'finding')}`
        : firstLine(reasons[0]?.message ?? '');
  return { state: passes(outcome) ? 'success' : 'failure', description: `${outcome}: ${summary}` };
}
