import { remember } from '../../base/memo.ts';
import { ownTexts, type Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { addedLines } from '../patch/patch.ts';
import { bounded, finding } from '../rules.ts';
import { CHANCE, drawingOn } from './chance.ts';
import { placeOf, titleOf } from './describe.ts';
import { checksOf, filesOf, omitsAny, passesIn, type Suite, type TestResult } from './suite.ts';

const ROUNDS = 3;
const MAX_RERUN_FILES = 5;
/** A test that passes half the time gets through this many more runs once in 256. */
const STEADY_ROUNDS = 8;

/** `doubtful` is a failure that reruns could neither confirm nor put down to the test. */
export type Standing = 'regressed' | 'flaky' | 'doubtful';

interface Reruns {
  readonly rounds: number;
  readonly passes: (test: TestResult) => number;
  /** Other tests of their files were left out. */
  readonly isFew: boolean;
}

/** Runs the tests' files again, each time in a fresh workspace. Where that means the whole suite, once must do. */
async function rerun(
  { tester }: Examination,
  tree: string,
  tests: readonly TestResult[],
  like: Suite,
  times: number,
  wanted?: readonly TestResult[],
): Promise<Reruns> {
  const [files, checks] = [filesOf(tests), checksOf(tests)];
  const isCheap =
    files.length <= MAX_RERUN_FILES && like.runs.every((run) => run.canNarrow || !checks.includes(run.check.name));
  const rounds = isCheap ? times : Math.ceil(times / 3);
  const suites: Suite[] = [];
  for (let repeat = 1; repeat <= rounds; repeat += 1)
    suites.push(await tester.run(tree, { files, wanted, like, checks, repeat }));
  const passes = (test: TestResult): number => suites.filter((suite) => passesIn(suite, test)).length;
  return { rounds, passes, isFew: suites.some(omitsAny) };
}

/** A tree, and the suite whose runners start its tests. Their arguments may list the files. */
interface Side {
  readonly tree: string;
  readonly like: Suite;
}

/** Tells, for tests that passed on the side `from` and not on the side `to`, a flake from a regression. */
export async function standingsOf(
  exam: Examination,
  lost: readonly TestResult[],
  { from, to }: { readonly from: Side; readonly to: Side },
): Promise<Map<TestResult, Standing>> {
  const standings = new Map<TestResult, Standing>();
  if (lost.length === 0) return standings;
  const onCandidate = await rerun(exam, to.tree, lost, to.like, ROUNDS);
  const onBase = await rerun(exam, from.tree, lost, from.like, ROUNDS);
  // A test may need its neighbours, or suffer from them, so a file's results alone settle nothing in its favour.
  const wholeRuns = new Map<string, Promise<Suite>>();
  const passesAmongAll = async ({ tree, like }: Side, test: TestResult): Promise<boolean> => {
    const run = (): Promise<Suite> => exam.tester.run(tree, { like, checks: [test.check], repeat: ROUNDS + 1 });
    return passesIn(await remember(wholeRuns, `${tree} ${test.check}`, run), test);
  };

  for (const test of lost) {
    const [now, before] = [onCandidate.passes(test), onBase.passes(test)];
    if (before === onBase.rounds) {
      const isSpotless = now === onCandidate.rounds;
      standings.set(
        test,
        now === 0 ? 'regressed' : !isSpotless ? 'doubtful' : (await passesAmongAll(to, test)) ? 'flaky' : 'regressed',
      );
    } else if (before > 0 || now > 0) {
      standings.set(test, now > 0 ? 'flaky' : 'doubtful');
    } else {
      standings.set(test, (await passesAmongAll(from, test)) ? 'regressed' : 'flaky');
    }
  }
  return standings;
}

/** Of tests that failed on the base, those that sometimes pass there too. Only those that draw on chance run again. */
export async function flakyOnBase(
  exam: Examination,
  base: Suite,
  failing: readonly TestResult[],
): Promise<TestResult[]> {
  const suspects = await drawingOn(
    CHANCE,
    exam.base,
    failing.filter(({ isFault }) => !isFault),
  );
  if (suspects.length === 0) return [];
  const { passes, rounds } = await rerun(exam, exam.base.tree, suspects, base, STEADY_ROUNDS);
  return suspects.filter((test) => passes(test) > 0 && passes(test) < rounds);
}

/** Of tests that have just passed, those that do not always. They run again only where chance can play a part. */
export async function unsteady(
  exam: Examination,
  tree: string,
  like: Suite,
  tests: readonly TestResult[],
  isSuspect: boolean,
): Promise<TestResult[]> {
  if (tests.length === 0) return [];
  const added = exam.patch.flatMap(addedLines);
  const texts = tree === exam.sides.own ? ownTexts(exam) : exam.base;
  const suspects = isSuspect || added.some((line) => CHANCE.test(line)) ? tests : await drawingOn(CHANCE, texts, tests);
  if (suspects.length === 0) return [];
  const first = await rerun(exam, tree, suspects, like, STEADY_ROUNDS, isSuspect ? undefined : suspects);
  // A test that was left out may be what steadies them, as by seeding a generator.
  const missesOthers = first.isFew && suspects.some((test) => first.passes(test) < first.rounds);
  const { passes, rounds } = missesOthers ? await rerun(exam, tree, suspects, like, STEADY_ROUNDS) : first;
  const failing = suspects.filter((test) => passes(test) < rounds);
  if (failing.length === 0 || failing.some((test) => passes(test) > 0)) return failing;
  // They never pass alone, so they may only need their neighbours.
  const whole = await exam.tester.run(tree, { like, checks: checksOf(failing), repeat: STEADY_ROUNDS + 1 });
  return failing.filter((test) => !passesIn(whole, test));
}

/** In a baseline, a failure by chance would excuse the next candidate that really breaks the test. */
export async function distrustOwnRun({ lab, sides }: Examination, base: Suite): Promise<void> {
  for (const { check, goesOn } of base.runs) await lab.distrust(check, sides.own, { goesOn });
}

export function waveringFindings(tests: readonly TestResult[]): Finding[] {
  return bounded(
    tests.map((test) => finding('target_flaky', 'red', `${titleOf(test)} passes only sometimes`, placeOf(test))),
  );
}
