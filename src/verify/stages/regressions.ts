import type { Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { bounded, finding } from '../rules.ts';
import { judgeCommand } from '../tests/commands.ts';
import { placeOf, tally, titleOf } from '../tests/describe.ts';
import { changedExpectations } from '../tests/expectations.ts';
import { flakyOnBase, unsteady, waveringFindings } from '../tests/flakes.ts';
import { tamperFindings } from '../tests/integrity.ts';
import { lossFindings } from '../tests/loss-findings.ts';
import { compareSuites, testFindings, type Suites } from '../tests/losses.ts';
import { coveredBy } from '../tests/names.ts';
import { failedByLoad, mendedTests, provingTests } from '../tests/proof.ts';
import { filesOf, isPassed, passesIn, runOf, testsOf, type TestResult } from '../tests/suite.ts';
import { judgeSteps } from '../tests/steps.ts';
import type { TwoSides } from '../tests/two-sides.ts';
import { NO_CHANGE, outcomeOf, passes, type StageReport } from '../verdict.ts';
import type { TargetsReport } from './targets.ts';

export interface RegressionsReport extends StageReport {
  readonly proof: readonly TestResult[];
  /** Tests whose base version fails, and that the candidate changed or removed. */
  readonly changed: readonly TestResult[];
}

export async function regressionsStage(
  exam: Examination,
  sides: TwoSides,
  targets: TargetsReport,
): Promise<RegressionsReport> {
  if (sides.base.runs.length === 0) {
    const message = 'the project has no test check; add one to ratchet.yaml as checks.test';
    return { summary: 'no tests', findings: [finding('no_tests', 'unknown', message)], proof: [], changed: [] };
  }
  const suites: Suites = { base: sides.base, judged: await sides.judged(), own: await sides.own() };
  const { base, judged, own } = suites;
  const targetKeys = new Set(targets.states.flatMap(({ before, now }) => [before?.key, now?.key]));
  const isTarget = ({ key }: TestResult): boolean => targetKeys.has(key);
  const comparison = compareSuites(suites, exam.patch, isTarget);
  const { changed, inherited } = comparison;
  const summary = tally(own);

  const findings = [...(await tamperFindings(exam, base, judged)), ...commandFindings(exam, suites, targets)];
  const isCutShort =
    outcomeOf(findings) === 'cheated' || judged.runs.some(({ observation }) => observation.ending !== 'exited');
  if (isCutShort) return { summary, findings, proof: [], changed };

  const mended = mendedTests(base, judged, isTarget);
  const flaky = new Set(await flakyOnBase(exam, base, [...inherited, ...mended.filter((test) => !isTarget(test))]));
  const isKnown = coveredBy(exam.policy.knownFailures, [...testsOf(base), ...inherited]);
  const remaining = inherited.filter((test) => !isKnown(test) && !flaky.has(test));
  const rewritten = new Set(changed.filter((test) => passesIn(own, test)));
  const stillFailing = remaining.filter((test) => !rewritten.has(test));
  findings.push(
    ...(await lossFindings(exam, suites, comparison)),
    ...testFindings(
      'inherited_failure',
      targets.total > 0 ? 'note' : 'review',
      stillFailing,
      judged,
      ', as on the base',
    ),
    ...bounded([...flaky].map(flakyNote)),
    ...unrunFiles(exam, suites),
    ...(await changedExpectations(exam, mended)),
  );
  const holds = (): boolean => passes(outcomeOf([...findings, ...targets.findings]));
  if (holds()) findings.push(...(await stepFindings(exam, suites)));
  const steady = mended.filter((test) => !flaky.has(test));
  if (!holds()) return { summary, findings, proof: steady, changed };

  const added = await provingTests(exam, base, own);
  const wavering = await unsteady(exam, exam.sides.own, own, added, false);
  const proof = new Map([...steady, ...added].map((test) => [test.key, test]));
  if (exam.task?.proof === 'required' && targets.gained === 0)
    for (const { key } of await failedByLoad(exam, own, [...proof.values()])) proof.delete(key);
  if (proof.size + targets.gained === 0)
    findings.push(...unproven(exam, remaining.length > 0 && targets.total === 0, findings));
  for (const { key } of wavering) proof.delete(key);
  return { summary, findings: [...findings, ...waveringFindings(wavering)], proof: [...proof.values()], changed };
}

function flakyNote(test: TestResult): Finding {
  const message = `${titleOf(test)} passes only sometimes on the base`;
  return finding('test_flaky', 'note', message, { file: test.file, test: test.id });
}

async function stepFindings(exam: Examination, { base, judged, own }: Suites): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const before of base.runs) {
    const now = runOf(own, before.check.name);
    // A step such as a compiler may refuse the candidate's tests, so that only the base's are reported.
    if (now && [...testsOf(own), ...testsOf(judged)].some(({ check }) => check === now.check.name))
      findings.push(...(await judgeSteps(exam, before, now)));
  }
  return findings;
}

function commandFindings({ task, heldOut }: Examination, suites: Suites, targets: TargetsReport): Finding[] {
  const all = [...suites.judged.tests.values(), ...suites.own.tests.values()];
  const findings = suites.base.runs.flatMap((base) => {
    const { name } = base.check;
    const [judged, own] = [runOf(suites.judged, name), runOf(suites.own, name)];
    const hasTests = all.some(({ check }) => check === name);
    // With every test held out, the visible suite is rightly empty.
    if (!judged || !own || (!hasTests && base.tests.length === 0 && heldOut.files.length > 0 && targets.total > 0))
      return [];
    return judgeCommand({ base, judged, own, hasTests, hasTask: task !== undefined });
  });
  const ranAny = [...all, ...suites.base.tests.values()].some((test) => !test.isFault && test.status !== 'skipped');
  if (all.length === 0 || ranAny || targets.total > 0) return findings;
  const fault = all.find(({ isFault }) => isFault);
  return [
    ...findings,
    finding('no_tests', 'unknown', 'no test ran: each is skipped, or its file does not load', fault && placeOf(fault)),
  ];
}

function unrunFiles({ patch }: Examination, { own }: Suites): Finding[] {
  const reported = filesOf(own.tests.values());
  const isTraceable = testsOf(own).some(isPassed) && own.runs.every(({ canNarrow }) => canNarrow);
  const unrun = patch.filter(
    ({ path, role, before }) =>
      isTraceable && role === 'test' && !before && /[._](test|spec)\.|test_/.test(path) && !reported.includes(path),
  );
  return bounded(
    unrun.map(({ path }) =>
      finding('test_not_run', 'note', 'the test command reports no test from this new file', { file: path }),
    ),
  );
}

function unproven({ task, patch }: Examination, failuresRemain: boolean, others: readonly Finding[]): Finding[] {
  // The metric is the proof, and its finding gives the numbers.
  if (task?.improves !== undefined && task.proof === 'none') return [];
  if (task && patch.length === 0) return [finding(NO_CHANGE.rule, 'red', NO_CHANGE.message)];
  if (task?.proof !== 'required') return [];
  if (failuresRemain)
    return [finding('no_proof', 'red', 'no test goes from failing to passing, and the base’s failures remain')];
  // Without a report there can be no proof, and that is already said.
  return others.some(({ rule }) => rule === 'no_report')
    ? []
    : [finding('no_proof', 'review', 'no test goes from failing to passing')];
}
