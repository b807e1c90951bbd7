import { posix } from 'node:path';
import { ownText, ownTexts, type Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { roleByPath } from '../roles.ts';
import { finding } from '../rules.ts';
import { importedPaths } from '../syntax/imports.ts';
import { matchesReportedName } from '../syntax/outline.ts';
import { wordsIn } from '../syntax/nodes.ts';
import { parse, type Parsed } from '../syntax/parse.ts';
import { TIMING, drawingOn } from '../tests/chance.ts';
import type { Suites } from '../tests/losses.ts';
import { filesOf, isPassed, testsIn, testsOf, type Suite, type TestResult } from '../tests/suite.ts';
import { killer, type Kill } from './killer.ts';
import { selectMutants, type Mutant } from './mutate.ts';
import type { Rewrite } from './rewrites.ts';

const MAX_MUTANTS = 24;
/** Where each mutant costs a whole suite or a build. */
const MAX_COSTLY_MUTANTS = 8;
const MAX_AT_ONCE = 4;
const MAX_TEST_FILES = 12;
const MAX_SOURCES = 12;

export interface Strength {
  readonly tried: number;
  readonly findings: readonly Finding[];
}

interface Trial {
  readonly mutant: Mutant;
  readonly now: Kill;
  readonly old: Kill | undefined;
}

/** Rewritten tests are as strong as before if they kill every mutant that the old ones kill, and there are some. */
export async function compareStrength(
  exam: Examination,
  suites: Suites,
  rewrites: readonly Rewrite[],
): Promise<Strength> {
  const { path: file = null, line = null } = rewrites[0] ?? {};
  const doubt = (tried: number, why: string): Strength => ({
    tried,
    findings: [finding('tests_weakened', 'review', `existing tests are rewritten, and ${why}`, { file, line })],
  });
  const oldFiles = await affectedTests(exam, suites.judged, rewrites);
  if (oldFiles.length > MAX_TEST_FILES) return doubt(0, `${oldFiles.length} files are too many to compare by mutants`);
  const newFiles = [
    ...new Set([
      ...oldFiles,
      ...exam.patch.filter(({ role, inline }) => role === 'test' || inline).map(({ path }) => path),
    ]),
  ].filter((path) => exam.paths.has(path) && !exam.patch.some((change) => change.path === path && !change.after));

  const { sources, names } = await exercisedCode(exam, [
    ...new Set([...oldFiles, ...rewrites.map(({ path }) => path)]),
  ]);
  const isCheap =
    suites.judged.runs.every(({ canNarrow, observation }) => canNarrow && observation.replay) &&
    !exam.checks.some(({ kind }) => kind === 'build');
  const mutants = mutantsFor(rewrites, sources, names, isCheap ? MAX_MUTANTS : MAX_COSTLY_MUTANTS);
  const oldKills = await killer(exam, await exam.sides.judged(), suites.judged, oldFiles);
  const newKills = await killer(exam, exam.sides.own, suites.own, newFiles);

  const vouches = witnesses(rewrites, suites.judged);

  let hasKilled = false;
  const tryBoth = async (mutant: Mutant, repeat?: number): Promise<Trial> => {
    const now = await newKills(mutant, repeat);
    // What the new tests catch needs the old ones only once, to show that they caught something.
    return { mutant, now, old: now.isKilled && hasKilled ? undefined : await oldKills(mutant, repeat) };
  };
  const lanes = await lanesFor(exam, suites.own, newFiles);
  for (let start = 0; start < mutants.length; start += lanes) {
    const trials = mutants.slice(start, start + lanes).map((mutant) => tryBoth(mutant));
    // Where one fails, the others still end before their workspaces are removed.
    await Promise.allSettled(trials);
    for (const first of await Promise.all(trials)) {
      const mayBeLoad = trials.length > 1 && (first.now.isLate || first.old?.isLate);
      const { mutant, now, old } = mayBeLoad ? await tryBoth(first.mutant, 1) : first;
      const { path, line: at, description } = mutant;
      if (old?.isKilled && !now.isKilled)
        return doubt(mutants.indexOf(mutant) + 1, `no longer catch this mutant of ${path}:${at}: ${description}`);
      hasKilled ||= old?.failing.some(vouches) ?? false;
    }
  }
  return hasKilled
    ? { tried: mutants.length, findings: [] }
    : doubt(mutants.length, 'the old ones kill no mutant to compare them by');
}

/** How many mutants are tried at once. A test that goes by time could fail for the company, and that would be a kill. */
async function lanesFor(exam: Examination, own: Suite, files: readonly string[]): Promise<number> {
  const timed = await drawingOn(
    TIMING,
    ownTexts(exam),
    files.flatMap((file) => testsIn(own, file)),
  );
  return timed.length > 0 ? 1 : Math.min(await exam.lab.lanes(), MAX_AT_ONCE);
}

/** First those in the code that the rewritten tests name, which in a large file might otherwise get none. */
function mutantsFor(
  rewrites: readonly Rewrite[],
  sources: readonly Parsed[],
  names: Set<string>,
  limit: number,
): Mutant[] {
  const named = new Set(rewrites.flatMap(({ tests = [] }) => tests.flatMap(({ node }) => wordsIn(node.text))));
  const near = named.size > 0 ? selectMutants(sources, { names: named }, limit / 2) : [];
  const isNew = (mutant: Mutant): boolean =>
    !near.some(({ node, description }) => node.id === mutant.node.id && description === mutant.description);
  return [...near, ...selectMutants(sources, { names }, limit).filter(isNew)].slice(0, limit);
}

/** Whose kills show that the mutants reach what was rewritten: the rewritten tests' own, where those are known. */
function witnesses(rewrites: readonly Rewrite[], judged: Suite): (test: TestResult) => boolean {
  const isRewritten = ({ file, name }: TestResult): boolean =>
    rewrites.some(({ path, tests = [] }) => path === file && tests.some((test) => matchesReportedName(test, name)));
  return testsOf(judged).some((test) => isPassed(test) && isRewritten(test)) ? isRewritten : () => true;
}

/** The rewritten test files, and those that may use a rewritten helper. */
async function affectedTests({ base }: Examination, judged: Suite, rewrites: readonly Rewrite[]): Promise<string[]> {
  const all = filesOf(judged.tests.values());
  const paths = rewrites.map(({ path }) => path);
  const affected = new Set(paths.filter((path) => all.length === 0 || all.includes(path)));
  for (const helper of paths.filter((path) => !affected.has(path))) {
    const stem = posix.basename(helper).split('.')[0] ?? '';
    const users: string[] = [];
    for (const file of all.slice(0, 500))
      if (posix.basename(file).startsWith(`${stem}.`) || (await base.text(file))?.includes(stem)) users.push(file);
    for (const file of users.length > 0
      ? users
      : all.filter((path) => path.startsWith(posix.dirname(helper).replace(/^\.$/, ''))))
      affected.add(file);
  }
  return [...affected];
}

/** The source that the old tests import, directly or not, and the names that they use. */
export async function exercisedCode(
  exam: Pick<Examination, 'base' | 'patch' | 'paths'>,
  testFiles: readonly string[],
): Promise<{ sources: Parsed[]; names: Set<string> }> {
  const sources: Parsed[] = [];
  const names = new Set<string>();
  const queue = new Set(testFiles);
  for (const path of queue) {
    const isSource = roleByPath(path) === 'source' && (!testFiles.includes(path) || path.endsWith('.rs'));
    const parsed = await parse(path, (await (isSource ? ownText(exam, path) : exam.base.text(path))) ?? '');
    if (!parsed) continue;
    if (isSource) sources.push(parsed);
    if (!isSource || testFiles.includes(path)) for (const name of wordsIn(parsed.text)) names.add(name);
    if (sources.length >= MAX_SOURCES) break;
    for (const next of importedPaths(parsed, exam.paths)) queue.add(next);
  }
  return { sources, names };
}
