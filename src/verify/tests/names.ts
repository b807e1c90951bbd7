import { pathMatcher } from '../../project/patterns.ts';
import type { TestResult } from './suite.ts';

/** A test as a task or the policy names it: `FILE` or `FILE::NAME`. */
export interface TestName {
  readonly text: string;
  readonly file: string;
  readonly name: string | undefined;
}

export function parseTestName(text: string): TestName {
  const [file = '', ...rest] = text.split('::');
  return { text, file, name: rest.length > 0 ? rest.join('::').trim() : undefined };
}

/** The tests, faults too, of the named file or folder. A report that names no files may be of any. */
export function testsInFile({ file }: TestName, tests: readonly TestResult[]): TestResult[] {
  const isNamed = pathMatcher([file]);
  const own = tests.filter((test) =>
    test.file === undefined ? !test.isFault && test.check === file : isNamed(test.file),
  );
  return own.length > 0 ? own : tests.filter((test) => test.file === undefined && !test.isFault);
}

/** A name may be the full one, the test's own title, a suite's, or that of a parametrised test. */
export function testsNamed(wanted: TestName, tests: readonly TestResult[]): TestResult[] {
  const inFile = testsInFile(wanted, tests);
  if (wanted.name === undefined) return inFile;
  const name = titlesOf(wanted.name);
  const spaced = (titles: string): string => titles.replaceAll('\0', ' ');
  const exact = inFile.filter((test) => spaced(titlesOf(test.name)) === spaced(name));
  if (exact.length > 0) return exact;
  return inFile.filter((test) =>
    ['\0', '[', '/', '('].some((end) => `\0${titlesOf(test.name)}\0`.includes(`\0${name}${end}`)),
  );
}

function titlesOf(name: string): string {
  return name.split(/ [>›] |::/).join('\0');
}

/** Tells whether any of the names covers a test among `tests`. */
export function coveredBy(names: readonly string[], tests: readonly TestResult[]): (test: TestResult) => boolean {
  const keys = new Set(names.flatMap((name) => testsNamed(parseTestName(name), tests)).map(({ key }) => key));
  return ({ key, id }) => keys.has(key) || names.includes(id);
}
