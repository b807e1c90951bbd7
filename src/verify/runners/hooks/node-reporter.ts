import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { WHOLE_FILE, type Row } from '../protocol.ts';
import { failure, fullName, openReport } from './shared/report.ts';

interface TestEvent {
  readonly type: string;
  readonly data: {
    readonly name: string;
    readonly nesting: number;
    readonly file?: string;
    readonly line?: number;
    readonly message?: string;
    readonly skip?: unknown;
    readonly todo?: unknown;
    readonly expectFailure?: unknown;
    readonly details?: { readonly type?: string; readonly error?: Error & { readonly failureType?: string } };
  };
}

const MAX_STDERR_LENGTH = 4000;

export default async function* reportNodeTests(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const report = openReport();
  const titles: string[] = [];
  const stderr = new Map<string, string>();
  for await (const { type, data } of events) {
    const file = data.file && (data.file.startsWith('file:') ? fileURLToPath(data.file) : resolve(data.file));
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type === 'test:stderr' && file)
      stderr.set(file, `${stderr.get(file) ?? ''}${data.message}`.slice(-MAX_STDERR_LENGTH));
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const passed = type === 'test:pass';
    if (file && data.nesting === 0 && resolve(data.name) === file) {
      if (!passed) report.fault(file, crashText(stderr.get(file)) ?? data.details?.error);
      else if (isAssertionScript(file)) report.row({ file, name: WHOLE_FILE, status: 'passed' });
      continue;
    }
    const row = testRow(data, passed, file, fullName([...titles.slice(0, data.nesting), data.name]));
    if (row) report.row(row);
  }
  report.write({ type: 'end' });
  yield '';
}

function testRow(data: TestEvent['data'], passed: boolean, file: string | undefined, name: string): Row | undefined {
  const error = data.details?.error;
  const isSuite = data.details?.type === 'suite';
  if (isSuite && (passed || error?.failureType === 'subtestsFailed')) return undefined;
  const isExcused = [data.skip, data.todo, data.expectFailure].some((mark) => mark !== undefined && mark !== false);
  const { message, line = data.line } = passed ? {} : failure(error?.cause ?? error, file);
  return { file, name, status: isExcused ? 'skipped' : passed ? 'passed' : 'failed', message, line, isFault: isSuite };
}

/** Node prints the failing line of source first; the error and its stack follow. */
function crashText(stderr = ''): { message: string; stack: string } | undefined {
  const message = /^\w*Error\b.*/ms.exec(stderr)?.[0] ?? stderr.trim();
  return message ? { message, stack: stderr } : undefined;
}

/** A file of bare assertions is one test. One that should have declared tests and reports none has left early. */
function isAssertionScript(file: string): boolean {
  const source = readFileSync(file, 'utf8');
  return /\bassert\b/.test(source) && !/node:test|^\s*(test|it|describe)\(/m.test(source);
}
