import { compareTestFiles } from '../syntax/compare.ts';
import { matchesReportedName, outlineTests, type OutlinedTest } from '../syntax/outline.ts';
import { parse } from '../syntax/parse.ts';

/** The file without the named tests. Undefined unless each name is one test that is written out by itself. */
export async function withoutTests(path: string, text: string, names: readonly string[]): Promise<string | undefined> {
  const parsed = await parse(path, text);
  const outline = parsed ? outlineTests(parsed) : [];
  const named = names.map((name) =>
    outline.filter((test) => !test.isTemplated && (test.name === name || matchesReportedName(test, name))),
  );
  if (named.some((tests) => tests.length !== 1) || names.some((name) => name.endsWith(']'))) return undefined;
  const lines: (string | undefined)[] = text.split('\n');
  for (const test of named.flat()) {
    const [first, last] = rowsOf(test);
    if (
      outline.some(
        (other) =>
          other !== test &&
          [other.node.startPosition.row, other.node.endPosition.row].some((row) => row === first || row === last),
      )
    )
      return undefined;
    // A Python class must keep a body.
    const filler =
      parsed?.language === 'python' && test.suites.length > 0
        ? `${/^\s*/.exec(lines[first] ?? '')?.[0]}pass`
        : undefined;
    lines.fill(undefined, first, last + 1)[first] = filler;
  }
  return lines.filter((line) => line !== undefined).join('\n');
}

/** Whether any of the named tests is rewritten or removed. */
export async function changesTests(
  path: string,
  before: string,
  after: string,
  names: readonly string[],
): Promise<boolean> {
  const [old, now] = [await parse(path, before), await parse(path, after)];
  const { kind, tests } = old && now ? compareTestFiles(old, now) : { kind: 'same', tests: [] };
  return kind === 'rewritten' && tests.some((title) => names.some((name) => name.split(/ > |::/).at(-1) === title));
}

/** The test's lines, with its decorators or attributes. */
function rowsOf({ node }: OutlinedTest): [first: number, last: number] {
  let start = node.parent?.type === 'decorated_definition' ? node.parent : node;
  while (start.previousNamedSibling?.type === 'attribute_item') start = start.previousNamedSibling;
  return [start.startPosition.row, node.endPosition.row];
}
