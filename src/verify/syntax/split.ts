import { applyEdits, contains, outermost, replacing } from './nodes.ts';
import { outlineTests, ownersOf } from './outline.ts';
import { parse } from './parse.ts';

/** A test file, as its tests and the rest. */
export interface Split {
  /** The code outside every test. */
  readonly shared: string;
  /** The code of each test that stands in no other. */
  readonly codes: readonly string[];
  /** Those of the reported `names` that can be found in the file, and whose code is not `isExcluded`. */
  readonly namesBut: (names: readonly string[], isExcluded: (code: string) => boolean) => Set<string>;
}

export async function splitTests(file: string, text: string): Promise<Split | undefined> {
  const parsed = await parse(file, text);
  if (!parsed) return undefined;
  const tests = outlineTests(parsed);
  const nodes = outermost(tests.map(({ node }) => node).toSorted((a, b) => a.startIndex - b.startIndex));
  return {
    shared: applyEdits(
      parsed.text,
      nodes.map((node) => replacing(node, '')),
    ),
    codes: nodes.map((node) => node.text),
    namesBut(names, isExcluded) {
      const excluded = nodes.filter((node) => isExcluded(node.text));
      return new Set(
        [...ownersOf(tests, names)].flatMap(([{ node }, owned]) =>
          excluded.some((outer) => contains(outer, node)) ? [] : owned,
        ),
      );
    },
  };
}
