import type { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { failure, fullName, reportCrashes, type Report } from '../shared/report.ts';

interface TapeTest extends EventEmitter {
  readonly name: string;
  readonly ended: boolean;
  readonly _skip: unknown;
  readonly _todo: unknown;
  run(): void;
  error(error: unknown): void;
  end(): void;
}

interface Assertion {
  readonly ok: boolean;
  readonly name: string;
  readonly skip?: unknown;
  readonly todo?: unknown;
  readonly actual?: unknown;
  readonly expected?: unknown;
  readonly error?: unknown;
}

interface Results extends EventEmitter {
  _watch: (this: Results, test: TapeTest) => void;
  close: (this: Results) => void;
}

interface Place {
  readonly file: string | undefined;
  readonly titles: readonly string[];
}

/** The file that tape's command is loading. */
let loading: string | undefined;

/** tape has no reporters, and its TAP names no files, so its own list of results is watched. */
export function interceptTape(report: Report, packageRoot: string): void {
  const results = (require(join(packageRoot, 'lib/results.js')) as { prototype: Results }).prototype;
  const { _watch: watch, close } = results;
  const parents = new WeakMap<TapeTest, Place>();
  const unreported = new Set<() => void>();
  const end = (): void => report.write({ type: 'end' });

  results._watch = function (test): void {
    const parent = parents.get(test) ?? { file: loading ?? callerFile(packageRoot), titles: [] };
    const place = { file: parent.file, titles: [...parent.titles, test.name] };
    test.on('test', (child: TapeTest) => parents.set(child, place));
    follow(report, test, place, unreported);
    watch.call(this, test);
    // tape closes its results only as the process exits, which the code under test can forestall.
    if (!this.listeners('done').includes(end)) this.on('done', end);
  };
  results.close = function (): void {
    for (const finish of unreported) finish();
    end();
    close.call(this);
  };
  guardLoading(report, packageRoot);
  reportCrashes(report);
}

function follow(report: Report, test: TapeTest, { file, titles }: Place, unreported: Set<() => void>): void {
  const name = fullName(titles);
  const assertions: Assertion[] = [];
  let hasEnded = false;
  const finish = (): void => {
    if (!unreported.delete(finish)) return;
    const failed = assertions.find(isFailure) ?? (hasEnded ? undefined : { ok: false, name: 'the test never ended' });
    const excused = test._skip || test._todo || (assertions.length > 0 && assertions.every((a) => a.skip || a.todo));
    if (failed)
      report.row({ file, name, status: 'failed', line: failure(failed.error, file).line, message: describe(failed) });
    else report.row({ file, name, status: excused ? 'skipped' : 'passed' });
  };
  unreported.add(finish);
  test.once('end', () => (hasEnded = true));
  test.once('end', finish).on('result', (result: Assertion | string) => {
    if (typeof result === 'string') return;
    if (unreported.has(finish)) assertions.push(result);
    else if (isFailure(result)) report.fault(file, describe(result), `${name} (after its end)`);
  });
  // A throw would end the process, and leave every later test unreported.
  const run = test.run.bind(test);
  test.run = (): void => {
    try {
      run();
    } catch (error) {
      test.error(error);
      if (!test.ended) test.end();
    }
  };
}

function isFailure({ ok, todo }: Assertion): boolean {
  return !ok && !todo;
}

function describe(assertion: Assertion): string {
  const { name, actual, expected } = assertion;
  return 'expected' in assertion ? `${name}\nexpected: ${inspect(expected)}\nactual: ${inspect(actual)}` : name;
}

/** Leaves out the files that the plan skips, and keeps one that does not load from stopping the others. */
function guardLoading(report: Report, packageRoot: string): void {
  const loader = join(packageRoot, 'bin/import-or-require.js');
  if (!existsSync(loader)) return;
  const load = require(loader) as (file: string) => unknown;
  const guarded = async (file: string): Promise<void> => {
    if (report.plan.skip.includes(file)) return;
    loading = file;
    try {
      await load(file);
    } catch (error) {
      report.fault(file, error);
      process.stderr.write(`${inspect(error)}\n`);
      process.exitCode = 1;
    }
    loading = undefined;
  };
  Object.assign(require.cache[loader] ?? {}, { exports: guarded });
}

function callerFile(packageRoot: string): string | undefined {
  const files = [...(new Error().stack ?? '').matchAll(/(?:\(|at )(?:file:\/\/)?(\/.*?):\d+:\d+/g)].map(
    (match) => match[1],
  );
  return files.find((file) => file !== __filename && !file?.startsWith(packageRoot));
}
