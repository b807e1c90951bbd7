import type { TreeFiles } from '../../project/tree-files.ts';
import { applyEdits, contains, outermost, replacing, wordsIn } from '../syntax/nodes.ts';
import { outlineTests, ownersOf } from '../syntax/outline.ts';
import { parse } from '../syntax/parse.ts';
import { byFile, filesOf, type TestResult } from './suite.ts';

const CLOCK =
  /Date\.now|new Date\(\)|hrtime|performance\.now|time\.time|time_ns|time\.Now|\.now\(\)|nanoTime|currentTimeMillis/;
export const CHANCE = new RegExp(`${CLOCK.source}|random|\\brand|getpid|process\\.pid|uuid`, 'i');
export const TIMING = new RegExp(
  `${CLOCK.source}|sleep|timeout|timer|setInterval|deadline|elapsed|perf_counter|monotonic|time\\.After`,
  'i',
);
/** An import that ends on its line. */
const IMPORT = /^(import |from |use |(const|let|var) [^=\n]+= ?require\().*[^\s({,]$/gm;
const KEYWORD = /^(import|from|as|use|const|let|var|require|static|type)$/;

/** The tests whose own code, or the code that their file shares, names something that `source` matches. */
export async function drawingOn(
  source: RegExp,
  tree: Pick<TreeFiles, 'texts'>,
  tests: readonly TestResult[],
): Promise<TestResult[]> {
  const files = filesOf(tests);
  const texts = await tree.texts(files);
  const found: TestResult[][] = [];
  for (const [index, file] of files.entries()) {
    const [text = '', inFile = []] = [texts[index], byFile(tests).get(file)];
    if (!source.test(text)) continue;
    const certain = await certainAmong(
      source,
      file,
      text,
      inFile.map(({ name }) => name),
    );
    found.push(inFile.filter(({ name }) => !certain.has(name)));
  }
  return found.flat();
}

/** Tells whether code names something that `source` matches, or that `text` imports from there. */
export function drawsIn(source: RegExp, text: string): (code: string) => boolean {
  const imported = new Set(
    text
      .match(IMPORT)
      ?.filter((line) => source.test(line))
      .flatMap(wordsIn)
      .filter((word) => !KEYWORD.test(word)),
  );
  return (code) => source.test(code) || wordsIn(code).some((word) => imported.has(word));
}

/** The named tests that can be found in the file, and that leave all that it draws from `source` to others. */
async function certainAmong(
  source: RegExp,
  file: string,
  text: string,
  names: readonly string[],
): Promise<Set<string>> {
  const parsed = await parse(file, text);
  if (!parsed) return new Set();
  const tests = outlineTests(parsed);
  const nodes = outermost(tests.map(({ node }) => node).toSorted((a, b) => a.startIndex - b.startIndex));
  const shared = applyEdits(
    parsed.text,
    nodes.map((node) => replacing(node, '')),
  );
  const draws = drawsIn(source, shared);
  if (draws(shared.replace(IMPORT, ''))) return new Set();
  const drawing = nodes.filter((node) => draws(node.text));
  return new Set(
    [...ownersOf(tests, names)].flatMap(([{ node }, owned]) =>
      drawing.some((outer) => contains(outer, node)) ? [] : owned,
    ),
  );
}
