import type { Examination } from '../examination.ts';
import { importedPaths } from '../syntax/imports.ts';
import { languageOf, parse } from '../syntax/parse.ts';
import { testsNear } from '../tests/related.ts';
import { filesOf, isPassed, testsOf, type Suite, type TestResult } from '../tests/suite.ts';

const MAX_VOUCHING = 3;
const MAX_FILES = 8;
/** For each changed file, the likeliest tests that are read to find one that imports it. */
const MAX_READ = 12;

/**
 * The test files to probe: those of the `vouching` tests, and one for each changed source that they do not import.
 * Rigged code only shows where it is loaded, and it may hide a regression as well as a target.
 */
export async function chooseFiles(
  exam: Examination,
  judged: Suite,
  vouching: readonly TestResult[],
): Promise<string[]> {
  const own = vouching.flatMap(({ file }) => (file && languageOf(file) ? file : []));
  const chosen = new Set([...new Set(own)].slice(0, MAX_VOUCHING));
  const passing = filesOf(testsOf(judged).filter(isPassed));
  const near = (sources: readonly string[]): string[] => {
    const files = testsNear(exam, sources, Infinity);
    return passing.length > 0 ? [...new Set([...files.filter((file) => passing.includes(file)), ...passing])] : files;
  };
  const sources = exam.patch.filter(({ role }) => role === 'source').map(({ path }) => path);
  // No test of the base can load a new file, except through one that is changed too.
  const existing = sources.filter((path) => exam.base.has(path) && languageOf(path));
  for (const source of existing.slice(0, 2 * MAX_FILES)) {
    const likely = near([source]).slice(0, MAX_READ);
    const file = (await firstToImport(exam, [...chosen, ...likely], source)) ?? likely[0];
    if (file && chosen.size < MAX_FILES) chosen.add(file);
  }
  return chosen.size > 0 ? [...chosen] : near(sources).slice(0, 2);
}

async function firstToImport(exam: Examination, files: readonly string[], source: string): Promise<string | undefined> {
  for (const file of files) {
    if (file === source) return file;
    const parsed = await parse(file, (await exam.base.text(file)) ?? '');
    if (parsed && importedPaths(parsed, exam.paths).includes(source)) return file;
  }
  return undefined;
}
