import { counted, firstLine } from '../../base/text.ts';
import { agentSays, describeReview, describeStop } from '../../display/runs.ts';
import { lineTo, summaryOf } from '../../search/result.ts';
import { attemptNumbered, type RunState } from '../../search/state.ts';
import type { VerdictData } from '../../verify/verdict.ts';
import { goTo, type Model, type ShownRun } from '../model.ts';
import { asking, textPane, type Binding, type Page } from '../page.ts';
import { bannerOf } from './banner.ts';
import { isPatchShown, reviewPage, verdictText } from './review.ts';

/** What a run has parked: its verdict and its diff. */
export function gatePage(model: Model, run: ShownRun): Page {
  const { id, end, base } = run.state;
  const banner = bannerOf(model, run);
  const others = [...rejecting(model, run), { key: 'escape', label: 'back', change: goTo('tree') }];
  if (!end?.commit || !end.verdict) {
    const why = end
      ? [describeStop(end.stop), 'The run has no candidate to offer.']
      : ['The run’s best candidate will wait here when it ends.'];
    return { banner, bindings: others, panes: [textPane(`gate ${id}`, 'Nothing is at the gate', why)] };
  }

  const { commit, verdict, node } = end;
  const change = { base: base.id, commit };
  const about = textPane(`gate ${id}`, `Commit ${commit.slice(0, 12)}`, [
    verdictText(model, verdict),
    ...describeReview(attemptNumbered(run.state, node ?? 0)?.review ?? null),
    describeStop(end.stop),
    agentSays('In the agent’s words', summaryOf(lineTo(run.state, node ?? 0))),
  ]);
  const canApprove = run.status === 'at-gate' && isPatchShown(model, change);
  const approving = canApprove
    ? asking(model, { kind: 'approve', run: id, commit }, approvalQuestion(run.state, commit, verdict))
    : [];
  return { ...reviewPage(model, about, change), banner, bindings: [...approving, ...others] };
}

export function rejecting(model: Model, { state: { id }, status }: ShownRun): Binding[] {
  if (status !== 'at-gate' && status !== 'ended' && status !== 'interrupted') return [];
  return asking(model, { kind: 'reject', run: id }, `Reject run ${firstLine(id)}. Why? The next run’s agent is told.`);
}

function approvalQuestion(state: RunState, commit: string, { findings }: VerdictData): string {
  const held = attemptNumbered(state, state.end?.node ?? 0)?.review?.blocking ?? [];
  const reasons = findings.filter(({ severity }) => severity === 'review').length + held.length;
  const branch = firstLine(state.branch?.replace('refs/heads/', '') ?? 'what is checked out');
  return `Land ${commit.slice(0, 12)} on ${branch}${reasons > 0 ? `, with ${counted(reasons, 'reason')} for review` : ''}?`;
}
