import { once } from '../../base/memo.ts';
import type { Examination } from '../examination.ts';
import { changesSettings, changesTests, type FileChange } from '../patch/patch.ts';
import { filesOf, isFailed, runOf, suiteOf, testsOf, type CheckRun, type Suite } from './suite.ts';

/** The candidate's source under the base's tests, and under its own. */
export interface TwoSides {
  readonly base: Suite;
  judged(): Promise<Suite>;
  /** Its runs are the whole commands. Files that did not have to run again keep their rows from `judged`. */
  own(): Promise<Suite>;
}

export async function twoSides(exam: Examination): Promise<TwoSides> {
  const { tester, sides, patch } = exam;
  const base = await tester.baseline();
  const measurement = patch.filter((change) => changesTests(change) || changesSettings(change));
  const files = measurement.filter(({ after }) => after).map(({ path }) => path);
  // Where tests share a process, or a changed file may be a helper, any test can feel the change.
  const reported = filesOf(base.tests.values());
  const standsAlone = ({ path, role, before }: FileChange): boolean =>
    role === 'test' && (!before || reported.includes(path));
  const isIsolated = base.runs.every(({ observation }) => observation.isIsolated);
  const isSeparable = isIsolated && measurement.every(standsAlone);

  /** What a candidate that passes needs next. A runner with a process for each file leaves no core for a second suite. */
  const lookAhead = async (): Promise<void> => {
    if (measurement.length > 0 && (isSeparable || !isIsolated))
      await tester.runAhead(sides.own, isSeparable ? { files } : {});
    const checked = await sides.checked();
    for (const check of exam.checks)
      if (check.kind === 'types' || check.kind === 'lint') exam.lab.observeAhead(check, checked);
  };

  // The steps around the runner are judged on the candidate's own side, so they need not run twice.
  const isRunnerEnough = measurement.length > 0 && base.runs.every(({ observation }) => observation.status === 0);
  const judged = once(async () => {
    const tree = await sides.judged();
    if (patch.length > 0) await lookAhead();
    return withRows(exam, base, tree, await tester.run(tree, { like: isRunnerEnough ? base : undefined }));
  });

  const own = once(async () => {
    const first = await judged();
    if (measurement.length === 0) return first;
    const whole = async (): Promise<Suite> => withRows(exam, base, sides.own, await tester.run(sides.own));
    if (!isSeparable || first.runs.some(failsOutsideTests)) return whole();
    const narrow = await tester.run(sides.own, { files });
    // A coverage threshold fails any part of a suite.
    if (narrow.runs.some(failsOutsideTests) || narrow.runs.length === 0) return whole();
    const changed = new Set(measurement.map(({ path }) => path));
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
  return { base, judged, own };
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
