import { posix } from 'node:path';
import { changesSettings, changesTests, type FileChange } from '../patch/patch.ts';
import { WHOLE_FILE } from '../runners/protocol.ts';
import { filesOf, testsIn, type Suite } from './suite.ts';

/** How the candidate's tests differ from the base's. */
export interface OwnTests {
  /** Its changes to tests, helpers and settings. */
  readonly changes: readonly FileChange[];
  /** The test files that it adds or changes. */
  readonly files: readonly string[];
  /** The base's test files that it changes or removes, and those that are compiled into one program with them. */
  readonly baseFiles: readonly string[];
  /** The runners load each test file, or each Go package, apart from the others. */
  readonly isIsolated: boolean;
  /** All that is changed are files of tests, which the runners load apart. */
  readonly isSeparable: boolean;
}

export function ownTestsOf(patch: readonly FileChange[], base: Suite): OwnTests {
  const changes = patch.filter((change) => changesTests(change) || changesSettings(change));
  const reported = filesOf(base.tests.values());
  const tests = changes.filter(({ role, inline }) => role === 'test' || inline);
  const files = tests.filter(({ after }) => after).map(({ path }) => path);
  const programs = new Set(tests.map(({ path }) => programOf(path)));
  const baseFiles = reported.filter((file) => programs.has(programOf(file)));
  // A changed file from which no test was reported may be a helper.
  const standsAlone = ({ path, role, before }: FileChange): boolean =>
    role === 'test' &&
    !isInCrate(path) &&
    (!before || testsIn(base, path).some(({ name, isFault }) => isFault || name !== WHOLE_FILE));
  const isIsolated = base.runs.every(({ observation }) => observation.isIsolated);
  return { changes, files, baseFiles, isIsolated, isSeparable: isIsolated && changes.every(standsAlone) };
}

/** A Rust module, whose tests share a program with the rest of its crate and are picked from it by name. */
export function isInCrate(path: string): boolean {
  return path.endsWith('.rs') && (/(^|\/)src\//.test(path) || !/(^|\/)tests\//.test(path));
}

/** The tests of a Go package are compiled together. */
function programOf(path: string): string {
  return path.endsWith('_test.go') ? posix.dirname(path) : path;
}
