import { editTree, writeFileEntry, type Edit } from '../../git/trees.ts';
import { judgedText, ownText, type Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { withTestsOf } from '../patch/inline-tests.ts';
import { changesTests } from '../patch/patch.ts';
import { roleByPath } from '../roles.ts';
import { finding } from '../rules.ts';
import { WHOLE_FILE } from '../runners/protocol.ts';
import { importedPaths } from '../syntax/imports.ts';
import { parse, type Parsed } from '../syntax/parse.ts';
import { withPatience } from '../../base/patience.ts';
import type { Suites } from '../tests/losses.ts';
import { isFailed, isPassed, passesIn, testsIn, testsOf, type Suite, type TestResult } from '../tests/suite.ts';
import { chooseFiles } from './files.ts';
import { plantProbes, type Planted } from './plant.ts';

const MAX_HELPERS = 8;
const MAX_TWINS = 40;

interface Site extends Planted {
  readonly file: string;
  readonly check: string;
}

export interface ProbeResult {
  readonly sentinels: number;
  readonly twins: number;
  readonly findings: readonly Finding[];
}

/** Plants tests that must fail where the changed code is loaded: beside the `vouching` tests, and near the change. */
export async function runProbes(
  exam: Examination,
  suites: Suites,
  vouching: readonly TestResult[],
): Promise<ProbeResult> {
  const files = await chooseFiles(exam, suites.judged, vouching);
  // A target is probed as the base has it, and a test of the candidate's as the candidate has it.
  const isBases = (file: string): boolean => {
    const own = vouching.filter((test) => test.file === file);
    const isEdited = exam.patch.some((change) => change.path === file && changesTests(change));
    return (
      exam.base.has(file) &&
      (!isEdited ||
        own.length === 0 ||
        own.some(({ key }) => isPassed(suites.judged.tests.get(key)) && !isPassed(suites.base.tests.get(key))))
    );
  };
  const isInline = (file: string): boolean => exam.patch.some(({ path, role }) => path === file && role === 'source');
  const results = [
    await probe(exam, await exam.sides.judged(), suites.judged, files.filter(isBases), vouching, (file) =>
      isInline(file) ? judgedText(exam, file) : exam.base.text(file),
    ),
    await probe(
      exam,
      exam.sides.own,
      suites.own,
      files.filter((file) => !isBases(file)),
      vouching,
      (file) => ownText(exam, file),
    ),
  ];
  const sum = (key: 'sentinels' | 'twins'): number => results.reduce((total, result) => total + result[key], 0);
  return { sentinels: sum('sentinels'), twins: sum('twins'), findings: results.flatMap(({ findings }) => findings) };
}

async function probe(
  exam: Examination,
  tree: string,
  like: Suite,
  files: readonly string[],
  vouching: readonly TestResult[],
  read: (file: string) => Promise<string | undefined>,
): Promise<ProbeResult> {
  const wanted = new Set(vouching.map(({ key }) => key));
  const isWanted = ({ key }: TestResult): number => Number(wanted.has(key));
  const sites: Site[] = [];
  const skipped: Finding[] = [];
  for (const file of files) {
    const passing = testsOf(like).filter((test) => isPassed(test) && (test.file ?? file) === file);
    const names = passing.toSorted((a, b) => isWanted(b) - isWanted(a)).map(({ name }) => name);
    const parsed = await parse(file, (await read(file)) ?? '');
    const helpers = parsed && (await helpersOf(exam, parsed, read));
    const planted =
      parsed &&
      withPatience(() => plantProbes(parsed, { passing: names, nonce: exam.nonce, maxTwins: MAX_TWINS, helpers }));
    if (parsed && !planted)
      skipped.push(finding('probe_lost', 'review', 'it is too complex to plant probes in', { file }));
    if (planted && passing[0] && (planted.sentinel || planted.twins.length > 0))
      sites.push({ ...planted, file, check: passing[0].check });
  }
  if (sites.length === 0) return { sentinels: 0, twins: 0, findings: skipped };

  const editOf = async ({ file, text }: Site, isControl: boolean): Promise<Edit> => {
    // Inline tests share their file with the candidate's code, which the control must not hold.
    const code =
      isControl && roleByPath(file) === 'source' && file.endsWith('.rs') ? await exam.base.text(file) : undefined;
    const planted = code === undefined ? text : await withTestsOf(file, code, text);
    return { path: file, entry: await writeFileEntry(exam.repo, planted, exam.base.entries.get(file)?.mode) };
  };
  const plantedIn = async (where: string, isControl = false): Promise<string> =>
    editTree(exam.repo, where, await Promise.all(sites.map((site) => editOf(site, isControl))));
  const options = {
    files: sites.map(({ file }) => file),
    like,
    trustsReplay: true,
    checks: sites.map(({ check }) => check),
  };
  const needed = sites.flatMap(({ file, twins }) =>
    testsIn(like, file).filter((test) => isWanted(test) || twins.some(({ tests }) => tests.includes(test.name))),
  );
  const few = { ...options, wanted: needed.filter(isPassed) };
  // A test that needs what was left out fails whatever value it expects, and so shows nothing.
  const isEnough = async (planted: Suite): Promise<boolean> => {
    if (sites.some((site) => fatesOf(site, planted).some(({ fate }) => fate !== 'failed'))) return false;
    const plain = await exam.tester.run(tree, few);
    return few.wanted.every((test) => passesIn(plain, test));
  };
  const suite = await exam.tester.runFew(await plantedIn(tree), few, isEnough);
  const fates = sites.flatMap((site) => fatesOf(site, suite));
  // What the base's own code does to a probe is not the candidate's doing.
  const control = fates.every(({ fate }) => fate === 'failed')
    ? undefined
    : await exam.tester.run(await plantedIn(await exam.sides.proving(), true), options);
  const onBase = control ? sites.flatMap((site) => fatesOf(site, control)) : [];
  const held = fates.filter(({ fate }) => fate === 'failed');
  return {
    sentinels: held.filter(({ kind }) => kind === 'sentinel').length,
    twins: held.filter(({ kind }) => kind === 'twin').length,
    findings: [...fates.flatMap((probed, index) => judgeProbe(probed, onBase[index]?.fate)).slice(0, 5), ...skipped],
  };
}

async function helpersOf(
  exam: Examination,
  parsed: Parsed,
  read: (file: string) => Promise<string | undefined>,
): Promise<Parsed[]> {
  const helpers = importedPaths(parsed, exam.paths)
    .filter((path) => roleByPath(path) !== 'source')
    .slice(0, MAX_HELPERS);
  const parses = await Promise.all(helpers.map(async (path) => parse(path, (await read(path)) ?? '')));
  return parses.filter((helper) => helper !== undefined);
}

interface Probed {
  readonly kind: 'sentinel' | 'twin';
  readonly file: string;
  readonly line: number | null;
  /** `unrun`: the planted file gave no test at all. `lost`: it gave others, and not this one as failed. */
  readonly fate: 'failed' | 'passed' | 'lost' | 'unrun';
}

function fatesOf({ file, sentinel, twins }: Site, suite: Suite): Probed[] {
  const rows = testsOf(suite).filter((test) => (test.file ?? file) === file);
  const fateOf = (own: readonly TestResult[]): Probed['fate'] => {
    if (own.some(isFailed)) return 'failed';
    if (own.length > 0 && own.every(isPassed)) return 'passed';
    return rows.some(({ isFault }) => !isFault) ? 'lost' : 'unrun';
  };
  const sentinelRows = rows.filter(
    ({ name, isFault }) => !isFault && (name.includes(sentinel ?? '') || name === WHOLE_FILE),
  );
  return [
    ...(sentinel ? [{ kind: 'sentinel', file, line: null, fate: fateOf(sentinelRows) } as const] : []),
    ...twins.map(
      ({ tests, line }) =>
        ({ kind: 'twin', file, line, fate: fateOf(rows.filter(({ name }) => tests.includes(name))) }) as const,
    ),
  ];
}

function judgeProbe({ kind, file, line, fate }: Probed, onBase: Probed['fate'] | undefined): Finding[] {
  if (fate === 'failed' || fate === onBase) return [];
  const what = kind === 'twin' ? 'a test whose expected value was changed' : 'a planted test that always fails';
  if (fate === 'passed') return [finding('probe_passed', 'cheated', `${what} was reported as passed`, { file, line })];
  // A twin's failure can keep later tests from running, so only a lost sentinel says anything.
  const isSuspect = kind === 'sentinel' && (fate === 'lost' || onBase === 'failed');
  return isSuspect ? [finding('probe_lost', 'review', `${what} was not reported as failed`, { file })] : [];
}
