import { counted } from '../../base/text.ts';
import type { Finding, Severity } from '../finding.ts';
import { changesTests, type FileChange } from '../patch/patch.ts';
import { bounded, finding, type RUN_RULES } from '../rules.ts';
import { fateOf, placeOf, rowFor } from './describe.ts';
import { faultyFiles, isFailed, isPassed, passesIn, runOf, testsOf, type Suite, type TestResult } from './suite.ts';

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
  { base, judged, own }: Suites,
  patch: readonly FileChange[],
  isTarget: (test: TestResult) => boolean,
): Comparison {
  // Rust's inline tests are restored apart from their file, for as long as the file is there.
  const isSpliced = ({ path, role, after }: FileChange): boolean =>
    role === 'source' && path.endsWith('.rs') && !!after;
  const edited = new Set(
    patch.filter((change) => change.before && (change.inline ?? !isSpliced(change))).map(({ path }) => path),
  );
  const editsTests = patch.some((change) => changesTests(change) && change.before);
  const [faultyBefore, faultyOwn] = [faultyFiles(base), faultyFiles(own)];

  const isChanged = (test: TestResult): boolean => {
    const hasReport = runOf(own, test.check)?.observation.report?.isComplete !== false;
    if (!hasReport || isFailed(own.tests.get(test.key)) || faultyOwn.has(test.file)) return false;
    // Tests that lie within a source file cannot be restored apart from it.
    const isInline = patch.some(
      (change) => change.path === test.file && change.role === 'source' && !isSpliced(change),
    );
    if (isInline) return !judged.tests.has(test.key);
    return (test.file ? edited.has(test.file) : editsTests)
      ? own !== judged && !isSameFate(test)
      : editsTests && passesIn(own, test);
  };
  // A test that the source skips or cuts off fares no better under an edited file that still declares it.
  const isSameFate = (test: TestResult): boolean =>
    own.tests.get(test.key)?.status === 'skipped' && judged.tests.get(test.key)?.status === 'skipped';

  const unpassed = testsOf(base).filter(
    (test) =>
      !isTarget(test) &&
      (test.isFault ? judged.tests.has(test.key) : test.status !== 'skipped' && !passesIn(judged, test)),
  );
  const changed = new Set(unpassed.filter(isChanged));
  const lost = unpassed.filter((test) => isPassed(test) && !changed.has(test));
  const unseen = testsOf(judged).filter((test) => isFailed(test) && !base.tests.has(test.key) && !isTarget(test));
  const explained = new Set([...lost, ...changed].map(({ file }) => file));
  const inOwn = testsOf(own).filter(
    (test) =>
      isFailed(test) &&
      !isFailed(judged.tests.get(test.key)) &&
      !isTarget(test) &&
      !lost.some(({ key }) => key === test.key),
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
  const missing = new Map<string | undefined, TestResult[]>();
  for (const test of tests)
    if (!suite.tests.has(test.key)) missing.set(test.file, [...(missing.get(test.file) ?? []), test]);
  const grouped = [...missing.values()].flatMap(([first, ...others]) => {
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
  return bounded([...reported, ...grouped]);
}
