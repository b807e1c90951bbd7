import { once } from '../../base/memo.ts';
import type { Examination } from '../examination.ts';
import { hasLateTest } from '../lab/observation.ts';
import { distrustOwnRun } from './flakes.ts';
import { isJoint, joined, runApart } from './joint.ts';
import { ownTestsOf } from './own-tests.ts';
import { runOf, suiteOf, testsOf, type Suite } from './suite.ts';
import { tryTargets, type TargetsTrial } from './targets-first.ts';
import type { RunOptions, Tester } from './tester.ts';

/** The candidate's source under the base's tests, and under its own. */
export interface TwoSides {
  readonly base: Suite;
  readonly trial: TargetsTrial;
  judged(): Promise<Suite>;
  /** Runs it once more, with the machine to itself. From then on `judged` gives that run. */
  judgedAlone(): Promise<Suite>;
  /** The whole commands, on the candidate as it is. */
  own(): Promise<Suite>;
}

export type RunWhole = (tester: Tester) => Promise<Suite>;

/** Other work that shares the machine with the tests. */
export interface Company {
  /** Starts the whole suite early. False where that could disturb the targets in `files`. */
  besideTargets(exam: Examination, base: Suite, files: readonly string[], runWhole: RunWhole): Promise<boolean>;
  /** With `isJoint`, the candidate's own suite is what runs. */
  besideSuite(exam: Examination, base: Suite, trial: TargetsTrial, judged: Promise<Suite>, isJoint: boolean): void;
  end(): Promise<void>;
}

export async function twoSides(exam: Examination, company: Company): Promise<TwoSides> {
  const { tester, sides, patch } = exam;
  const base = await tester.baseline();
  const { changes: measurement } = ownTestsOf(patch, base);

  // The steps around the runner are judged on the candidate's own side, so they need not run twice.
  const isRunnerEnough = measurement.length > 0 && base.runs.every(({ observation }) => observation.status === 0);
  const tree = await sides.judged();
  const like = isRunnerEnough && tree !== exam.base.tree ? base : undefined;
  const trial = await tryTargets(exam, base, async (files, options) => {
    const isShared = await company.besideTargets(exam, base, files, (early) => early.run(tree, { like }));
    const quick = await tester.run(tree, options);
    if (!isShared || !quick.runs.some(({ observation }) => hasLateTest(observation))) return quick;
    await company.end();
    return tester.run(tree, { ...options, repeat: 1 });
  });
  const whole = async (where: string, options?: RunOptions): Promise<Suite> =>
    withRows(exam, base, where, await tester.run(where, options));
  const own = once(() => (measurement.length === 0 ? judged() : whole(sides.own)));
  const jointly = async (): Promise<Suite | undefined> => {
    const suite = await own();
    return joined(exam, base, await runApart(exam, base, trial), suite);
  };
  const judge = async (): Promise<Suite> => {
    const isOneRun = await isJoint(exam, base, trial);
    const suite = isOneRun ? jointly().then((found) => found ?? whole(tree, { like })) : whole(tree, { like });
    company.besideSuite(exam, base, trial, suite, isOneRun);
    return suite;
  };
  const judgeAlone = async (): Promise<Suite> => {
    await company.end();
    await distrustOwnRun(exam, base);
    return whole(tree, { like, repeat: 1 });
  };
  let latest: Promise<Suite> | undefined;
  const judged = (): Promise<Suite> => (latest ??= judge());
  return { base, trial, judged, judgedAlone: () => (latest = judgeAlone()), own };
}

/** Where a step such as a linter kept the runner from starting, starts it alone, so that the tests are still known. */
async function withRows({ tester }: Examination, base: Suite, tree: string, suite: Suite): Promise<Suite> {
  const stopped = suite.runs.filter(({ check, observation: { runners, status, ending } }) => {
    return !runners && status !== 0 && ending === 'exited' && runOf(base, check.name)?.observation.replay;
  });
  if (stopped.length === 0) return suite;
  const alone = await tester.run(tree, { like: base, checks: stopped.map(({ check }) => check.name) });
  return suiteOf(suite.runs, testsOf(alone));
}
