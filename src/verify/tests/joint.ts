// The candidate's whole suite always runs. Where its test files cannot reach one another, that run also shows how the
// base's unchanged files fare, and they need not run a second time.
import type { Examination } from '../examination.ts';
import { MAX_WRITTEN } from '../lab/observation.ts';
import { roleByPath } from '../roles.ts';
import { languageOf } from '../syntax/parse.ts';
import { disagreementOf } from './integrity.ts';
import { coveredBy } from './names.ts';
import { ownTestsOf } from './own-tests.ts';
import { mayLoad, reachesOut } from './reach.ts';
import {
  filesOf,
  isFailed,
  isPassed,
  overlaid,
  runOf,
  suiteOf,
  testsIn,
  testsOf,
  type CheckRun,
  type Suite,
} from './suite.ts';
import { isPartOf, type TargetsTrial } from './targets-first.ts';

/** Whether the run of the candidate's own suite may stand in for most of the base's side. */
export async function isJoint(exam: Examination, base: Suite, trial: TargetsTrial): Promise<boolean> {
  const { changes, isSeparable } = ownTestsOf(exam.patch, base);
  if (changes.length === 0 || !isSeparable) return false;
  const apart = [...(trial.quick ? trial.files : []), ...filesApart(exam, base, trial)];
  const sharesBuiltins = base.runs.some(({ observation }) => observation.sharesBuiltins);
  if (apart.length > 0 && !isPartOf(apart, base)) return false;
  if (changes.some((change) => reachesOut(change, sharesBuiltins))) return false;
  return !(await isLoadedByOthers(
    exam,
    base,
    changes.map(({ path }) => path),
  ));
}

/** A file of tests may be a helper as well, and a new one may take a helper's place. */
async function isLoadedByOthers(
  { base, patch }: Examination,
  suite: Suite,
  changed: readonly string[],
): Promise<boolean> {
  const files = changed.filter((path) => !path.endsWith('.go'));
  const languages = new Set(files.map(languageOf));
  const isOther = (path: string): boolean => languages.has(languageOf(path)) && !files.includes(path);
  const isOfTests = (path: string): boolean =>
    testsIn(suite, path).length > 0 || ['test', 'support'].includes(roleByPath(path));
  const others = [...base.entries.keys()].filter((path) => isOther(path) && isOfTests(path));
  const texts = await base.texts(others);
  return (
    others.some((path, index) => mayLoad(path, texts[index] ?? '', files)) ||
    patch.some(({ path, newText = '' }) => isOther(path) && mayLoad(path, newText, files))
  );
}

/** Runs the base's test files that the candidate changed or may have mended, without its own tests beside them. */
export async function runApart(exam: Examination, base: Suite, trial: TargetsTrial): Promise<Suite[]> {
  const files = filesApart(exam, base, trial);
  const tried = trial.quick ? [trial.quick] : [];
  if (files.length === 0 || !isPartOf([...(trial.quick ? trial.files : []), ...files], base)) return tried;
  return [...tried, await exam.tester.run(await exam.sides.judged(), { files, like: base })];
}

/**
 * The base's side, from the candidate's `own` suite and the `parts` of the base's that ran apart. Undefined unless
 * they agree in every test and nothing else is amiss, for then only a run of the base's side can tell why.
 */
export function joined(exam: Examination, base: Suite, parts: readonly Suite[], own: Suite): Suite | undefined {
  const apart = overlaid(base, parts);
  const { baseFiles, files } = ownTestsOf(exam.patch, base);
  const changed = new Set<string | undefined>([...baseFiles, ...files]);
  const isOrderly = (run: CheckRun): boolean => {
    const before = runOf(base, run.check.name);
    return before !== undefined && endsInOrder(run) && !leavesTrace(exam, before, run);
  };
  const agrees =
    testsOf(base).every((test) => apart.tests.has(test.key) || !isPassed(test)) &&
    testsOf(own).every(({ file, key }) => changed.has(file) || apart.tests.has(key)) &&
    testsOf(apart).every(
      (test) => own.tests.get(test.key)?.status === test.status || (changed.has(test.file) && !isFailed(test)),
    );
  if (!agrees || ![own, ...parts].every(({ runs }) => runs.every(isOrderly))) return undefined;
  const runs = own.runs.map((run) => {
    const tests = runOf(apart, run.check.name)?.tests ?? [];
    return { ...run, tests: tests.map((test) => (changed.has(test.file) ? test : (own.tests.get(test.key) ?? test))) };
  });
  return suiteOf(runs);
}

function filesApart({ patch, policy }: Examination, base: Suite, { files, quick }: TargetsTrial): string[] {
  const isKnown = coveredBy(policy.knownFailures, testsOf(base));
  const failing = filesOf(testsOf(base).filter((test) => isFailed(test) && !isKnown(test)));
  const { baseFiles, isSeparable } = ownTestsOf(patch, base);
  const wanted = new Set([...failing, ...(isSeparable ? baseFiles : [])]);
  return [...wanted].filter((file) => !quick || !files.includes(file)).toSorted();
}

function endsInOrder(run: CheckRun): boolean {
  const { ending, report, status } = run.observation;
  const isExplained = status === 0 || report?.rows.some(isFailed) === true;
  return ending === 'exited' && report?.isComplete === true && isExplained && disagreementOf(run) === undefined;
}

/** It wrote what another test could load or read, and the base's run did not. */
function leavesTrace({ base }: Examination, before: CheckRun, { observation }: CheckRun): boolean {
  const { left = [], written } = observation;
  const usual = new Set([...(before.observation.left ?? []), ...before.observation.written]);
  return (
    left.length >= MAX_WRITTEN ||
    [...left, ...written.filter((path) => base.has(path))].some((path) => !usual.has(path))
  );
}
