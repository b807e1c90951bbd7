import { editTree } from '../../git/trees.ts';
import type { MetricSetting } from '../../project/policy.ts';
import type { Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import type { Lab } from '../lab/lab.ts';
import { describeEnd, type Observation } from '../lab/observation.ts';
import { isLogbookEntry } from '../roles.ts';
import { finding } from '../rules.ts';
import { describeMovement, gainOf, hasSlipped, type Movement, type Movements } from './movement.ts';
import { movedOutOfSight } from './moves.ts';
import { inUnitOf } from './reading.ts';
import { isToolSettings } from './silencing.ts';

export interface MetricsReport {
  readonly metrics: Movements;
  readonly findings: readonly Finding[];
}

/** Measures every metric on the base and on the candidate. */
export async function measureMetrics(exam: Examination): Promise<MetricsReport> {
  const { lab, base, policy, task } = exam;
  const metrics: Record<string, Movement> = {};
  const findings: Finding[] = [];
  // The logbook speaks of what is counted, and must not be counted itself.
  const paths =
    Object.keys(policy.metrics).length > 0 ? [...base.entries.keys(), ...exam.patch.map(({ path }) => path)] : [];
  const logbook = paths.filter(isLogbookEntry).map((path) => ({ path, entry: undefined }));
  for (const [name, setting] of Object.entries(policy.metrics)) {
    const observe = async (tree: string): Promise<Observation> =>
      observeMetric(lab, name, setting, await editTree(exam.repo, tree, logbook));
    const before = await observe(base.tree);
    const now = before.reading ? await observe(await meteredTree(exam)) : before;
    if (!before.reading || !now.reading) {
      findings.push(unreadable(name, now, !before.reading));
      continue;
    }
    const { direction, tolerance } = setting;
    const movement = { base: before.reading.value, candidate: inUnitOf(before.reading, now.reading), direction };
    metrics[name] = movement;
    const told = describeMovement(name, movement);
    if (hasSlipped(movement, tolerance))
      findings.push(finding('metric_slipped', 'regressed', `${told}, and should go ${direction}`));
    else if (task?.improves === name && gainOf(movement) <= 0)
      findings.push(finding('metric_no_gain', 'red', `${told}, and must go ${direction}`, { detail: setting.run }));
    else if (task?.improves === name)
      findings.push(...(await movedOutOfSight(exam, name, async (tree) => (await observe(tree)).reading?.value)));
  }
  return { metrics, findings };
}

function observeMetric(lab: Lab, name: string, { run, pattern }: MetricSetting, tree: string): Promise<Observation> {
  const check = { name: `metric ${name}`, run, cwd: '.', paths: [], runner: undefined, timeoutMs: undefined };
  return lab.observe({ ...check, kind: 'lint', network: [] }, tree, { metric: { pattern } });
}

/** The candidate under the base's settings, with the base's ignore files too. */
async function meteredTree({ repo, sides, patch }: Examination): Promise<string> {
  const restored = patch.filter(isToolSettings).map(({ path, before }) => ({ path, entry: before }));
  return editTree(repo, await sides.checked(), restored);
}

function unreadable(name: string, observation: Observation, isOnBase: boolean): Finding {
  const cause = observation.status === 0 ? 'gave no number that can be trusted' : describeEnd(observation);
  const message = `the metric ${name} ${cause}${isOnBase ? ', on the base' : ''}`;
  return finding('metric_unreadable', 'unknown', message, { detail: observation.tail });
}
