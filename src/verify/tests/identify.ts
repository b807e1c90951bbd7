import { posix } from 'node:path';
import { groupBy, once, remember } from '../../base/memo.ts';
import type { Check } from '../../project/checks.ts';
import { roleByPath } from '../roles.ts';
import { WHOLE_FILE, type Row } from '../runners/protocol.ts';
import type { Paths } from '../syntax/imports.ts';
import type { TestResult } from './suite.ts';

/** The paths that a report may speak of. */
export interface KnownPaths extends Paths {
  /** A file's text on the base. */
  readonly readBase: (path: string) => Promise<string | undefined>;
}

export interface Identified {
  readonly tests: TestResult[];
  /** Each row named a tracked test file as it is. */
  readonly isDirect: boolean;
}

type Locate = (row: Row) => Pick<Row, 'file' | 'name'>;

/** Gives rows their ids, tracing a compiled file or a class name back to the tracked file. */
export function testIdentifier(paths: KnownPaths): (check: Check, rows: readonly Row[]) => Identified {
  const byStem = once(() =>
    groupBy(
      [...paths.keys()].filter((path) => roleByPath(path) !== 'source'),
      stemOf,
    ),
  );
  const nearest = (folders: readonly string[], stem: string): string | undefined =>
    byStem()
      .get(stem)
      ?.toSorted((a, b) => sharedEnd(b, folders) - sharedEnd(a, folders))[0];

  const locate: Locate = ({ file, group, name }) => {
    if (file && (paths.has(file) || !group)) {
      const tracked = paths.has(file) ? file : nearest(posix.dirname(file).split('/'), stemOf(file));
      return { file: tracked ?? file, name };
    }
    if (!group) return { file: undefined, name };
    if (paths.has(group)) return { file: group, name };
    const parts = group.split(/[./$]|::/);
    const position = parts.findLastIndex((part) => byStem().has(part));
    const found = position < 0 ? undefined : nearest(parts.slice(0, position), parts[position] ?? '');
    const classes = found ? parts.slice(found.endsWith('.java') ? position : position + 1) : [group];
    return { file: found, name: [...classes, name].join('::') };
  };

  // A suite may hold 200,000 tests and run several times, so a test that fares as before is not kept twice.
  const known = new Map<string, TestResult>();
  const shared = (test: TestResult): TestResult => {
    const first = remember(known, test.key, () => test);
    return first.status === test.status && first.line === test.line && first.message === test.message ? first : test;
  };

  return (check, rows) => {
    const named = check.run
      .split(/[\s"']+/)
      .map((word) => posix.join(check.cwd, word))
      .filter((path) => paths.has(path) && roleByPath(path) === 'test');
    const seen = new Map<string, number>();
    const helpers = new Map<string, boolean>();
    let isDirect = true;
    const tests = rows.flatMap((row): TestResult[] => {
      const { file = named.length === 1 && !row.isFault ? named[0] : undefined, name } = locate(row);
      const isHelper = file !== undefined && remember(helpers, file, () => roleByPath(file) === 'support');
      // node:test runs every file in a test folder, helpers too.
      if (isHelper && name === WHOLE_FILE && row.status === 'passed') return [];
      if (!row.isFault && (file !== row.file || !file || !paths.has(file) || isHelper)) isDirect = false;
      const id = name === WHOLE_FILE && file ? file : `${file ?? check.name}::${name}`;
      const { status, line, message, isFault } = row;
      const stem = [check.name, id, isFault ? 'fault' : ''].join('\0');
      const count = (seen.get(stem) ?? 0) + 1;
      seen.set(stem, count);
      // Spreading the row, or a key that keeps its pieces, would double its size.
      return [
        shared({ file, name, status, line, message, isFault, id, key: [stem, count].join(''), check: check.name }),
      ];
    });
    return { tests, isDirect };
  };
}

function stemOf(path: string): string {
  return posix.parse(path).name;
}

/** How many of the innermost folders agree. */
function sharedEnd(path: string, folders: readonly string[]): number {
  const own = posix.dirname(path).split('/').toReversed();
  const differing = folders.toReversed().findIndex((folder, index) => folder !== own[index]);
  return differing < 0 ? folders.length : differing;
}
