import type { Examination } from '../examination.ts';
import { parseTestName, testsInFile } from './names.ts';
import { omissionOf, withNeighbours } from './omission.ts';
import { faresAlike, filesOf, testsIn, testsOf, type Suite } from './suite.ts';
import { skipPermissions, targetStates, type TargetState } from './targets.ts';
import type { RunOptions } from './tester.ts';

export interface TargetsTrial {
  /** The visible targets' files. */
  readonly files: readonly string[];
  /** What those files alone report on the candidate. Undefined where that costs as much as the whole suite. */
  readonly quick: Suite | undefined;
  /** How `quick` was run. */
  readonly options: RunOptions;
  readonly states: (suite: Suite) => TargetState[];
}

export async function tryTargets(
  exam: Examination,
  base: Suite,
  run: (files: readonly string[], options: RunOptions) => Promise<Suite>,
): Promise<TargetsTrial> {
  const names = exam.task?.visibleTargets ?? [];
  const files = filesOf([...new Set(names.map((name) => testsInFile(parseTestName(name), testsOf(base))))].flat());
  const maySkip = await skipPermissions(files, (paths) => exam.base.texts(paths));
  const states = (suite: Suite): TargetState[] => targetStates(names, base, suite, maySkip);
  const options = { files, like: base };
  const wanted = withNeighbours(
    states(base).flatMap(({ before }) => before ?? []),
    files.flatMap((file) => testsIn(base, file)),
  );
  if (base.runs.every(({ canNarrow }) => canNarrow) && base.runs.some((each) => omissionOf(each, files, wanted))) {
    const few = await run(files, { ...options, wanted });
    // A target that fails in a new way may only miss what was left out.
    if (states(few).every(({ passed, before, now }) => passed || faresAlike(before, now)))
      return { files, quick: few, options: { ...options, wanted }, states };
  }
  return { files, quick: isPartOf(files, base) ? await run(files, options) : undefined, options, states };
}

/** Whether these files can run alone, and are less than the whole suite. */
export function isPartOf(files: readonly string[], base: Suite): boolean {
  return (
    files.length > 0 && files.length < filesOf(testsOf(base)).length && base.runs.every(({ canNarrow }) => canNarrow)
  );
}
