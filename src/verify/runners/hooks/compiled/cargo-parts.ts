import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { runCargo, sectionsOf, type Part } from './cargo-run.ts';
import { DOCS, fileOfTest, selectorsOf, type Target } from './cargo-targets.ts';
import type { Wrapped } from './wrap.ts';

/** Well within what a command line holds. */
const MAX_NAMES = 2000;
const MAY_HOLD_EXAMPLE = /```|~~~|\bdoc *=|^\s*\/\/[/!] {4}/m;

const isTestFile = ({ kind }: Target): boolean => kind[0] === 'test';
const mayHold = ({ src_path }: Target, file: string): boolean => file.startsWith(`${dirname(src_path)}/`);

/** The least that runs all tests of these files. Undefined where only the whole suite is sure to. */
export function partsFor(wrapped: Wrapped, targets: readonly Target[], files: readonly string[]): Part[] | undefined {
  const roots = targets.filter((target) => isTestFile(target) && files.includes(target.src_path));
  const modules = files.filter((file) => !roots.some(({ src_path }) => src_path === file));
  const holders = targets.filter(
    (target) => (target.test || target.doctest) && modules.some((file) => mayHold(target, file)),
  );
  const isPlaced = (file: string): boolean => holders.some((target) => mayHold(target, file));
  // Cargo passes over a target whose features are off, but refuses one that is named.
  if (files.length === 0 || !modules.every(isPlaced) || holders.some((target) => target['required-features']))
    return undefined;

  // A test file's binary runs whole, since it may have a harness of its own that takes no names.
  const whole = { selectors: selectorsOf([...roots, ...holders.filter(isTestFile)]) };
  const crates = holders.filter((target) => !isTestFile(target));
  const inline = inlineTests(wrapped, crates, modules);
  return inline && [whole, inline, examples(crates, modules)].filter(({ selectors }) => selectors.length > 0);
}

/** Only a binary's own list has the tests that macros make. */
function inlineTests(wrapped: Wrapped, crates: readonly Target[], files: readonly string[]): Part | undefined {
  const selectors = selectorsOf(crates).filter((selector) => selector !== DOCS);
  if (selectors.length === 0) return { selectors };
  const listing = runCargo(wrapped, { selectors, filters: ['--list'] });
  if (listing.status !== 0) return listing.errors.length > 0 ? { selectors } : undefined;
  const names = sectionsOf(listing).flatMap(({ target, text }) =>
    (text.match(/^\S+(?=: (test|benchmark)$)/gm) ?? []).filter((name) =>
      files.includes(fileOfTest(target.src_path, name)),
    ),
  );
  if (names.length > MAX_NAMES) return { selectors };
  return { selectors: names.length > 0 ? selectors : [], filters: ['--exact', ...names] };
}

/** An example's name begins with its file's path. */
function examples(crates: readonly Target[], files: readonly string[]): Part {
  const documented = files.filter((file) => existsSync(file) && MAY_HOLD_EXAMPLE.test(readFileSync(file, 'utf8')));
  const filters = crates
    .filter(({ doctest }) => doctest)
    .flatMap((target) =>
      documented.filter((file) => mayHold(target, file)).map((file) => relative(dirname(target.src_path), file)),
    );
  return { selectors: filters.length > 0 ? [DOCS] : [], filters };
}
