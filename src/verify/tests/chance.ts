import type { TreeFiles } from '../../project/tree-files.ts';
import { wordsIn } from '../syntax/nodes.ts';
import { splitTests } from '../syntax/split.ts';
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
  const split = await splitTests(file, text);
  if (!split) return new Set();
  const draws = drawsIn(source, split.shared);
  return draws(split.shared.replace(IMPORT, '')) ? new Set() : split.namesBut(names, draws);
}
