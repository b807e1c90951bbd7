import type { Examination } from './examination.ts';
import { heldOutTargets } from './held-out/targets.ts';
import type { Observer } from './lab/lab.ts';
import { hasLateTest, type Observation } from './lab/observation.ts';
import { runProbes } from './probes/run.ts';
import { TIMING, drawingOn } from './tests/chance.ts';
import { unsteady } from './tests/flakes.ts';
import { runApart } from './tests/joint.ts';
import { touchedBy } from './tests/omission.ts';
import { ownTestsOf } from './tests/own-tests.ts';
import { mendedTests, provingTests } from './tests/proof.ts';
import { filesOf, isPassed, overlaid, passesIn, testsIn, testsOf, type Suite } from './tests/suite.ts';
import type { TargetsTrial } from './tests/targets-first.ts';
import type { Company, RunWhole } from './tests/two-sides.ts';

/**
 * A spare core makes the runs that later stages will ask for if the present one passes. A rehearsal judges nothing:
 * the stages find its observations waiting, or make their own where it guessed wrong.
 */
export class Rehearsal implements Company {
  readonly #ended = new AbortController();
  readonly #work: Promise<unknown>[] = [];
  readonly #hasSpareCore: boolean;

  constructor(hasSpareCore: boolean) {
    this.#hasSpareCore = hasSpareCore;
  }

  async besideTargets(exam: Examination, base: Suite, files: readonly string[], runWhole: RunWhole): Promise<boolean> {
    if (!this.#hasSpareCore || ownTestsOf(exam.patch, base).isIsolated) return false;
    const failing = files.flatMap((file) => testsIn(base, file)).filter((test) => !isPassed(test));
    if ((await drawingOn(TIMING, exam.base, failing)).length > 0) return false;
    this.#work.push(Promise.allSettled([runWhole(early(exam, this.#ended.signal, () => true).tester)]));
    return true;
  }

  besideSuite(exam: Examination, base: Suite, trial: TargetsTrial, judged: Promise<Suite>, isJoint: boolean): void {
    if (!this.#hasSpareCore) return;
    const isLost = new AbortController();
    const work = [
      // The reruns that tell a flake from a regression get the machine to themselves.
      judged.then((suite) => testsOf(base).some((test) => isPassed(test) && !passesIn(suite, test)) && isLost.abort()),
      ...(isJoint ? [] : [rehearseOwnSuite(exam, base, this.#ended.signal)]),
      rehearseStages(exam, base, trial, AbortSignal.any([this.#ended.signal, isLost.signal])),
    ];
    this.#work.push(Promise.allSettled(work));
  }

  async end(): Promise<void> {
    this.#ended.abort();
    await Promise.all(this.#work);
  }
}

async function rehearseOwnSuite(exam: Examination, base: Suite, signal: AbortSignal): Promise<void> {
  if (ownTestsOf(exam.patch, base).changes.length > 0)
    await early(exam, signal, failsAsOn(base)).tester.run(exam.sides.own);
}

async function rehearseStages(exam: Examination, base: Suite, trial: TargetsTrial, signal: AbortSignal): Promise<void> {
  // A test may fail only because it shares the machine. That is taken as it is only where it was meant to fail.
  const [passing, failing] = [early(exam, signal, failsAsOn(base)), early(exam, signal, wasInTime)];
  const { states } = trial;
  const parts = [runApart(failing, base, trial), tryOwnTests(passing, base)] as const;
  // Neither may outlive the rehearsal.
  await Promise.allSettled(parts);
  const judged = overlaid(base, await parts[0]);
  const own = overlaid(judged, await parts[1]);

  const checked = await exam.sides.checked();
  for (const check of exam.checks)
    if (check.kind === 'types' || check.kind === 'lint') await failing.observe(check, checked);

  if (states(judged).some(({ passed }) => !passed)) return;
  const targets = states(judged).flatMap(({ now }) => now ?? []);
  const added = await provingTests(failing, base, own);
  await runProbes(failing, { base, judged, own }, [...targets, ...mendedTests(base, judged, () => false), ...added]);
  await heldOutTargets(passing, base, true);
  await unsteady(passing, await exam.sides.judged(), judged, targets, false);
  await unsteady(passing, exam.sides.own, own, added, false);
}

/** The test files that the candidate adds or changes. Where those are all, its whole suite is on the way already. */
async function tryOwnTests({ patch, sides, tester }: Examination, base: Suite): Promise<Suite[]> {
  const { changes, files } = ownTestsOf(patch, base);
  if (files.length === 0) return [];
  const wanted = await touchedBy(changes, base, files);
  const isAll = !wanted && filesOf(testsOf(base)).every((file) => files.includes(file));
  return [await tester.run(sides.own, isAll ? {} : { files, wanted, like: base })];
}

/** Runs checks ahead of the stages. A run whose result would not count ends its part of the rehearsal. */
function early(
  exam: Examination,
  signal: AbortSignal,
  counts: (observation: Observation) => boolean,
): Examination & { readonly observe: Observer } {
  const observe: Observer = async (check, tree, manner = {}) => {
    signal.throwIfAborted();
    const observation = await exam.lab.observeAhead(check, tree, manner, { signal, counts });
    if (!observation) throw new Error('the rehearsal went another way');
    return observation;
  };
  return { ...exam, observe, tester: exam.tester.through({ observe }) };
}

function wasInTime(observation: Observation): boolean {
  return observation.ending === 'exited' && !hasLateTest(observation);
}

/** Passes, or fails only in tests that fail on the base. */
function failsAsOn(base: Suite): (observation: Observation) => boolean {
  const failuresOf = ({ report }: Observation): string[] =>
    (report?.rows ?? []).flatMap(({ status, file, group, name }) =>
      status === 'failed' ? `${file} ${group} ${name}` : [],
    );
  const known = new Set(base.runs.flatMap(({ observation }) => failuresOf(observation)));
  return (observation) => {
    if (observation.ending !== 'exited') return false;
    const failures = failuresOf(observation);
    return failures.length > 0 ? failures.every((failure) => known.has(failure)) : observation.status === 0;
  };
}
