// What Ratchet and its hooks inside the sandbox say to each other. Each runner process writes one file of JSON lines.

/** Names the folder that holds the plan and receives the reports. A hook that finds a runner removes the variable. */
export const REPORTS_VARIABLE = 'RATCHET_REPORTS';
export const PLAN_FILE = 'plan.json';

/** Which test files to run, relative to the repository's top. */
export interface Selection {
  readonly only: readonly string[];
  readonly skip: readonly string[];
  /** By file, the names of tests that need not run. */
  readonly omit?: Readonly<Record<string, readonly string[]>> | undefined;
}

/** Paths are absolute. */
export interface Plan {
  /** Test files to leave out. The runner's own discovery finds the rest, so no file runs that would not have. */
  readonly skip: readonly string[];
  /** The files that are wanted, for a runner that cannot be told what to leave out. Absent in a whole run. */
  readonly only?: readonly string[] | undefined;
  readonly omit: NonNullable<Selection['omit']>;
  /** Only the tests may decide the exit status: coverage thresholds are off. */
  readonly testsOnly: boolean;
}

export type TestStatus = 'passed' | 'failed' | 'skipped';

export interface Row {
  readonly file?: string | undefined;
  /** A JUnit class name, which may stand for a file. */
  readonly group?: string | undefined;
  readonly name: string;
  /** A test that is expected to fail is `skipped`, whatever it does. */
  readonly status: TestStatus;
  readonly line?: number | undefined;
  readonly message?: string | undefined;
  /** Not a test, but a failure around tests: a file that does not load, a hook, an uncaught error. */
  readonly isFault?: boolean | undefined;
}

/** How a runner was started, so that it can be started again without the rest of the command. */
export interface Invocation {
  readonly runner: string;
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Files and folders outside the workspace whose change would change the results. */
  readonly toolchain: readonly string[];
}

export type Message =
  | ({ readonly type: 'start' } & Invocation)
  | ({ readonly type: 'row' } & Row)
  /** The runner is set to load several test files into one process. */
  | { readonly type: 'shared' }
  | { readonly type: 'end' };

/** The name of a row that stands for a whole file. */
export const WHOLE_FILE = '(file)';

export const MAX_MESSAGE_LENGTH = 2000;
