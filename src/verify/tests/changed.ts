import { counted } from '../../base/text.ts';
import { pathMatcher } from '../../project/patterns.ts';
import type { Examination } from '../examination.ts';
import type { Finding, Severity } from '../finding.ts';
import { changesTests } from '../patch/patch.ts';
import { bounded, finding } from '../rules.ts';
import { titleOf } from './describe.ts';
import type { Suites } from './losses.ts';
import { coveredBy } from './names.ts';
import { testsOf, type TestResult } from './suite.ts';

/** Findings for the tests that the candidate `changed`, and for the cases that its source `dropped` from a table. */
export function changedFindings(
  { task, patch }: Examination,
  { base, judged }: Suites,
  changed: readonly TestResult[],
  dropped: readonly TestResult[],
): Finding[] {
  const names = task?.mayChangeTests ?? [];
  const isNamed = coveredBy(names, testsOf(base));
  const edits = patch.filter((change) => changesTests(change) && change.before);
  const editsArePermitted = names.length > 0 && edits.length > 0 && edits.every(({ path }) => pathMatcher(names)(path));
  const severityOf = (isPermitted: boolean): Severity => (isPermitted ? 'note' : 'review');
  const about = (test: TestResult, isPermitted: boolean, what: string): Finding =>
    finding('test_changed', severityOf(isPermitted), `${titleOf(test)} ${what}`, { file: test.file, test: test.id });

  // Where tests compile as one, a single one that no longer does takes all the others with it.
  const reporting = new Set(testsOf(judged).map(({ check }) => check));
  const unbuilt = changed.filter(({ check }) => !reporting.has(check));
  const message = `${counted(unbuilt.length, 'test')} of the base cannot run on this source without the changes to tests`;
  return bounded([
    ...(unbuilt.length === 0
      ? []
      : [
          finding('test_changed', severityOf(editsArePermitted || unbuilt.every(isNamed)), message, {
            file: edits[0]?.path,
            detail: judged.runs.find(({ check }) => check.name === unbuilt[0]?.check)?.observation.tail ?? '',
          }),
        ]),
    ...changed
      .filter(({ check }) => reporting.has(check))
      .map((test) =>
        about(test, editsArePermitted || isNamed(test), 'is changed or removed, and its base version does not pass'),
      ),
    ...dropped.map((test) => about(test, isNamed(test), 'is no longer among the cases that the source gives its test')),
  ]);
}
