import { ownTexts, type Examination } from '../examination.ts';
import { changesTests, isTestSide, type FileChange } from '../patch/patch.ts';
import { TIMING, drawingOn } from './chance.ts';
import { touchedBy } from './omission.ts';
import { isInCrate } from './own-tests.ts';
import {
  checksOf,
  faultsAmong,
  faultyFiles,
  filesOf,
  isFailed,
  isPassed,
  omitsAny,
  passesIn,
  runOf,
  testsOf,
  type Suite,
  type TestResult,
} from './suite.ts';

/** The base's own tests that failed there, or did not load, and pass under both sides of the candidate. */
export function mendedTests(base: Suite, judged: Suite, isTarget: (test: TestResult) => boolean): TestResult[] {
  const unloaded = faultyFiles(base);
  return testsOf(judged).filter((test) => {
    const before = base.tests.get(test.key);
    const [then, now] = [runOf(base, test.check), runOf(judged, test.check)];
    // Tests that a step such as a linter kept from starting may have passed all along.
    const wasTried = then?.observation.runners || !now?.observation.runners || isTarget(test);
    const neverLoaded =
      unloaded.has(test.file) || (wasTried && then?.tests.length === 0 && then.observation.status !== 0);
    return isPassed(test) && (before ? isFailed(before) : neverLoaded);
  });
}

/** The candidate's new and changed tests that pass on it, and fail or do not load on the base's source. */
export async function provingTests(exam: Examination, base: Suite, own: Suite): Promise<TestResult[]> {
  const changed = exam.patch.filter((change) => changesTests(change) && change.after);
  if (changed.length === 0 || exam.patch.every(isTestSide)) return [];
  const changesHelpers = changed.some(({ role, before }) => role === 'support' && before);
  const paths = new Set(changed.map(({ path }) => path));
  const suspects = testsOf(own).filter(
    (test) =>
      isPassed(test) && (changesHelpers || paths.has(test.file ?? '') || !test.file || !base.tests.has(test.key)),
  );
  if (suspects.length === 0) return [];
  const [files, checks] = [filesOf(suspects), checksOf(suspects)];
  const proving = await exam.sides.proving();
  const wanted = changesHelpers ? undefined : await touchedBy(changed, base, files);
  const proofIn = (suite: Suite): TestResult[] => suspects.filter(failsIn(suite, base, changed));
  // The bug may be one that shows only after other tests.
  const onBase = await exam.tester.runFew(
    proving,
    { files, wanted, like: own, checks },
    (few) => proofIn(few).length > 0,
  );
  const proof = proofIn(onBase);

  // A test that needs its neighbours fails without them on any source, so it is tried among them.
  const parted = proof.filter((test) => isParted(test, onBase));
  const isFew = omitsAny(onBase);
  if (parted.length === 0 || (!isFew && files.length === filesOf(testsOf(own)).length)) return proof;
  const alone = await exam.tester.run(exam.sides.own, { files, wanted: isFew ? wanted : undefined, like: own, checks });
  const needy = new Set(parted.filter((test) => !passesIn(alone, test)));
  if (needy.size === 0) return proof;
  const amongAll = await exam.tester.run(proving, { like: own, checks: checksOf([...needy]) });
  return proof.filter((test) => !needy.has(test) || failsIn(amongAll, base, changed)(test));
}

/** Where all of the proof goes by time, a busy machine may have failed it on the base. These pass there on a second try. */
export async function failedByLoad(exam: Examination, own: Suite, proof: readonly TestResult[]): Promise<TestResult[]> {
  if (proof.length === 0 || (await drawingOn(TIMING, ownTexts(exam), proof)).length < proof.length) return [];
  const passingAgain = async (tests: readonly TestResult[], files?: readonly string[]): Promise<TestResult[]> => {
    const again = await exam.tester.run(await exam.sides.proving(), {
      files,
      like: own,
      checks: checksOf(tests),
      repeat: 1,
    });
    return tests.filter((test) => passesIn(again, test));
  };
  const alone = await passingAgain(proof, filesOf(proof));
  // The bug may be one that shows only among other tests.
  return alone.length > 0 ? passingAgain(alone) : [];
}

function failsIn(onBase: Suite, base: Suite, changed: readonly FileChange[]): (test: TestResult) => boolean {
  const hasFault = (test: TestResult): boolean => {
    const run = runOf(onBase, test.check);
    return (
      run !== undefined &&
      (faultsAmong(run.tests).some(({ file }) => file === test.file) ||
        (run.observation.status !== 0 && !run.observation.report?.isComplete))
    );
  };
  const isInNewSource = ({ file }: TestResult): boolean =>
    changed.some(({ path, inline, before }) => path === file && inline && !before);
  // An old test proves nothing just because a new import keeps its file from loading.
  return (test) =>
    onBase.tests.has(test.key)
      ? isFailed(onBase.tests.get(test.key))
      : (hasFault(test) || isInNewSource(test)) && !passesIn(base, test);
}

/** It ran without files that share its process in the whole suite. A Go package or Rust crate is compiled whole in any case. */
function isParted({ check, file, key }: TestResult, part: Suite): boolean {
  const run = runOf(part, check);
  if (run?.only === undefined) return false;
  const isChosenByName = file?.endsWith('_test.go') || isInCrate(file ?? '');
  return isChosenByName ? part.tests.has(key) : !run.observation.isIsolated;
}
