import { likelyMeant } from '../../base/text.ts';
import type { Task } from '../../project/task.ts';
import { coveredBy, parseTestName, testsInFile, testsNamed, type TestName } from './names.ts';
import { faultsAmong, isFailed, isPassed, testsOf, type Suite, type TestResult } from './suite.ts';

const SKIPS = /skip|todo|xfail|ignore|disabled|\bxit\b/i;

/** One test that a task wants to pass, or a name for which no test was reported. */
export interface TargetState {
  readonly id: string;
  readonly passed: boolean;
  /** Its row on the base, where its file loaded there. */
  readonly before: TestResult | undefined;
  /** Its row on the candidate, or the fault that kept it from having one. */
  readonly now: TestResult | undefined;
}

/** Whether a test file itself may skip tests. Where it cannot, a skip was raised by the code under test. */
export type MaySkip = (file: string | undefined) => boolean;

/**
 * What became of the targets. A file stands for those of its tests that do not pass on the base. Where it does not
 * load there, it stands for whatever the candidate reports from it.
 */
export function targetStates(names: readonly string[], base: Suite, candidate: Suite, maySkip: MaySkip): TargetState[] {
  const [baseTests, candidateTests] = [testsOf(base), testsOf(candidate)];
  const states = names.map(parseTestName).flatMap((name) => {
    const faults = faultsAmong(testsInFile(name, candidateTests));
    const stateOf = (before: TestResult | undefined, now: TestResult | undefined): TargetState => ({
      id: (before ?? now)?.id ?? name.text,
      passed: isPassed(now),
      before,
      now: now ?? faults.find(({ file }) => file === (before?.file ?? file)),
    });
    const known = wantedOnBase(name, baseTests).map((test) => stateOf(test, candidate.tests.get(test.key)));
    const didNotLoad = known.length === 0 || faultsAmong(testsInFile(name, baseTests)).length > 0;
    if (!didNotLoad) return known;
    const isOptional = (test: TestResult): boolean =>
      test.status === 'skipped' && name.name === undefined && maySkip(test.file);
    const appeared = testsNamed(name, candidateTests).filter(
      (test) => (test.isFault || !base.tests.has(test.key)) && !isOptional(test),
    );
    const all = [...known, ...appeared.map((test) => stateOf(undefined, test))];
    return all.length > 0 ? all : [stateOf(undefined, undefined)];
  });
  return [
    ...new Map(
      states.map((state) => [
        state.before?.key ?? (state.now?.isFault ? undefined : state.now?.key) ?? state.id,
        state,
      ]),
    ).values(),
  ];
}

/** Those of `states` that earlier work had made pass, and that do so no longer. */
export function lostAgain(task: Task | undefined, states: readonly TargetState[]): TargetState[] {
  const won = task?.earlier?.targets ?? [];
  const wasWon = coveredBy(
    won,
    states.flatMap(({ before, now }) => before ?? now ?? []),
  );
  return states.filter(({ id, passed, before, now }) => {
    const test = before ?? now;
    return !passed && (won.includes(id) || (test !== undefined && wasWon(test)));
  });
}

function wantedOnBase(name: TestName, baseTests: readonly TestResult[]): TestResult[] {
  const named = testsNamed(name, baseTests);
  const tests = named.filter(({ isFault }) => !isFault);
  if (name.name !== undefined) return tests;
  return named.some(isFailed) ? tests.filter(isFailed) : tests.filter(isPassed);
}

/** Why a name can match no test, where the base's report is enough to tell. */
export function whyUnreachable(text: string, base: Suite): string | undefined {
  const name = parseTestName(text);
  const inFile = testsInFile(name, testsOf(base));
  const isTrusted = base.runs.every(({ observation }) => observation.report?.isComplete);
  if (!isTrusted || inFile.some(({ isFault }) => isFault) || testsNamed(name, inFile).length > 0) return undefined;
  if (inFile.length === 0) return `the test command reports no test from ${name.file}`;
  const meant = likelyMeant(
    name.name ?? '',
    inFile.map((test) => test.name),
  );
  return `${name.file} has no test "${name.name}"${meant ? ` (did you mean "${meant}"?)` : ''}`;
}

export async function skipPermissions(
  files: readonly string[],
  read: (files: readonly string[]) => Promise<(string | undefined)[]>,
): Promise<MaySkip> {
  const texts = await read(files);
  const skipping = new Set<string | undefined>(files.filter((_, index) => SKIPS.test(texts[index] ?? '')));
  return (file) => skipping.has(file);
}
