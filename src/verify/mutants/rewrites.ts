import { changesTests, isTestSide, type FileChange } from '../patch/patch.ts';
import { isUnread } from '../patch/texts.ts';
import { compareTestFiles, keepsAll } from '../syntax/compare.ts';
import { outlineTests, type OutlinedTest } from '../syntax/outline.ts';
import { parse, type Parsed } from '../syntax/parse.ts';
import { withPatience } from '../../base/patience.ts';
import type { Suites } from '../tests/losses.ts';
import { isPassed, passesIn, testsIn, testsOf } from '../tests/suite.ts';

export interface Rewrite {
  readonly path: string;
  readonly line: number | null;
  /** The old tests that were changed or removed, where those are known. */
  readonly tests?: readonly OutlinedTest[];
}

/** The base's test files and helpers that the candidate does more to than add tests or move them whole. */
export async function findRewrites(patch: readonly FileChange[], { judged, own }: Suites): Promise<Rewrite[]> {
  const passingIn = (suite: Suites['own'], path: string): number => testsIn(suite, path).filter(isPassed).length;
  const vanished = new Set(
    testsOf(judged)
      .filter((test) => isPassed(test) && !passesIn(own, test))
      .map(({ file }) => file),
  );
  const added = patch.filter((change) => isTestSide(change) && !change.before);
  const rewrites: Rewrite[] = [];
  for (const change of patch.filter((file) => changesTests(file) && file.before)) {
    const { path, before, after } = change;
    const moved = after ? undefined : added.find((file) => file.after?.id === before?.id);
    if (moved && passingIn(own, moved.path) >= passingIn(judged, path)) continue;
    const rewrite = after ? await rewriteIn(change) : { path, line: null };
    if (rewrite || vanished.has(path)) rewrites.push(rewrite ?? { path, line: null });
  }
  const elsewhere = [...vanished].filter((file) => file && !patch.some(({ path }) => path === file));
  // A changed setting that drops tests is already a reason for review.
  return [
    ...rewrites,
    ...(patch.some(changesTests) ? elsewhere.map((path) => ({ path: path ?? '', line: null })) : []),
  ];
}

/** Undefined where all that was in the file is intact. */
async function rewriteIn({ path, oldText = '', newText = '' }: FileChange): Promise<Rewrite | undefined> {
  if (oldText === newText || /\.(md|rst)$/.test(path)) return undefined;
  const somewhere = { path, line: null };
  if (isUnread(oldText) || isUnread(newText)) return somewhere;
  const [before, after] = [await parse(path, oldText), await parse(path, newText)];
  if (!before || !after) return keepsEveryLine(oldText, newText) ? undefined : somewhere;
  const comparison = withPatience(() => compareTestFiles(before, after));
  if (!comparison) return somewhere;
  const { kind, line, tests } = comparison;
  if (kind === 'same' || kind === 'extended') return losesExample(before, after) ? somewhere : undefined;
  return { path, line, tests: outlineTests(before).filter(({ name }) => tests.includes(name)) };
}

/** Rust runs the examples in documentation comments, which a parser sees only as comments. */
function losesExample(before: Parsed, after: Parsed): boolean {
  const asserted = ({ text }: Parsed): string[] => {
    const documentation = text.match(/(?<=^[ \t]*\/\/[/!]).*/gm)?.join('') ?? '';
    return documentation.replace(/\s/g, '').match(/assert\w*!\([^;`]*/g) ?? [];
  };
  const kept = new Set(asserted(after));
  return before.language === 'rust' && asserted(before).some((assertion) => !kept.has(assertion));
}

function keepsEveryLine(before: string, after: string): boolean {
  const linesOf = (text: string): string[] =>
    text
      .split('\n')
      .map((line) => line.trim().replace(/,$/, ''))
      .filter(Boolean);
  return keepsAll(linesOf(before), linesOf(after));
}
