import { basename } from 'node:path';
import type { Target } from './cargo-targets.ts';
import { objectOn, type Wrapped } from './wrap.ts';

/** These hide the lines that name binaries and tests. */
const QUIET = /^(-q|--quiet|--no-fail-fast|--no-?capture)$/;
const HEADING = /^ +(Running .*|Doc-tests \S+)$/m;

export interface CargoMessage {
  readonly reason?: string;
  readonly target?: Target;
  readonly executable?: string | null;
  readonly message?: { readonly level?: string; readonly rendered?: string };
}

export interface CargoRun {
  readonly status: number;
  readonly messages: readonly CargoMessage[];
  readonly text: string;
  readonly errors: readonly CargoMessage[];
}

/** A part of the suite. With no selectors, all that the command itself would run. */
export interface Part {
  readonly selectors: readonly string[];
  /** For the test binaries. */
  readonly filters?: readonly string[];
}

export function runCargo({ args, run }: Wrapped, { selectors, filters = [] }: Part): CargoRun {
  const words = args.filter((word) => !QUIET.test(word));
  const rest = words.includes('--') ? words.splice(words.indexOf('--')) : ['--'];
  const { status, output } = run([
    ...words,
    ...selectors,
    '--no-fail-fast',
    '--message-format=json',
    ...rest,
    ...filters,
  ]);
  // Once a binary runs, what looks like Cargo's JSON is the tests' own.
  const [building = ''] = output.split(HEADING, 1);
  const lines = building.split('\n');
  const messages: CargoMessage[] = lines.flatMap((line) => objectOn(line) ?? []);
  const errors = messages.filter(({ message }) => message?.level === 'error');
  const said = [...errors.map(({ message }) => message?.rendered), ...lines.filter((line) => !line.startsWith('{'))];
  return { status, messages, errors, text: said.join('\n') + output.slice(building.length) };
}

/** What each test binary printed. */
export function sectionsOf({ messages, text }: CargoRun): { target: Target; isDoc: boolean; text: string }[] {
  const pieces = text.split(HEADING);
  return pieces.flatMap((heading, index) => {
    if (index % 2 === 0) return [];
    const target = messages.find(({ target: each, executable }) =>
      executable
        ? heading.includes(`/${basename(executable)}`) && /-[\da-f]{16}$/.test(executable)
        : each?.doctest && heading.replaceAll('-', '_') === `Doc_tests ${each.name.replaceAll('-', '_')}`,
    )?.target;
    return target ? { target, isDoc: heading.startsWith('Doc'), text: pieces[index + 1] ?? '' } : [];
  });
}
