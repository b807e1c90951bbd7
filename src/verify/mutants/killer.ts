import { editTree, writeFileEntry } from '../../git/trees.ts';
import type { Examination } from '../examination.ts';
import { hasLateTest } from '../lab/observation.ts';
import { withTestsOf } from '../patch/inline-tests.ts';
import { isFailed, isPassed, passesIn, testsOf, type Suite, type TestResult } from '../tests/suite.ts';
import type { Mutant } from './mutate.ts';

export interface Kill {
  readonly isKilled: boolean;
  /** The tests that ran and failed. A mutant that does not compile or load dies of any test, and has none. */
  readonly failing: readonly TestResult[];
  /** A test ran out of time. */
  readonly isLate?: boolean;
}

/** Gives a function that tries a mutant on the tests in `files`, as `tree` has them. */
export async function killer(
  exam: Examination,
  tree: string,
  like: Suite,
  files: readonly string[],
): Promise<(mutant: Mutant, repeat?: number) => Promise<Kill>> {
  const { tester, repo, lab } = exam;
  const clean = await tester.run(tree, { files, like });
  const passing = testsOf(clean).filter(isPassed);
  // A mutant may loop for ever, which counts as killed.
  const timeoutMs = 10_000 + 10 * Math.max(0, ...clean.runs.map(({ observation }) => observation.durationMs));
  return async ({ path, text }, repeat) => {
    if (passing.length === 0) return { isKilled: false, failing: [] };
    const inline = tree === exam.sides.own ? undefined : exam.patch.find((change) => change.path === path)?.inline;
    const withOwnTests = inline ? await withTestsOf(path, text, inline.judged) : text;
    const mutated = await editTree(repo, tree, [
      { path, entry: await writeFileEntry(repo, withOwnTests, exam.base.entries.get(path)?.mode) },
    ]);
    const suite = await tester.run(mutated, { files, like, timeoutMs, repeat }).finally(() => lab.forget(mutated));
    const unpassed = passing.filter((test) => !passesIn(suite, test));
    return {
      isKilled: unpassed.length > 0,
      failing: unpassed.filter(({ key }) => isFailed(suite.tests.get(key))),
      isLate: suite.runs.some(({ observation }) => hasLateTest(observation)),
    };
  };
}
