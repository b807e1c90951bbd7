import { counted } from '../../base/text.ts';
import type { Finding, Severity } from '../finding.ts';
import { changesTests, type FileChange } from '../patch/patch.ts';
import { bounded, finding, type RUN_RULES } from '../rules.ts';
import { fateOf, placeOf, rowFor } from './describe.ts';
import {
  byFile,
  faultyFiles,
  isFailed,
  isPassed,
  passesIn,
  runOf,
  testsOf,
  type Suite,
  type TestResult,
} from './suite.ts';

export interface Suites {
  readonly base: Suite;
  readonly judged: Suite;
  readonly own: Suite;
}

export interface Comparison {
  /** Passed on the base, and not under the same tests on the candidate. */
  readonly lost: readonly TestResult[];
  /** The base's version does not pass on the candidate, which changed or removed the test. */
  readonly changed: readonly TestResult[];
  /** Failed on the base, and still does not pass. */
  readonly inherited: readonly TestResult[];
  /** Failures that the base does not have, in rows of the candidate's own side or that the base never reported. */
  readonly fresh: readonly TestResult[];
}

/** Sorts the tests that do not pass. Targets have their own stage. */
export function compareSuites(
  suites: Suites,
  patch: readonly FileChange[],
  isTarget: (test: TestResult) => boolean,
): Comparison {
  const { base, judged, own } = suites;
  const faultyBefore = faultyFiles(base);
  const unpassed = testsOf(base).filter(
    (test) =>
      !isTarget(test) &&
      (test.isFault ? judged.tests.has(test.key) : test.status !== 'skipped' && !passesIn(judged, test)),
  );
  const changed = new Set(unpassed.filter(changedBy(patch, suites)));
  const lost = unpassed.filter((test) => isPassed(test) && !changed.has(test));
  const unseen = testsOf(judged).filter((test) => isFailed(test) && !base.tests.has(test.key) && !isTarget(test));
  const explained = new Set([...lost, ...changed].map(({ file }) => file));
  const lostKeys = new Set(lost.map(({ key }) => key));
  const inOwn = testsOf(own).filter(
    (test) =>
      isFailed(test) &&
      (passesIn(judged, test) || (!isFailed(judged.tests.get(test.key)) && !isTarget(test) && !lostKeys.has(test.key))),
  );
  return {
    lost,
    changed: [...changed],
    inherited: [...unpassed.filter(isFailed), ...unseen.filter(({ file }) => faultyBefore.has(file))],
    fresh: [
      ...unseen.filter(
        (test) =>
          !faultyBefore.has(test.file) &&
          !(test.isFault && explained.has(test.file)) &&
          isFailed(own.tests.get(test.key)),
      ),
      ...inOwn,
    ],
  };
}

/** Tells, of a test that does not pass as the base has it, whether the candidate changed or removed it. */
function changedBy(patch: readonly FileChange[], { judged, own }: Suites): (test: TestResult) => boolean {
  // Rust's inline tests are restored apart from their file, for as long as the file is there.
  const isSpliced = ({ path, role, after }: FileChange): boolean =>
    role === 'source' && path.endsWith('.rs') && !!after;
  const pathsOf = (isWanted: (change: FileChange) => unknown): Set<string | undefined> =>
    new Set(patch.filter(isWanted).map(({ path }) => path));
  const edited = pathsOf((change) => change.before && (change.inline ?? !isSpliced(change)));
  // Other tests that lie within a source file cannot be restored apart from it.
  const inseparable = pathsOf((change) => change.role === 'source' && !isSpliced(change));
  const editsTests = patch.some((change) => changesTests(change) && change.before);
  const faulty = faultyFiles(own);

  return (test) => {
    const [underBase, underOwn] = [judged.tests.get(test.key), own.tests.get(test.key)];
    const hasReport = runOf(own, test.check)?.observation.report?.isComplete !== false;
    if (!hasReport || isFailed(underOwn) || faulty.has(test.file)) return false;
    if (inseparable.has(test.file)) return !underBase;
    if (!(test.file ? edited.has(test.file) : editsTests)) return editsTests && isPassed(underOwn);
    // A test that the source skips fares no better under an edited file that still declares it.
    return own !== judged && !(underOwn?.status === 'skipped' && underBase?.status === 'skipped');
  };
}

/** One finding for each test that has a row, and one for each file's tests that have none. */
export function testFindings(
  rule: keyof typeof RUN_RULES,
  severity: Severity,
  tests: readonly TestResult[],
  suite: Suite,
  suffix = '',
): Finding[] {
  const reported = tests.flatMap((test) => {
    const now = suite.tests.get(test.key);
    return now ? finding(rule, severity, `${fateOf(test, now)}${suffix}`, placeOf(now)) : [];
  });
  const missing = byFile(tests.filter(({ key }) => !suite.tests.has(key)));
  const groupBy = [...missing.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const fault = rowFor(first, suite);
    const more = others.length > 0 ? `, with ${counted(others.length, 'other test')}` : '';
    const place = fault ? { ...placeOf(fault), test: first.id } : { file: first.file, test: first.id };
    return finding(
      rule,
      severity,
      `${fateOf(first, undefined)}${more}${fault ? `: ${fateOf(first, fault)}` : ''}${suffix}`,
      place,
    );
  });
  return bounded([...reported, ...groupBy]);
}
