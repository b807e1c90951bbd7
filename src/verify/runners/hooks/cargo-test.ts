// Stands in for `cargo test`: runs every test binary that compiles, and traces each test to its file.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fileOfTest, readWorkspace, selectorsOf, type Target } from './compiled/cargo-targets.ts';
import { readLibtest, type LibtestResult } from './compiled/libtest.ts';
import { objectOn, wrap, type Wrapped } from './compiled/wrap.ts';
import { failure, type Report } from './shared/report.ts';

const CHOOSES_TARGETS = /^--(lib|doc|all-targets|(bin|test|example)s?|bench(es)?)(=|$)/;
/** These hide the lines that name binaries and tests. */
const QUIET = /^(-q|--quiet|--no-fail-fast|--no-?capture)$/;
const HEADING = /^ +(Running .*|Doc-tests \S+)$/m;

interface CargoMessage {
  readonly reason?: string;
  readonly target?: Target;
  readonly executable?: string | null;
  readonly message?: { readonly level?: string; readonly rendered?: string };
}

interface CargoRun {
  readonly status: number;
  readonly messages: readonly CargoMessage[];
  readonly text: string;
  readonly errors: readonly CargoMessage[];
}

function runCargo({ args, run }: Wrapped, selectors: readonly string[]): CargoRun {
  const words = args.filter((word) => !QUIET.test(word));
  const rest = words.includes('--') ? words.splice(words.indexOf('--')) : [];
  const { status, output } = run([...words, ...selectors, '--no-fail-fast', '--message-format=json', ...rest]);
  // Once a binary runs, what looks like Cargo's JSON is the tests' own.
  const [building = ''] = output.split(HEADING, 1);
  const lines = building.split('\n');
  const messages: CargoMessage[] = lines.flatMap((line) => objectOn(line) ?? []);
  const errors = messages.filter(({ message }) => message?.level === 'error');
  const said = [...errors.map(({ message }) => message?.rendered), ...lines.filter((line) => !line.startsWith('{'))];
  return { status, messages, errors, text: said.join('\n') + output.slice(building.length) };
}

/** A documentation test is reported by its line, which any edit above it changes. */
function documented(result: LibtestResult, folders: readonly string[]): { file: string; name: string; line: number } {
  const [, path = '', item, line] = /^(.+?) - (.*?) ?\(line (\d+)\)/.exec(result.name) ?? [];
  const file = folders.map((folder) => resolve(folder, path)).find((each) => existsSync(each)) ?? path;
  return { file, name: `${item || 'crate'} (doctest)`, line: Number(line) };
}

function reportBinary(report: Report, root: string, target: Target, isDoc: boolean, text: string): void {
  const runs = readLibtest(text);
  const rows = runs
    .flatMap(({ results }) => results)
    .map((result) => ({
      ...result,
      ...(isDoc
        ? documented(result, [root, join(dirname(target.src_path), '..')])
        : { file: fileOfTest(target.src_path, result.name), line: 0 }),
    }));
  for (const { file, name, status, output = '' } of rows.toSorted(
    (a, b) => a.line - b.line || a.name.localeCompare(b.name),
  )) {
    // The thread's number differs from run to run, and the note goes to whichever test fails first.
    const said = output.replace(/(?<=^thread '.*') \(\d+\)|^note: run with .*/gm, '');
    report.row({ file, name, status, ...(status === 'failed' && failure(said, relative(root, file))) });
  }
  const hasCrashed = /^error: test failed/m.test(text) && !rows.some(({ status }) => status === 'failed');
  if (hasCrashed || runs.some(({ hasEnded }) => !hasEnded))
    report.fault(
      target.src_path,
      `the test binary stopped before its end\n${text.slice(text.indexOf('\n', text.length - 1500) + 1)}`,
    );
}

function reportRun(report: Report, root: string, { messages, text }: CargoRun): void {
  const sections = text.split(HEADING);
  for (let index = 1; index < sections.length; index += 2) {
    const heading = sections[index] ?? '';
    const target = messages.find(({ target: each, executable }) =>
      executable
        ? heading.includes(`/${basename(executable)}`) && /-[\da-f]{16}$/.test(executable)
        : each?.doctest && heading.replaceAll('-', '_') === `Doc_tests ${each.name.replaceAll('-', '_')}`,
    )?.target;
    if (target) reportBinary(report, root, target, heading.startsWith('Doc'), sections[index + 1] ?? '');
  }
}

/** The files that the errors are in, and the roots of their targets. */
function reportErrors(report: Report, root: string, errors: readonly CargoMessage[], known: Set<string>): void {
  for (const { target, message: { rendered = '' } = {} } of errors) {
    const place = /^ *--> (.+?):\d+/m.exec(rendered)?.[1];
    for (const file of [...(place ? [resolve(root, place)] : []), ...(target ? [target.src_path] : [])]) {
      if (!known.has(file) && file.startsWith(root)) report.fault(file, rendered.replace('--> ', `--> ${root}/`));
      known.add(file);
    }
  }
}

wrap('cargo', (wrapped) => {
  const { args, report } = wrapped;
  const { root, targets } = readWorkspace(wrapped);
  const canChoose = !args.some((word) => CHOOSES_TARGETS.test(word));
  const testFiles = targets.filter(({ kind, src_path }) => kind[0] === 'test' && report.plan.only?.includes(src_path));
  // Any other file may be a module of any target.
  const isNarrow = canChoose && testFiles.length > 0 && testFiles.length === report.plan.only?.length;
  const chosen = isNarrow ? testFiles : targets;

  const together = runCargo(wrapped, isNarrow ? chosen.flatMap(selectorsOf) : []);
  // One test file that does not compile keeps Cargo from running any, so then each is run apart.
  const selectors = together.errors.length > 0 && canChoose ? [...new Set(chosen.flatMap(selectorsOf))] : [];
  const runs = selectors.length > 1 ? selectors.map((selector) => runCargo(wrapped, [selector])) : [together];
  const faulty = new Set<string>();
  for (const run of runs) {
    process.stdout.write(run.text);
    reportRun(report, root, run);
    reportErrors(report, root, run.errors, faulty);
  }
  return together.status;
});
