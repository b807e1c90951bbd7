import type { Examination } from '../examination.ts';
import { parseTestName, testsInFile } from './names.ts';
import { filesOf, testsOf, type Suite } from './suite.ts';
import { skipPermissions, targetStates, type TargetState } from './targets.ts';

export interface TargetsTrial {
  /** The visible targets' files. */
  readonly files: readonly string[];
  /** What those files alone report on the candidate. Undefined where that costs as much as the whole suite. */
  readonly quick: Suite | undefined;
  readonly states: (suite: Suite) => TargetState[];
}

export async function tryTargets(
  exam: Examination,
  base: Suite,
  run: (files: readonly string[]) => Promise<Suite>,
): Promise<TargetsTrial> {
  const names = exam.task?.visibleTargets ?? [];
  const files = filesOf([...new Set(names.map((name) => testsInFile(parseTestName(name), testsOf(base))))].flat());
  const maySkip = await skipPermissions(files, (paths) => exam.base.texts(paths));
  const quick = isPartOf(files, base) ? await run(files) : undefined;
  return { files, quick, states: (suite) => targetStates(names, base, suite, maySkip) };
}

/** Whether these files can run alone, and are less than the whole suite. */
export function isPartOf(files: readonly string[], base: Suite): boolean {
  return (
    files.length > 0 && files.length < filesOf(testsOf(base)).length && base.runs.every(({ canNarrow }) => canNarrow)
  );
}
