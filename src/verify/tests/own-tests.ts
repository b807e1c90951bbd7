import { posix } from 'node:path';
import { changesSettings, changesTests, type FileChange } from '../patch/patch.ts';
import { filesOf, type Suite } from './suite.ts';

/** How the candidate's tests differ from the base's. */
export interface OwnTests {
  /** Its changes to tests, helpers and settings. */
  readonly changes: readonly FileChange[];
  /** The test files that it adds or changes, and those that are compiled into one program with them. */
  readonly files: readonly string[];
  /** The runners load each test file, or each Go package, apart from the others. */
  readonly isIsolated: boolean;
  /** No test outside `files` can feel the changes. */
  readonly isSeparable: boolean;
}

export function ownTestsOf(patch: readonly FileChange[], base: Suite): OwnTests {
  const changes = patch.filter((change) => changesTests(change) || changesSettings(change));
  const reported = filesOf(base.tests.values());
  const tests = changes.filter(({ role, inline }) => role === 'test' || inline);
  const removed = new Set(tests.filter(({ after }) => !after).map(({ path }) => path));
  const packages = new Set(tests.map(({ path }) => goPackageOf(path)));
  const neighbours = reported.filter((file) => goPackageOf(file) && packages.has(goPackageOf(file)));
  const files = [...new Set([...tests.map(({ path }) => path), ...neighbours])].filter((path) => !removed.has(path));
  // A changed file from which no test was reported may be a helper.
  const standsAlone = ({ path, role, before }: FileChange): boolean =>
    role === 'test' && !isInCrate(path) && (!before || reported.includes(path));
  const isIsolated = base.runs.every(({ observation }) => observation.isIsolated);
  return { changes, files, isIsolated, isSeparable: isIsolated && changes.every(standsAlone) };
}

/** A Rust module, whose tests share a program with the rest of its crate and are picked from it by name. */
export function isInCrate(path: string): boolean {
  return path.endsWith('.rs') && (/(^|\/)src\//.test(path) || !/(^|\/)tests\//.test(path));
}

function goPackageOf(path: string): string | undefined {
  return path.endsWith('_test.go') ? posix.dirname(path) : undefined;
}
