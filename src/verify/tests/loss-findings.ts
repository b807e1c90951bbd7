import { groupBy } from '../../base/memo.ts';
import type { Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { changesTests } from '../patch/patch.ts';
import { finding } from '../rules.ts';
import { changedFindings } from './changed.ts';
import { distrustOwnRun, standingsOf, type Standing } from './flakes.ts';
import { droppedCases } from './generated.ts';
import { testFindings, type Comparison, type Suites } from './losses.ts';
import { checksOf, passesIn, testsOf, type Suite, type TestResult } from './suite.ts';

/** Findings for the tests that fare worse than on the base. */
export async function lossFindings(
  exam: Examination,
  suites: Suites,
  { lost, changed, fresh }: Comparison,
): Promise<Finding[]> {
  const dropped = new Set(await droppedCases(lost, testsOf(suites.base), testsOf(suites.judged), exam.paths.readBase));
  const findings = [
    ...(await lostFindings(
      exam,
      suites,
      lost.filter((test) => !dropped.has(test)),
    )),
    ...(await freshFindings(exam, suites, fresh)),
    ...changedFindings(exam, suites, changed, [...dropped]),
  ];
  if (findings.some(({ rule }) => rule === 'test_flaky')) await distrustOwnRun(exam, suites.base);
  return findings;
}

async function lostFindings(
  exam: Examination,
  { base, judged }: Suites,
  lost: readonly TestResult[],
): Promise<Finding[]> {
  // Where a check reported nothing at all, its command's finding says it all.
  const reporting = checksOf(testsOf(judged));
  const reported = lost.filter(({ check }) => reporting.includes(check));
  const standings = await standingsOf(exam, reported, {
    from: { tree: exam.base.tree, like: base },
    to: { tree: await exam.sides.judged(), like: base },
  });
  const silent = `${lost.length - reported.length} of the base’s passing tests were not reported`;
  return [
    ...testFindings('test_regressed', 'regressed', having(standings, 'regressed'), judged),
    ...(lost.length > reported.length ? [finding('test_regressed', 'regressed', silent)] : []),
    ...flakeFindings(standings, judged),
  ];
}

/** A test that the candidate left alone, and that its other tests make fail, has regressed. */
async function freshFindings(
  exam: Examination,
  { base, judged, own }: Suites,
  fresh: readonly TestResult[],
): Promise<Finding[]> {
  const edited = new Set(exam.patch.map(({ path }) => path));
  const editsTests = exam.patch.some(changesTests);
  const isEdited = ({ file }: TestResult): boolean => (file === undefined ? editsTests : edited.has(file));
  const disturbed = fresh.filter((test) => passesIn(judged, test) && !isEdited(test));
  const standings = await standingsOf(exam, disturbed, {
    from: { tree: await exam.sides.judged(), like: base },
    to: { tree: exam.sides.own, like: own },
  });
  const failed = fresh.filter((test) => (standings.get(test) ?? 'regressed') === 'regressed');
  const bySeverity = groupBy(failed, (test) => (passesIn(base, test) && !isEdited(test) ? 'regressed' : 'red'));
  return [
    ...[...bySeverity].flatMap(([severity, tests]) => testFindings('test_failed', severity, tests, own)),
    ...flakeFindings(standings, own),
  ];
}

function flakeFindings(standings: ReadonlyMap<TestResult, Standing>, suite: Suite): Finding[] {
  const doubt = ' in some runs, and reruns could not tell whether the candidate is the cause';
  return [
    ...testFindings('test_flaky', 'review', having(standings, 'doubtful'), suite, doubt),
    ...testFindings('test_flaky', 'note', having(standings, 'flaky'), suite, ' in some runs only'),
  ];
}

function having(standings: ReadonlyMap<TestResult, Standing>, wanted: Standing): TestResult[] {
  return [...standings].flatMap(([test, standing]) => (standing === wanted ? test : []));
}
