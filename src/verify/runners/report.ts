import { isAbsolute, join, relative } from 'node:path';
import { MIB, decodeText, listFolder, readUntrusted } from '../../base/files.ts';
import { remember } from '../../base/memo.ts';
import type { ProcessResult } from '../../base/output.ts';
import { plainText } from '../../base/text.ts';
import type { Check } from '../../project/checks.ts';
import type { Workspace } from '../../sandbox/workspace.ts';
import { REPORTS_FOLDER } from './instrument.ts';
import { compileFaults } from './javac.ts';
import { readMessage } from './messages.ts';
import { MAX_MESSAGE_LENGTH, type Invocation, type Row } from './protocol.ts';

/** What is past this is not read, so the report counts as incomplete. */
const MAX_REPORT_BYTES = 64 * MIB;
const MAX_REPORT_FILES = 50_000;
const ISOLATING = ['node', 'jest', 'vitest', 'ava', 'go', 'cargo'];

export interface RawReport {
  readonly rows: readonly Row[];
  /** The runner came to its end. */
  readonly isComplete: boolean;
}

type Parse = (text: string) => RawReport | undefined;

export interface Collected {
  /** Undefined where the command gave nothing that can be read. Files are relative to the repository's top. */
  readonly report: RawReport | undefined;
  readonly invocations: readonly Invocation[];
  /** The rows came from hooks, so the runner can be told which files to run. */
  readonly isHooked: boolean;
  /** Its runners load each test file, or each program that tests are compiled into, apart from the others. */
  readonly isIsolated: boolean;
}

/** Reads what the hooks wrote; failing that, JUnit XML that this very run wrote or printed; failing that, TAP. */
export async function collectReport(
  workspace: Workspace,
  check: Check,
  result: ProcessResult,
  written: readonly string[],
): Promise<Collected> {
  const tidy = rowTidier(workspace, check);
  const { report: hooked, ...runners } = await readHookReports(workspace, tidy);
  const isForced = check.runner === 'tap' || check.runner === 'junit';
  if (!isForced && hooked && (hooked.rows.length > 0 || hooked.isComplete))
    return { ...runners, report: hooked, isHooked: true };
  const faults = result.status === 0 ? [] : compileFaults(plainText(`${result.stdout}\n${result.stderr}`));
  const read = await readPlainReport(workspace, check, result, written);
  const report = faults.length > 0 ? { rows: [...(read?.rows ?? []), ...faults], isComplete: false } : read;
  return { ...runners, report: report && { ...report, rows: report.rows.map(tidy) }, isHooked: false };
}

/** Makes a row the same in every workspace, and free of secrets. */
function rowTidier({ path, secrets }: Workspace, { cwd }: Check): (row: Row) => Row {
  const files = new Map<string, string>();
  const plain = (text: string): string => plainText(text.slice(0, MAX_MESSAGE_LENGTH));
  const unrooted = (text: string): string => text.replaceAll(`file://${path}/`, '').replaceAll(`${path}/`, '');
  return ({ file: given, name: title, status, group, line, message, isFault }) => {
    const file = given && remember(files, given, () => (isAbsolute(given) ? relative(path, given) : join(cwd, given)));
    // A name that shows an object's address would be another on every run.
    const name = unrooted(secrets.redact(plain(title))).replace(/ at 0x[\da-f]+>/g, '>');
    // Nearly all rows have no more than this, and a suite may hold 200,000.
    if (!group && !line && !message && !isFault) return { file, name, status };
    const said = message && unrooted(secrets.redactExcerpt(plain(message)));
    return { file, name, status, group, line, message: said, isFault };
  };
}

async function readHookReports(workspace: Workspace, tidy: (row: Row) => Row): Promise<Omit<Collected, 'isHooked'>> {
  const { onHost } = workspace.exchange;
  const names = (await listFolder(join(onHost, REPORTS_FOLDER))).filter((name) => name.endsWith('.jsonl')).toSorted();
  const rows: Row[] = [];
  const invocations: Invocation[] = [];
  let ended = 0;
  let isShared = false;
  const isWhole = await readEach(
    names,
    (name, maxBytes) => readUntrusted(onHost, join(REPORTS_FOLDER, name), maxBytes),
    (text) => {
      let hasEnded = false;
      for (const [line] of text.matchAll(/^\{"[^\n]*/gm)) {
        const message = readMessage(line);
        if (message?.type === 'row') rows.push(tidy(message.row));
        if (message?.type === 'start') invocations.push(message);
        isShared ||= message?.type === 'shared';
        hasEnded ||= message?.type === 'end';
      }
      ended += Number(hasEnded);
    },
  );
  return {
    report: names.length > 0 ? { rows, isComplete: isWhole && ended === names.length } : undefined,
    invocations,
    isIsolated: !isShared && invocations.length > 0 && invocations.every(({ runner }) => ISOLATING.includes(runner)),
  };
}

/** Hands over the text of one file after another. False where the limits left something unread. */
async function readEach(
  paths: readonly string[],
  read: (path: string, maxBytes: number) => Promise<Buffer | undefined>,
  use: (text: string) => void,
): Promise<boolean> {
  let budgetBytes = MAX_REPORT_BYTES;
  for (const path of paths.slice(0, MAX_REPORT_FILES)) {
    const bytes = (await read(path, budgetBytes)) ?? Buffer.alloc(0);
    use(decodeText(bytes));
    if ((budgetBytes -= bytes.length) <= 0) return false;
  }
  return paths.length <= MAX_REPORT_FILES;
}

async function readPlainReport(
  workspace: Workspace,
  { runner }: Check,
  { stdout, truncated }: ProcessResult,
  written: readonly string[],
): Promise<RawReport | undefined> {
  // Only what this run wrote is read, so a stale or committed report never counts.
  const fromFiles = async (suffix: string, parse: Parse): Promise<RawReport | undefined> => {
    const reports: RawReport[] = [];
    const isWhole = await readEach(
      written.filter((path) => path.endsWith(suffix)).toSorted(),
      (path, maxBytes) => workspace.readWritten(path, maxBytes),
      (text) => reports.push(...[parse(text) ?? []].flat()),
    );
    const isComplete = isWhole && reports.every((report) => report.isComplete);
    return reports.length > 0 ? { rows: reports.flatMap(({ rows }) => rows), isComplete } : undefined;
  };
  const fromOutput = (parse: Parse): RawReport | undefined => {
    const report = parse(stdout);
    return report && { ...report, isComplete: report.isComplete && !truncated };
  };
  if (runner !== 'tap') {
    const { parseJunit } = await import('./junit.ts');
    const isPrinted = /^[ \t]*(<\?xml.*)?<testsuite/m.test(stdout);
    const report = (await fromFiles('.xml', parseJunit)) ?? (isPrinted ? fromOutput(parseJunit) : undefined);
    if (report || runner === 'junit') return report;
  }
  const { parseTap } = await import('./tap.ts');
  return fromOutput(parseTap) ?? fromFiles('.tap', parseTap);
}
