import { remember } from '../../base/memo.ts';
import { firstLine } from '../../base/text.ts';
import type { Severity } from '../finding.ts';
import { outlineTests, type OutlinedTest } from '../syntax/outline.ts';
import type { Code } from './code/code.ts';
import { pairUp, type Pairing } from './pairing.ts';
import type { Patch, RuleFinding } from './rule.ts';

export interface PlacedTest extends OutlinedTest {
  readonly path: string;
}

const title = ({ suites, name }: PlacedTest): string => [...suites, name].join(' > ');
const spelling = (test: PlacedTest): string => (test.body ?? test.node).text.replace(/[\s'"`;,]/g, '');

/** Surest first: untouched, edited, moved, put in another suite, renamed. */
const IDENTITIES: readonly ((test: PlacedTest) => string)[] = [
  (test) => `${test.path}\0${title(test)}\0${spelling(test)}`,
  (test) => `${test.path}\0${title(test)}`,
  title,
  (test) => test.name,
  spelling,
];

const pairings = new WeakMap<Patch, Pairing<PlacedTest>>();

export function testsIn(code: Code | undefined): PlacedTest[] {
  const holdsTests = code && (code.role === 'test' || (code.role === 'source' && code.language === 'rust'));
  return holdsTests ? outlineTests(code).map((test) => ({ ...test, path: code.path })) : [];
}

/** What became of each test in the changed files, less those that the task lets change. */
export function testChanges(patch: Patch): Pairing<PlacedTest> {
  return remember(pairings, patch, () => {
    const [before, after] = [
      patch.files.flatMap(({ old }) => testsIn(old)),
      patch.files.flatMap(({ now }) => testsIn(now)),
    ];
    const { kept, added, removed } = pairUp(before, after, IDENTITIES);
    const isWatched = ({ path }: PlacedTest): boolean => !patch.mayChange(path);
    return {
      kept: kept.filter(([old]) => isWatched(old)),
      added: added.filter(isWatched),
      removed: removed.filter(isWatched),
    };
  });
}

export function aboutTest(
  test: PlacedTest,
  severity: Severity,
  what: string,
  line: number | null = test.line,
): RuleFinding {
  return {
    severity,
    file: test.path,
    line,
    message: `"${firstLine(title(test), 100)}" ${what}`,
    test: `${test.path}::${title(test)}`,
  };
}
