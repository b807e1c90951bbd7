import { digest } from '../../base/digest.ts';
import { ancestors, applyEdits, contains, type Edit, lineOf } from '../syntax/nodes.ts';
import { type OutlinedTest, outlineTests, ownersOf } from '../syntax/outline.ts';
import type { Language, Parsed } from '../syntax/parse.ts';
import { go } from './languages/go.ts';
import { java } from './languages/java.ts';
import { javascript } from './languages/javascript.ts';
import type { Prober } from './languages/prober.ts';
import { python } from './languages/python.ts';
import { rust } from './languages/rust.ts';
import { comparersOf } from './plant-helpers.ts';
import { type Twin, twinOf } from './plant-twins.ts';

export interface PlantOptions {
  /** The reported names of the file's passing tests, most wanted first. */
  readonly passing: readonly string[];
  readonly nonce: string;
  readonly maxTwins: number;
  /** The helper files that it imports. */
  readonly helpers?: readonly Parsed[];
}

export interface Planted {
  /** Every line of the original keeps its number. */
  readonly text: string;
  /** The added test's own title; its reported name may start with a suite's. */
  readonly sentinel: string | undefined;
  /** With honest code, at least one of each twin's `tests` fails. */
  readonly twins: { readonly tests: string[]; readonly line: number }[];
}

interface Chosen extends Twin {
  readonly tests: string[];
  /** Failing here skips work that later tests may count on. */
  readonly leavesWork: boolean;
}

const PROBERS: Readonly<Record<Language, Prober>> = { javascript, python, go, rust, java };

/** A test file with one added test that must fail, and with passing tests changed so that they must fail. */
export function plantProbes(parsed: Parsed, { passing, nonce, maxTwins, helpers = [] }: PlantOptions): Planted {
  const prober = PROBERS[parsed.language];
  const word = (purpose: string): string => lettersOf(digest([nonce, parsed.path, purpose]));
  const owners = ownersOf(outlineTests(parsed), passing);
  const comparers = comparersOf(parsed, helpers, prober);
  const chosen: Chosen[] = [];
  for (const [test, tests] of owners) {
    if (chosen.length >= maxTwins) break;
    const twin = test.node.hasError
      ? undefined
      : twinOf({ parsed, prober, test, comparers, instances: tests.length, word: word(tests.join()) });
    const candidate = twin && { ...twin, tests, leavesWork: leavesWork(test, twin) };
    if (candidate && !chosen.some((other) => disturbs(other, candidate) || disturbs(candidate, other)))
      chosen.push(candidate);
  }
  const words = { name: word('name'), actual: word('actual'), expected: word('expected') };
  const sentinel = prober.sentinel(parsed, [...owners.keys()], words);
  return {
    text: applyEdits(parsed.text, [...chosen.flatMap(({ edits }) => edits), ...(sentinel ? [sentinel.edit] : [])]),
    sentinel: sentinel?.title,
    twins: chosen.map(({ tests, check }) => ({ tests, line: lineOf(check) })),
  };
}

function lettersOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex').subarray(0, 12);
  return [...bytes]
    .map((byte, index) => (index % 2 ? 'aeiou' : 'bcdfghklmnprstvz').at(byte % (index % 2 ? 5 : 16)))
    .join('');
}

function leavesWork(test: OutlinedTest, { check }: Twin): boolean {
  const statement = [check, ...ancestors(check)].find((node) => node.parent?.id === test.body?.id);
  const later = test.body?.namedChildren.filter(({ startIndex }) => startIndex > (statement?.startIndex ?? Infinity));
  return (later ?? []).some(
    (node) => !/^(\w+\.end\(\)|\/\/|#)/.test(node.text) && !test.assertions.some((each) => contains(node, each)),
  );
}

/** State that one twin leaves behind could make the other's flipped boolean come true. */
function disturbs(one: Chosen, other: Chosen): boolean {
  const overlap = (a: Edit, b: Edit): boolean => a.start <= b.end && b.start <= a.end;
  return (one.leavesWork && other.isFlip) || one.edits.some((a) => other.edits.some((b) => overlap(a, b)));
}
