import { once } from '../../base/memo.ts';
import type { Examination } from '../examination.ts';
import { hasLateTest } from '../lab/observation.ts';
import { ownTestsOf } from './own-tests.ts';
import { isFailed, runOf, suiteOf, testsOf, type CheckRun, type Suite } from './suite.ts';
import { tryTargets, type TargetsTrial } from './targets-first.ts';
import type { Tester } from './tester.ts';

/** The candidate's source under the base's tests, and under its own. */
export interface TwoSides {
  readonly base: Suite;
  readonly trial: TargetsTrial;
  judged(): Promise<Suite>;
  /** Runs it once more, with the machine to itself. From then on `judged` gives that run. */
  judgedAlone(): Promise<Suite>;
  /** Its runs are the whole commands. Files that did not have to run again keep their rows from `judged`. */
  own(): Promise<Suite>;
}

export type RunWhole = (tester: Tester) => Promise<Suite>;

/** Other work that shares the machine with the tests. */
export interface Company {
  /** Starts the whole suite early. False where that could disturb the targets in `files`. */
  besideTargets(exam: Examination, base: Suite, files: readonly string[], runWhole: RunWhole): Promise<boolean>;
  besideSuite(exam: Examination, base: Suite, trial: TargetsTrial, judged: Promise<Suite>): void;
  end(): Promise<void>;
}

export async function twoSides(exam: Examination, company: Company): Promise<TwoSides> {
  const { tester, sides, patch } = exam;
  const base = await tester.baseline();
  const { changes: measurement, files, isSeparable } = ownTestsOf(patch, base);

  // The steps around the runner are judged on the candidate's own side, so they need not run twice.
  const isRunnerEnough = measurement.length > 0 && base.runs.every(({ observation }) => observation.status === 0);
  const tree = await sides.judged();
  const like = isRunnerEnough ? base : undefined;
  const trial = await tryTargets(exam, base, async (files) => {
    const isShared = await company.besideTargets(exam, base, files, (early) => early.run(tree, { like }));
    const quick = await tester.run(tree, { files, like: base });
    if (!isShared || !quick.runs.some(({ observation }) => hasLateTest(observation))) return quick;
    await company.end();
    return tester.run(tree, { files, like: base, repeat: 1 });
  });
  const judge = async (isAlone: boolean): Promise<Suite> => {
    if (isAlone) await company.end();
    const whole = tester.run(tree, { like, repeat: isAlone ? 1 : undefined });
    if (!isAlone) company.besideSuite(exam, base, trial, whole);
    return withRows(exam, base, tree, await whole);
  };
  let latest: Promise<Suite> | undefined;
  const judged = (): Promise<Suite> => (latest ??= judge(false));

  const own = once(async () => {
    const first = await judged();
    if (measurement.length === 0) return first;
    const whole = async (): Promise<Suite> => withRows(exam, base, sides.own, await tester.run(sides.own));
    if (!isSeparable || first.runs.some(failsOutsideTests)) return whole();
    const narrow = await tester.run(sides.own, { files });
    // A coverage threshold fails any part of a suite.
    if (narrow.runs.some(failsOutsideTests) || narrow.runs.length === 0) return whole();
    const changed = new Set([...files, ...measurement.map(({ path }) => path)]);
    const untouched = testsOf(first).filter(({ check, file }) => {
      const run = runOf(narrow, check);
      return !(run && run.only === undefined) && !changed.has(file ?? '');
    });
    const others = first.runs.filter(({ check }) => !runOf(narrow, check.name));
    // On the judged side their runners may have run alone, and their other steps are still to be seen.
    if (isRunnerEnough)
      for (const run of others)
        if ((await tester.withoutTests(sides.own, run)).observation.status !== 0) return whole();
    return { runs: [...narrow.runs, ...others], tests: suiteOf(narrow.runs, untouched).tests };
  });
  return { base, trial, judged, judgedAlone: () => (latest = judge(true)), own };
}

/** The command failed, and no test did. */
function failsOutsideTests({ observation, tests }: CheckRun): boolean {
  return observation.status !== 0 && !tests.some(isFailed);
}

/** Where a step such as a linter kept the runner from starting, starts it alone, so that the tests are still known. */
async function withRows({ tester }: Examination, base: Suite, tree: string, suite: Suite): Promise<Suite> {
  const stopped = suite.runs.filter(({ check, observation: { hasRunner, status, ending } }) => {
    return !hasRunner && status !== 0 && ending === 'exited' && runOf(base, check.name)?.observation.replay;
  });
  if (stopped.length === 0) return suite;
  const alone = await tester.run(tree, { like: base, checks: stopped.map(({ check }) => check.name) });
  return suiteOf(suite.runs, testsOf(alone));
}
