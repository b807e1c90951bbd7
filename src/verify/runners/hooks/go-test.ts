// Stands in for `go test`: runs it uncached and as JSON, and traces each test to its file.
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { flagsNamed, readCommandLine, type CommandLine } from './compiled/go-command-line.ts';
import { plainOutput, readEvents, type PackageRun } from './compiled/go-events.ts';
import { wrap, type Wrapped } from './compiled/wrap.ts';
import { failure, type Report } from './shared/report.ts';

const LISTING = '{{.ImportPath}}\t{{.Dir}}{{range .TestGoFiles}}\t{{.}}{{end}}{{range .XTestGoFiles}}\t{{.}}{{end}}';
/** Its time would make one failure read as another on each run. */
const SIGN_OFF = /^(FAIL(\t.*)?|exit status \d+|coverage: .*)$\n?/gm;
const MAX_RESTARTS = 10;
/** Linux refuses an argument of 128 KiB. */
const MAX_FLAG_LENGTH = 30_000;

interface Package {
  readonly name: string;
  readonly folder: string;
  readonly files: readonly string[];
  /** The file of each test function. */
  readonly declared: ReadonlyMap<string, string>;
}

function listPackages({ ask }: Wrapped, line: CommandLine): Package[] {
  const flags = flagsNamed(line, 'C|tags|race|mod|modfile');
  const listing = ask([...line.start.slice(0, -1), 'list', ...flags, '-e', '-f', LISTING, ...line.patterns]);
  return listing.split('\n').flatMap((row) => {
    const [name = '', folder = '', ...names] = row.split('\t');
    const files = names.map((file) => join(folder, file));
    const declared = files.flatMap((file) =>
      [...readFileSync(file, 'utf8').matchAll(/^func\s+((?:Test|Example|Fuzz)[^\s(]*)\s*\(/gm)].map(
        ([, test = '']) => [test, file] as const,
      ),
    );
    return files.length > 0 ? { name, folder, files, declared: new Map(declared) } : [];
  });
}

function reportPackage(report: Report, { files, declared }: Package, run: PackageRun | undefined, why: string): void {
  const tests = [...(run?.tests ?? [])];
  for (const [name, { status = 'failed', output }] of tests) {
    const file = declared.get(name.split('/')[0] ?? '') ?? files[0];
    const said = output.replace(/^ +/gm, '') || run?.output.replace(SIGN_OFF, '');
    report.row({ file, name, status, ...(status === 'failed' && failure(said, basename(file ?? ''))) });
  }
  const isExplained = tests.some(([, { status = 'failed' }]) => status === 'failed');
  if (run?.status === 'passed' || run?.status === 'skipped' || isExplained) return;
  for (const file of files) report.fault(file, `${why}${run?.output ?? ''}`);
}

/** A panic ends a package's process, and the tests after it are run in a new one. */
function unreached({ declared }: Package, { status, tests }: PackageRun): string[] {
  const hasPanicked = [...tests.values()].some(({ output }) =>
    /^(panic|fatal error): (?!test timed out)/m.test(output),
  );
  return status === 'failed' && hasPanicked ? [...declared.keys()].filter((name) => !tests.has(name)) : [];
}

function runOnly(names: readonly string[]): string {
  return `-run=^(${names.join('|')})$`;
}

/** The packages with only the tests of these files, and the flag that leaves out their other tests. */
function narrowed(
  whole: readonly Package[],
  files: readonly string[],
): { packages: readonly Package[]; filter: string[] } {
  const all = whole.flatMap(({ declared }) => [...declared]);
  const names = new Set(all.filter(([, file]) => files.includes(file)).map(([name]) => name));
  const filter = runOnly([...names]);
  if (all.every(([name]) => names.has(name)) || filter.length > MAX_FLAG_LENGTH) return { packages: whole, filter: [] };
  const packages = whole.map((each) => ({
    ...each,
    declared: new Map([...each.declared].filter(([name]) => names.has(name))),
  }));
  return { packages, filter: [filter] };
}

wrap('go', (wrapped) => {
  const { report } = wrapped;
  const line = readCommandLine(wrapped.args);
  const flags = line.flags.filter(([flag = '']) => !/^--?(failfast|json)\b/.test(flag)).flat();
  const test = (more: readonly string[]): ReturnType<typeof readEvents> & { status: number } => {
    const { status, output } = wrapped.run([...line.start, ...flags, '-json', ...more, ...line.rest]);
    const events = readEvents(output);
    process.stdout.write(flagsNamed(line, 'json').length > 0 ? output : plainOutput(events));
    return { ...events, status };
  };
  const uncached = flagsNamed(line, 'count').length > 0 ? [] : ['-count=1'];

  const { only } = report.plan;
  const folders = only?.map(dirname);
  const listed = listPackages(wrapped, line).filter(({ folder }) => folders?.includes(folder) ?? true);
  if (folders && listed.length === 0) return 0;
  const isByName = folders && !line.patterns.some((pattern) => pattern.endsWith('.go'));
  const isFiltered = flagsNamed(line, 'run').length > 0;
  const { packages, filter } = only && !isFiltered ? narrowed(listed, only) : { packages: listed, filter: [] };
  const first = test([...uncached, ...filter, ...(isByName ? packages.map(({ name }) => name) : line.patterns)]);
  for (const each of packages) {
    const run = first.packages.get(each.name);
    const restarts = isFiltered ? 0 : MAX_RESTARTS;
    for (let count = 0, known = 0; run && count < restarts && run.tests.size > known; count++) {
      known = run.tests.size;
      const left = unreached(each, run);
      const next = left.length > 0 ? test([...uncached, runOnly(left), each.name]) : undefined;
      for (const [name, outcome] of next?.packages.get(each.name)?.tests ?? []) run.tests.set(name, outcome);
    }
    if (run || first.status !== 0) reportPackage(report, each, run, first.complaints);
  }
  return first.status;
});
