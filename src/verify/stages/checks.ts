import type { Change } from '../../git/diffs.ts';
import type { Check, CheckKind } from '../../project/checks.ts';
import type { Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { unseenSteps } from '../lab/chain.ts';
import { newDiagnostics } from '../lab/diagnostics.ts';
import { describeEnd, isNotInUse, isOutOfOrder, type Observation } from '../lab/observation.ts';
import { measureMetrics } from '../metrics/metrics.ts';
import { describeMovement, type Movements } from '../metrics/movement.ts';
import { bounded, finding } from '../rules.ts';
import { outcomeOf, passes, type StageReport } from '../verdict.ts';

/** The stage of the build, of types, or of lint with every other check and the metrics. */
export async function checkStage(
  exam: Examination,
  kind: Exclude<CheckKind, 'test'>,
): Promise<StageReport & { readonly metrics: Movements }> {
  const checks = exam.checks.filter((check) => check.kind === kind);
  const findings: Finding[] = [];
  for (const check of checks) findings.push(...(await runCheck(exam, check)));
  const { metrics, findings: ofMetrics } = kind === 'lint' ? await measureMetrics(exam) : { metrics: {}, findings: [] };
  findings.push(...ofMetrics);
  const names = [
    ...checks.map(({ run }) => run),
    ...Object.entries(metrics).map((entry) => describeMovement(...entry)),
  ];
  const unusable = findings.filter(({ rule }) => rule === 'check_unavailable').length;
  const summary = names.join(', ') || (findings.length > 0 ? 'metrics' : 'no such check');
  return { summary, findings, metrics, isIdle: names.length === unusable };
}

async function runCheck(exam: Examination, check: Check): Promise<Finding[]> {
  const { lab, base, sides, policy, patch } = exam;
  const checked = await sides.checked();
  const now = await lab.observe(check, checked);
  if (now.status === 0) return [];
  const before = await lab.observe(check, base.tree);
  if (policy.detected.includes(check.name) && isNotInUse(check, before)) {
    return [
      finding(
        'check_unavailable',
        'note',
        `\`${check.run}\` was detected, but does not work on the base, so it is no check`,
      ),
    ];
  }
  const judge = async (tree: string): Promise<Finding[]> => {
    const seen = await lab.observe(check, tree);
    const found = judgeCheck(check, before, seen, patch);
    return outcomeOf(found) === 'green' ? [...found, ...(await unseenSteps(check, seen, base))] : found;
  };
  const findings = await judge(checked);
  if (passes(outcomeOf(findings)) || checked === sides.own) return findings;
  if (!passes(outcomeOf(await judge(sides.own)))) return findings;
  return [
    finding('config_changed', 'review', `${check.name} passes only under the candidate’s own settings`, {
      detail: now.tail,
    }),
  ];
}

function judgeCheck({ name, kind }: Check, before: Observation, now: Observation, patch: readonly Change[]): Finding[] {
  if (now.status === 0) return [];
  const message = `${name} ${describeEnd(now)}`;
  const fresh = newDiagnostics(before.diagnostics, now.diagnostics, patch);
  const located = fresh.filter(({ file }) => file);
  const at = { detail: now.tail, file: located[0]?.file, line: located[0]?.line };
  if (now.ending !== 'exited') {
    const severity = before.ending === now.ending ? 'unknown' : kind === 'build' ? 'broken' : 'red';
    return [finding('check_stopped', severity, message, at)];
  }
  if (kind === 'build') {
    return [
      before.status === 0
        ? finding('build_failed', 'broken', message, at)
        : finding('build_failed', 'unknown', `${message}, and the base does not build either`, at),
    ];
  }
  if (isOutOfOrder(before)) return [finding('check_unavailable', 'unknown', `${message}, on the base too`, at)];
  if (located.length > 0)
    return bounded(
      located.map(({ file, line, text, task }) =>
        finding('check_failed', 'red', `${name}${task ? ` (${task})` : ''}: ${text}`, { file, line }),
      ),
    );
  if (before.status === 0 || fresh.length > 0) return [finding('check_failed', 'red', message, at)];
  // With no complaints to compare, a failure that was there before may hide a new one.
  if (now.diagnostics.length === 0)
    return [
      finding(
        'check_inherited',
        'review',
        `${name} fails as it does on the base, with no complaints or too many to compare`,
      ),
    ];
  return [finding('check_inherited', 'note', `${name} fails on the base too, and has no new complaint`)];
}
