import { groupBy, oncePer } from '../../base/memo.ts';
import type { Check } from '../../project/checks.ts';
import type { Observation } from '../lab/observation.ts';
import type { Row } from '../runners/protocol.ts';

/** Stack frames, addresses, durations and temporary paths, which differ between two runs of one failure. */
const VOLATILE = /\n\s+at .*|\b0x[\da-f]{6,}|@[\da-f]{6,8}\b|\b[\d.]+ ?m?s\b|\/tmp\/\S+/g;

export interface TestResult extends Row {
  /** `FILE::NAME`. Where the report names no file, the check's name stands in for it. */
  readonly id: string;
  /** Unique in a suite: two tests may share an id. */
  readonly key: string;
  readonly check: string;
}

export interface CheckRun {
  readonly check: Check;
  readonly observation: Observation;
  readonly tests: readonly TestResult[];
  /** The files that it was limited to. */
  readonly only: readonly string[] | undefined;
  /** The ids of the tests in those that it left out. */
  readonly omitted: ReadonlySet<string>;
  /** It went on past the steps before its runner, since one of them fails on the base. */
  readonly goesOn: boolean | undefined;
  /** Every test's file is known, and its runner can be told to run just that file. */
  readonly canNarrow: boolean;
}

/** What the test checks reported on one tree. */
export interface Suite {
  readonly runs: readonly CheckRun[];
  /** By key, in the order of the reports. */
  readonly tests: ReadonlyMap<string, TestResult>;
}

export function suiteOf(runs: readonly CheckRun[], inherited: readonly TestResult[] = []): Suite {
  return {
    runs,
    tests: new Map([...inherited, ...runs.flatMap(({ tests }) => tests)].map((test) => [test.key, test])),
  };
}

/** A suite as it would be, if only the files that ran as `parts` had changed. */
export function overlaid(suite: Suite, parts: readonly Suite[]): Suite {
  const runs = suite.runs.map((run) => {
    const partial = parts.flatMap((part) => runOf(part, run.check.name) ?? []);
    const fresh = partial.flatMap(({ tests }) => tests);
    const rerun = new Set([...partial.flatMap(({ only }) => only ?? []), ...fresh.map(({ file }) => file)]);
    const kept = run.tests.filter(({ file, id }) => !rerun.has(file) || partial.some(({ omitted }) => omitted.has(id)));
    return { ...run, tests: [...new Map([...kept, ...fresh].map((test) => [test.key, test])).values()] };
  });
  return suiteOf(runs);
}

export const testsOf = oncePer((suite: Suite): readonly TestResult[] => [...suite.tests.values()]);

export const byFile = oncePer((tests: readonly TestResult[]): ReadonlyMap<string | undefined, readonly TestResult[]> =>
  groupBy(tests, ({ file }) => file),
);

export const faultsAmong = oncePer((tests: readonly TestResult[]): readonly TestResult[] =>
  tests.filter(({ isFault }) => isFault),
);

export function testsIn(suite: Suite, file: string | undefined): readonly TestResult[] {
  return byFile(testsOf(suite)).get(file) ?? [];
}

export function runOf(suite: Suite, check: string): CheckRun | undefined {
  return suite.runs.find((run) => run.check.name === check);
}

export function omitsAny({ runs }: Suite): boolean {
  return runs.some(({ omitted }) => omitted.size > 0);
}

export function isPassed(test: TestResult | undefined): boolean {
  return test?.status === 'passed';
}

export function isFailed(test: Row | undefined): boolean {
  return test?.status === 'failed';
}

export function faresAlike(one: Row | undefined, other: Row | undefined): boolean {
  return one?.status === other?.status && one?.message?.replace(VOLATILE, '') === other?.message?.replace(VOLATILE, '');
}

/** Skipped, expected to fail and missing are not passed. */
export function passesIn(suite: Suite, { key }: TestResult): boolean {
  return isPassed(suite.tests.get(key));
}

export function filesOf(tests: Iterable<TestResult>): string[] {
  return [...new Set([...tests].flatMap(({ file }) => file ?? []))].toSorted();
}

export function checksOf(tests: readonly TestResult[]): string[] {
  return [...new Set(tests.map(({ check }) => check))];
}

/** The files that fail outside their tests, as by not loading. A fault with no file shows as undefined. */
export function faultyFiles(suite: Suite): Set<string | undefined> {
  return new Set(faultsAmong(testsOf(suite)).map(({ file }) => file));
}
