// Where one file holds much of a suite, running it for the sake of a few tests costs nearly the whole suite.
import type { FileChange } from '../patch/patch.ts';
import type { Selection } from '../runners/protocol.ts';
import { splitTests } from '../syntax/split.ts';
import { byFile, isPassed, testsIn, type CheckRun, type Suite, type TestResult } from './suite.ts';

/** For fewer, a second try with whole files would cost more than the first could save. */
const MIN_OMITTED = 100;
const MIN_SHARE = 0.25;
/** Lines that only import, comment, or open and close a group of tests. */
const FRAMING = /^\s*(((import|from|class) |(describe|context|suite)\(|#|\/\/|""".*""").*|[\s});]*)$/;

/** The tests in `files` that pass on the base and are not wanted, where those are many and the runner can leave them out. */
export function omissionOf(base: CheckRun, files: readonly string[], wanted: readonly TestResult[]): Selection['omit'] {
  if (!base.observation.omitsTests) return undefined;
  const inFiles = files.flatMap((file) => byFile(base.tests).get(file) ?? []);
  // Two tests may have one name.
  const needed = new Set([...wanted, ...inFiles.filter((test) => !isPassed(test))].map(({ id }) => id));
  const spare = inFiles.filter(({ id }) => !needed.has(id));
  if (spare.length < Math.max(MIN_OMITTED, MIN_SHARE * base.tests.length)) return undefined;
  return Object.fromEntries([...byFile(spare)].map(([file, tests]) => [file, tests.map(({ name }) => name)]));
}

export function idsIn(omit: Selection['omit'] = {}): Set<string> {
  return new Set(Object.entries(omit).flatMap(([file, names]) => names.map((name) => `${file}::${name}`)));
}

/** Those of `tests` that may prepare something for `wanted`: all in the same class or outermost suite, or in none. */
export function withNeighbours(wanted: readonly TestResult[], tests: readonly TestResult[]): TestResult[] {
  const groups = new Set([undefined, ...wanted.map(groupOf)]);
  return tests.filter((test) => groups.has(groupOf(test)));
}

function groupOf({ name }: TestResult): string | undefined {
  return /^\w+(?=::)|^.*?(?= > )/.exec(name)?.[0];
}

/**
 * The base's tests in `files` that the changes may bear on: all but those that stand as they did, amid the same shared
 * code. Undefined where none could be left out anyway.
 */
export async function touchedBy(
  changes: readonly FileChange[],
  base: Suite,
  files: readonly string[],
): Promise<TestResult[] | undefined> {
  if (!base.runs.some((run) => omissionOf(run, files, []))) return undefined;
  const untouched = new Set<string>();
  const essence = (shared: string): string =>
    shared
      .split('\n')
      .filter((line) => !FRAMING.test(line))
      .join('\n');
  for (const { path, oldText = '', newText = '' } of changes) {
    const [before, after] = [await splitTests(path, oldText), await splitTests(path, newText)];
    if (!before || !after || essence(before.shared) !== essence(after.shared)) continue;
    const old = new Set(before.codes);
    const names = testsIn(base, path).map(({ name }) => name);
    for (const name of after.namesBut(names, (code) => !old.has(code))) untouched.add(`${path}::${name}`);
  }
  return files.flatMap((file) => testsIn(base, file)).filter(({ id }) => !untouched.has(id));
}
