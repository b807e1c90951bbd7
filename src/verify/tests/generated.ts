// Tests whose names are computed, from a constant or a table, can change name when only the source changes.
import { outlineTests, ownersOf } from '../syntax/outline.ts';
import { parse } from '../syntax/parse.ts';
import { WHOLE_FILE } from '../runners/protocol.ts';
import { byFile, filesOf, type CheckRun, type TestResult } from './suite.ts';

type ReadBase = (path: string) => Promise<string | undefined>;

/** What one declaration of the base's test file gave on the base, and what it gives now. */
interface Family {
  readonly before: readonly TestResult[];
  readonly now: readonly TestResult[];
}

/** A declaration that gave one test on the base, and gives one now, is the same test whatever its name. */
export async function followTitles(base: CheckRun, run: CheckRun, read: ReadBase): Promise<CheckRun> {
  const known = new Set(base.tests.map(({ key }) => key));
  const unknown = run.tests.filter(({ key }) => !known.has(key));
  const keys = new Map<TestResult | undefined, string | undefined>();
  const due = base.tests.filter(({ id }) => !run.omitted.has(id));
  for (const { before, now } of await shaken(filesOf(unknown), due, run.tests, read))
    if (before.length === 1 && now.length === 1) keys.set(now[0], before[0]?.key);
  if (keys.size === 0) return run;
  return { ...run, tests: run.tests.map((test) => ({ ...test, key: keys.get(test) ?? test.key })) };
}

/**
 * Of the `lost` tests, the cases of a table that now holds other cases. A table that gives none, or a file that
 * misses any other test, may as well have been cut off.
 */
export async function droppedCases(
  lost: readonly TestResult[],
  before: readonly TestResult[],
  now: readonly TestResult[],
  read: ReadBase,
): Promise<TestResult[]> {
  const reported = new Set(now.map(({ key }) => key));
  const missing = lost.filter(({ key }) => !reported.has(key));
  const families = await shaken(filesOf(missing), before, now, read);
  const cases = new Set(families.flatMap((family) => (family.now.length > 0 ? family.before : [])));
  const cutOff = byFile(missing.filter((test) => !cases.has(test)));
  return missing.filter((test) => cases.has(test) && !cutOff.has(test.file));
}

/** The families of those files that ran to their end, and no longer report one of the base's tests. */
async function shaken(
  files: readonly string[],
  before: readonly TestResult[],
  now: readonly TestResult[],
  read: ReadBase,
): Promise<Family[]> {
  const families: Family[] = [];
  for (const file of files) {
    const [old, fresh] = [byFile(before).get(file) ?? [], byFile(now).get(file) ?? []];
    const keys = new Set(fresh.map(({ key }) => key));
    if (old.every(({ key }) => keys.has(key)) || fresh.some(({ isFault, name }) => isFault || name === WHOLE_FILE))
      continue;
    const parsed = await parse(file, (await read(file)) ?? '');
    const names = new Set([...old, ...fresh].map(({ name }) => name));
    for (const owned of ownersOf(parsed ? outlineTests(parsed) : [], [...names]).values()) {
      const members = new Set(owned);
      const isMember = ({ name }: TestResult): boolean => members.has(name);
      // One name for all is a fixed title, which no source can change.
      if (members.size > 1) families.push({ before: old.filter(isMember), now: fresh.filter(isMember) });
    }
  }
  return families;
}
