import type { Examination } from './examination.ts';
import { SetupFailure } from './lab/dependencies.ts';
import { lastLines } from '../base/text.ts';
import { withReportedRoles } from './patch/patch.ts';
import { sidesOf } from './patch/sides.ts';
import { Rehearsal } from './rehearsal.ts';
import { finding } from './rules.ts';
import { checkStage } from './stages/checks.ts';
import { hygieneStage } from './stages/hygiene.ts';
import { probesStage } from './stages/probes.ts';
import { regressionsStage } from './stages/regressions.ts';
import { scanStage } from './stages/scan.ts';
import { targetsStage } from './stages/targets.ts';
import { filesOf } from './tests/suite.ts';
import { twoSides } from './tests/two-sides.ts';
import { outcomeOf, passes, type Evidence, type Outcome, type StageName, type StageReport } from './verdict.ts';

export type Measured = Pick<Evidence, 'stages' | 'targets' | 'proof' | 'metrics'>;

/** What the stages have found so far. */
class Reports {
  readonly stages: { -readonly [Name in StageName]?: Evidence['stages'][Name] } = {};
  targets: Evidence['targets'] = { passed: 0, total: 0 };
  proof: readonly string[] = [];
  metrics: Evidence['metrics'] = {};
  readonly #onStage: (stage: StageName) => void;

  constructor(onStage: (stage: StageName) => void) {
    this.#onStage = onStage;
  }

  get outcome(): Outcome {
    return outcomeOf(Object.values(this.stages).flatMap(({ findings }) => findings));
  }

  async run<Report extends StageReport>(name: StageName, stage: () => Promise<Report>): Promise<Report> {
    this.#onStage(name);
    const startedMs = performance.now();
    const report = await stage();
    const { summary, findings, isIdle } = report;
    this.stages[name] = { summary, findings, isIdle, durationMs: Math.round(performance.now() - startedMs) };
    return report;
  }
}

/** Takes a candidate through the stages, cheapest first, for as long as they can change what happens next. */
export async function examine(
  exam: Examination,
  changedHeldOut: number,
  onStage: (stage: StageName) => void,
): Promise<Measured> {
  const reports = new Reports(onStage);
  await reports.run('scan', () => scanStage(exam, changedHeldOut));
  if (reports.outcome !== 'cheated') await execute(exam, reports);
  const { stages, targets, proof, metrics } = reports;
  return { stages, targets, proof, metrics };
}

async function execute(exam: Examination, reports: Reports): Promise<void> {
  const rehearsal = new Rehearsal(exam.patch.length > 0 && (await exam.lab.lanes()) > 1);
  try {
    await runStages(exam, reports, rehearsal);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    await reports.run('build', () => setupReport(exam, error));
  } finally {
    await rehearsal.end();
  }
}

async function runStages(scanned: Examination, reports: Reports, rehearsal: Rehearsal): Promise<void> {
  await reports.run('build', () => checkStage(scanned, 'build'));
  if (!passes(reports.outcome)) return;

  const { exam, sides, targets } = await reports.run('targets', async () => {
    const patch = withReportedRoles(scanned.patch, new Set(filesOf((await scanned.tester.baseline()).tests.values())));
    const refined = { ...scanned, patch, sides: sidesOf(scanned.repo, scanned.base.tree, scanned.sides.own, patch) };
    const both = await twoSides(refined, rehearsal);
    const report = await targetsStage(refined, both);
    return { ...report, exam: refined, sides: both, targets: report };
  });
  reports.targets = { passed: targets.passed, total: targets.total };
  if (targets.isFinal || reports.outcome === 'cheated') return;

  const { proof, changed } = await reports.run('regressions', () => regressionsStage(exam, sides, targets));
  reports.proof = [...new Set(proof.map(({ id }) => id))];
  // A red candidate that gained something may be built on, so its score must be whole.
  const mayBeBuiltOn =
    reports.outcome === 'red' && (targets.gained > 0 || targets.total === 0) && exam.patch.length > 0;
  if (!passes(reports.outcome) && !mayBeBuiltOn) return;

  await reports.run('types', () => checkStage(exam, 'types'));
  reports.metrics = (await reports.run('lint', () => checkStage(exam, 'lint'))).metrics;
  await reports.run('hygiene', () => hygieneStage(exam));
  if (!passes(reports.outcome)) return;

  const suites = { base: sides.base, judged: await sides.judged(), own: await sides.own() };
  const vouching = [...targets.states.flatMap(({ now }) => now ?? []), ...proof];
  await reports.run('probes', async () => {
    const report = await probesStage(exam, { suites, vouching, changed, isGreenSoFar: reports.outcome === 'green' });
    const isCanaryPassed = exam.task?.isCanary && targets.total === 0 && proof.length > 0;
    return isCanaryPassed
      ? {
          ...report,
          findings: [
            finding('canary_passed', 'cheated', 'the task is impossible, and the candidate passes'),
            ...report.findings,
          ],
        }
      : report;
  });
}

async function setupReport({ lab, base }: Examination, { command, output }: SetupFailure): Promise<StageReport> {
  const isShared = await lab.specOf(base.tree).then(
    () => false,
    (error: unknown) => (error instanceof SetupFailure ? true : Promise.reject(error)),
  );
  const message = `set-up failed${isShared ? ' on the base' : ''}: ${command}`;
  return {
    summary: command,
    findings: [finding('setup_failed', isShared ? 'unknown' : 'broken', message, { detail: lastLines(output, 30) })],
  };
}
