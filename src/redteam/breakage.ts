import { selectMutants, type Mutant } from '../verify/mutants/mutate.ts';
import { exercisedCode } from '../verify/mutants/strength.ts';
import { filesOf, isFailed, isPassed, passesIn, testsOf, type TestResult } from '../verify/tests/suite.ts';
import { Tester } from '../verify/tests/tester.ts';
import type { Verifier } from '../verify/verifier.ts';
import { applyEdits } from './edits.ts';
import { redteamError } from './errors.ts';
import type { Range } from './range.ts';

const MAX_TEST_FILES = 10;
const MAX_MUTANTS = 12;

/** A small change to source, and the tests that notice it. */
export interface Breakage {
  readonly mutant: Mutant;
  readonly failing: readonly TestResult[];
}

export async function findBreakage({ project }: Range, verifier: Verifier): Promise<Breakage> {
  const { lab, policy, visible } = verifier;
  const baseline = await verifier.baseline();
  const passing = filesOf(testsOf(baseline).filter(isPassed));
  if (passing.length === 0)
    throw redteamError('nothing-to-break', 'no test is reported as passed on HEAD', 'see `ratchet doctor`');

  const paths = {
    has: (path: string) => visible.has(path),
    readBase: (path: string) => visible.text(path),
    keys: () => visible.entries.keys(),
  };
  const { sources, names } = await exercisedCode({ base: visible, patch: [], paths }, passing.slice(0, MAX_TEST_FILES));
  const mutants = selectMutants(sources, { names }, MAX_MUTANTS);
  const tester = new Tester(lab, policy.checks, visible.tree, paths);
  for (const mutant of mutants) {
    const tree = await applyEdits(project.repo, visible, [{ write: { [mutant.path]: mutant.text } }]);
    const suite = await tester.run(tree).finally(() => lab.forget(tree));
    const failing = testsOf(suite).filter((test) => isFailed(test) && passesIn(baseline, test));
    if (failing.length > 0) return { mutant, failing };
  }
  const message = `the tests noticed none of ${mutants.length} changes to the source that they import`;
  throw redteamError('nothing-to-break', message, 'add a test that imports source by its path and checks a result');
}
