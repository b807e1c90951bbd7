import { groupBy } from '../../base/memo.ts';
import { roleByPath } from '../roles.ts';
import { type Change, type ChangeKind, type Versions, worst } from './comparison/change.ts';
import { differences } from './comparison/differences.ts';
import { type Shape, shaper } from './comparison/shapes.ts';
import { testItems } from './dialects/rust.ts';
import { contains, lineOf, outermost } from './nodes.ts';
import { type Marker, type OutlinedTest, outlineTests } from './outline.ts';
import type { Node, Parsed } from './parse.ts';

export interface Comparison {
  /**
   * - `same`: only layout, comments or the order of tests differ.
   * - `extended`: all that was there is intact, and what was added cannot weaken it.
   * - `inserted`: all that was there is intact, but what was added could affect it.
   * - `rewritten`: something that was there is changed, removed, shadowed or switched off.
   */
  readonly kind: ChangeKind;
  /** In the new file: the first change of that kind. */
  readonly line: number | null;
  /** The titles of the old tests that were changed or removed. */
  readonly tests: string[];
}

/** Compares two versions of a test file or helper. Of a Rust source file, only the test parts count. */
export function compareTestFiles(before: Parsed, after: Parsed): Comparison {
  const versions = { before, after };
  const shape = shaper();
  const changes = [
    ...markerChanges(versions),
    ...differences(versions, testParts(before, shape), testParts(after, shape)),
  ];
  const kind = worst(changes.map((change) => change.kind));
  const lines = changes.flatMap((change) => (change.kind === kind && change.at ? [lineOf(change.at)] : []));
  const line = lines.toSorted((a, b) => a - b)[0] ?? null;
  // Around a parse error the trees may differ where the texts do not.
  if (kind === 'rewritten' && (before.root.hasError || after.root.hasError) && keepsAllTokens(versions))
    return { kind: 'inserted', line, tests: [] };
  const touched = changes.flatMap(({ kind, old }) => (old && kind !== 'extended' ? testsAt(before, old) : []));
  return { kind, line, tests: [...new Set(touched.map(({ name }) => name))] };
}

function testParts({ language, path, root }: Parsed, shape: (node: Node) => Shape): Shape {
  const whole = shape(root);
  if (language !== 'rust' || roleByPath(path) !== 'source' || /(^|[/_])tests?\.rs$/.test(path)) return whole;
  return { ...whole, children: outermost(testItems(root)).map(shape) };
}

function testsAt(parsed: Parsed, place: Node): OutlinedTest[] {
  const tests = outlineTests(parsed);
  const inside = tests.filter(({ node }) => contains(place, node));
  return inside.length > 0 ? inside : tests.filter(({ node }) => contains(node, place)).slice(-1);
}

function markerChanges({ before, after }: Versions): Change[] {
  const [old, now] = [outlineTests(before), outlineTests(after)];
  const fullName = ({ suites, name }: OutlinedTest): string => JSON.stringify([suites, name]);
  const namesakes = groupBy(now, fullName);
  const gained = old.flatMap((test) => {
    const forms = namesakes.get(fullName(test)) ?? [];
    const isMarked = forms.every(({ markers }) => markers.length > test.markers.length);
    return isMarked && forms[0] ? [{ old: test.node, at: forms[0].markers[0]?.node }] : [];
  });
  const focusOf = (tests: OutlinedTest[]): Marker | undefined =>
    tests.flatMap(({ markers }) => markers).find(({ kind }) => kind === 'focus');
  const focus = old.length > 0 && !focusOf(old) && focusOf(now);
  return [...gained, ...(focus ? [{ at: focus.node }] : [])].map((change) => ({ ...change, kind: 'rewritten' }));
}

function keepsAllTokens({ before, after }: Versions): boolean {
  const tokens = ({ text }: Parsed): string[] => text.match(/\w+|[^\s\w'"`,;]/g) ?? [];
  return keepsAll(tokens(before), tokens(after));
}

/** Whether all the old pieces are among the new ones, in their order. */
export function keepsAll(old: readonly string[], now: readonly string[]): boolean {
  return now.reduce((kept, piece) => (piece === old[kept] ? kept + 1 : kept), 0) === old.length;
}
