// Stands in for `cargo test`: runs every test binary that compiles, and traces each test to its file.
import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { partsFor } from './compiled/cargo-parts.ts';
import { runCargo, sectionsOf, type CargoMessage } from './compiled/cargo-run.ts';
import { fileOfTest, readWorkspace, selectorsOf, type Target } from './compiled/cargo-targets.ts';
import { readLibtest, type LibtestResult } from './compiled/libtest.ts';
import { wrap } from './compiled/wrap.ts';
import { failure, type Report } from './shared/report.ts';

const CHOOSES_TARGETS = /^--(lib|doc|all-targets|(bin|test|example)s?|bench(es)?)(=|$)/;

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
  const parts = (canChoose && partsFor(wrapped, targets, report.plan.only ?? [])) || [{ selectors: [] }];
  const faulty = new Set<string>();
  let status = 0;
  for (const part of parts) {
    const together = runCargo(wrapped, part);
    // One test file that does not compile keeps Cargo from running any, so then each is run apart.
    const chosen = part.selectors.length > 0 ? part.selectors : selectorsOf(targets);
    const isApart = together.errors.length > 0 && canChoose && chosen.length > 1;
    for (const run of isApart ? chosen.map((one) => runCargo(wrapped, { ...part, selectors: [one] })) : [together]) {
      process.stdout.write(run.text);
      for (const { target, isDoc, text } of sectionsOf(run)) reportBinary(report, root, target, isDoc, text);
      reportErrors(report, root, run.errors, faulty);
    }
    status ||= together.status;
  }
  return status;
});
