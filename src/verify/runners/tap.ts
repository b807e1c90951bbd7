import { inspect } from 'node:util';
import { Parser, type FinalResults, type Result } from 'tap-parser';
import { withPatience } from '../../base/patience.ts';
import { MAX_MESSAGE_LENGTH, type Row } from './protocol.ts';
import type { RawReport } from './report.ts';

/** The parser recurses for each level of indentation. A hundred levels of subtests are left to it. */
const TOO_DEEP = /^ {404}.*/gm;
/** Harnesses name each top-level subtest after its file. */
const FILE_NAME = /^\S+\.\w+$/;

/** Reads TAP out of a command's output, which may hold other text and several streams. Undefined where there is none. */
export function parseTap(output: string): RawReport | undefined {
  if (!/^(TAP version \d|1\.\.\d|(not )?ok \d)/m.test(output)) return undefined;
  return withPatience(() => parseStreams(output)) ?? { rows: [], isComplete: false };
}

function parseStreams(output: string): RawReport {
  const streams = output
    .replaceAll('\r\n', '\n')
    .replace(TOO_DEEP, '')
    .split(/^(?=TAP version \d+$)/m)
    .flatMap(splitAtPlans);
  const reports = streams
    .filter((stream) => /^(TAP version \d+|1\.\.\d+( .*)?)$/m.test(stream) || /^(not )?ok \d/m.test(stream))
    .map(parseStream);
  return { rows: reports.flatMap(({ rows }) => rows), isComplete: reports.every(({ isComplete }) => isComplete) };
}

/** Streams with no version line are told apart by their plans, which come all first or all last. */
function splitAtPlans(stream: string): string[] {
  if (stream.split(/^1\.\.\d+/m).length <= 2) return [stream];
  const planIsFirst = /^(1\.\.\d|(not )?ok\b)/m.exec(stream)?.[0].startsWith('1');
  return stream.split(planIsFirst ? /^(?=1\.\.\d)/m : /(?<=^1\.\.\d+\n)/m);
}

/** Adds the rows of one level and of its subtests. */
function collect(parser: Parser, titles: readonly string[], rows: Row[], checks = new Set<Row>()): void {
  let subtest: { parser: Parser; start: number; checks: Set<Row> } | undefined;
  parser.on('child', (child: Parser) => {
    subtest = { parser: child, start: rows.length, checks: new Set() };
    collect(child, [...titles, child.name], rows, subtest.checks);
  });
  parser.on('assert', (result: Result) => {
    const [row, closed] = [toRow(result, titles), subtest];
    subtest = undefined;
    if (!closed) {
      rows.push(row);
      if (row.status !== 'skipped') checks.add(row);
    } else if (typeof result.time === 'number' && !(titles.length === 0 && FILE_NAME.test(result.name))) {
      // node-tap times each test, and the lines within one are its assertions.
      const inner = rows.splice(closed.start);
      const { message, line } = [...closed.checks].find(({ status }) => status === 'failed') ?? row;
      for (const other of inner) if (!closed.checks.has(other)) rows.push(other);
      rows.push({ ...row, message, line });
    } else if (closed.parser.count === 0 || (!result.ok && closed.parser.ok)) {
      // Any other closing line repeats what the subtest's own lines said.
      rows.push(row);
    }
  });
}

function parseStream(stream: string): RawReport {
  const rows: Row[] = [];
  let isComplete = false;
  const parser = new Parser((final: FinalResults) => {
    isComplete = !final.bailout && /^1\.\.\d/m.test(stream) && (final.plan.end ?? 0) === final.count;
  });
  collect(parser, [], rows);
  parser.end(`${stream}\n`);
  return { rows, isComplete };
}

function toRow({ ok, id, name, skip, todo, diag }: Result, titles: readonly string[]): Row {
  const path = [...titles, name || `test ${id}`];
  const file = path.length > 1 && FILE_NAME.test(path[0] ?? '') ? path.shift() : undefined;
  const status = skip || todo ? 'skipped' : ok ? 'passed' : 'failed';
  const details = Object.entries((diag ?? {}) as object).filter(([key]) =>
    /^(message|error|expected|actual|diff)$/.test(key),
  );
  const message = details
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : inspect(value)}`)
    .join('\n');
  const { fileName, lineNumber } = (diag as { at?: { fileName?: unknown; lineNumber?: unknown } } | null)?.at ?? {};
  const line = fileName === file && typeof lineNumber === 'number' ? lineNumber : undefined;
  return { file, name: path.join(' > '), status, line, message: ok ? undefined : message.slice(0, MAX_MESSAGE_LENGTH) };
}
