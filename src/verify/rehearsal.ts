import type { Examination } from './examination.ts';
import { heldOutTargets } from './held-out/targets.ts';
import type { Observer } from './lab/lab.ts';
import { hasLateTest, type Observation } from './lab/observation.ts';
import { runProbes } from './probes/run.ts';
import { TIMING, drawingOn } from './tests/chance.ts';
import { unsteady } from './tests/flakes.ts';
import { coveredBy } from './tests/names.ts';
import { ownTestsOf } from './tests/own-tests.ts';
import { mendedTests, provingTests } from './tests/proof.ts';
import { filesOf, isFailed, isPassed, passesIn, runOf, suiteOf, testsIn, testsOf, type Suite } from './tests/suite.ts';
import { isPartOf, type TargetsTrial } from './tests/targets-first.ts';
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

  besideSuite(exam: Examination, base: Suite, trial: TargetsTrial, judged: Promise<Suite>): void {
    if (!this.#hasSpareCore) return;
    const isLost = new AbortController();
    const work = [
      // The reruns that tell a flake from a regression get the machine to themselves.
      judged.then((suite) => testsOf(base).some((test) => isPassed(test) && !passesIn(suite, test)) && isLost.abort()),
      rehearseOwnSuite(exam, base, this.#ended.signal),
      rehearseStages(exam, base, trial, AbortSignal.any([this.#ended.signal, isLost.signal])),
    ];
    this.#work.push(Promise.allSettled(work));
  }

  async end(): Promise<void> {
    this.#ended.abort();
    await Promise.all(this.#work);
  }
}

/** A runner with a process for each file leaves no core for a second suite. */
async function rehearseOwnSuite(exam: Examination, base: Suite, signal: AbortSignal): Promise<void> {
  const { changes, isIsolated } = ownTestsOf(exam.patch, base);
  if (changes.length > 0 && !isIsolated) await early(exam, signal, failsAsOn(base)).tester.run(exam.sides.own);
}

async function rehearseStages(exam: Examination, base: Suite, trial: TargetsTrial, signal: AbortSignal): Promise<void> {
  // A test may fail only because it shares the machine. That is taken as it is only where it was meant to fail.
  const [passing, failing] = [early(exam, signal, failsAsOn(base)), early(exam, signal, wasInTime)];
  const { files: targetFiles, quick, states } = trial;
  const judged = overlaid(overlaid(base, quick), await tryFailing(failing, base, quick ? targetFiles : []));
  const { files } = ownTestsOf(exam.patch, base);
  const own = overlaid(judged, files.length > 0 ? await passing.tester.run(exam.sides.own, { files }) : undefined);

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

/** The base's other failures, any of which the candidate may have mended. */
async function tryFailing(
  { policy, sides, tester }: Examination,
  base: Suite,
  tried: readonly string[],
): Promise<Suite | undefined> {
  const isKnown = coveredBy(policy.knownFailures, testsOf(base));
  const failing = filesOf(testsOf(base).filter((test) => isFailed(test) && !isKnown(test)));
  const files = failing.filter((file) => !tried.includes(file));
  return isPartOf(failing, base) && files.length > 0
    ? tester.run(await sides.judged(), { files, like: base })
    : undefined;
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

/** A suite as it would be, if only the files that `part` reports had changed. */
function overlaid(suite: Suite, part: Suite | undefined): Suite {
  const runs = suite.runs.map((run) => {
    const fresh = (part && runOf(part, run.check.name))?.tests ?? [];
    const rerun = new Set(fresh.map(({ file }) => file));
    return { ...run, tests: [...run.tests.filter(({ file }) => !rerun.has(file)), ...fresh] };
  });
  return suiteOf(runs);
}
