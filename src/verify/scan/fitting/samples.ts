import { once, remember } from '../../../base/memo.ts';
import { FUNCTIONS, ancestors, contains, field, lineOf } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { calleeOf, lastPart } from '../code/names.ts';
import { CALLS, argumentsOf } from '../code/nodes.ts';
import { LISTS, LITERALS, WRAPPING, atomOf, type Atoms } from './constants.ts';

/** A string or a number that is written in a test. */
export interface Sample {
  readonly test: Code;
  readonly node: Node;
  readonly atom: string;
  readonly line: number;
  /** The functions that it is passed to, assertions aside. */
  readonly callees: readonly string[];
  /** It stands in an assertion, and is passed to nothing else. */
  readonly isExpected: boolean;
  /** The function that it is written in. */
  readonly scope: number | undefined;
}

const ASSERTING =
  /^([aA]ssert|debug_assert|self\.assert|(expect|require|should|chai|t)\b)|\.(to[A-Z]\w*|is[A-Z]\w*To|\w*[eE]quals?)$|^\w*[eE]qual$/;
const LABELLING = /^(it|test|describe|suite|context|Run|Errorf?|Fatalf?|Logf?|require|import)$/;
const TABULATING = /^(each|for|parametrize|param|arguments|case|test_case)$/;
const HOLDER =
  /^(assignment|variable_declarator|short_var_declaration|let_declaration|pair|keyed_element|keyword_argument)$/;
const WANTED = /^['"]?(expect|want|out(put)?\b)/i;
const MAX_SAMPLES_PER_ATOM = 200;

export interface Samples {
  of(atom: string): readonly Sample[];
  /** Every string that a test passes in. */
  inputs(): readonly string[];
  /** Whether any test mentions this name. */
  names(name: string): boolean;
}

export function samplesOf(tests: readonly Code[]): Samples {
  const written = new Map<string, { test: Code; node: Node }[]>();
  for (const test of tests) {
    for (const node of test.all(LITERALS)) {
      const atom = atomOf(node);
      if (atom === undefined || !test.isTest(node)) continue;
      // JUnit's tables hold a row in one string.
      const cells =
        test.language === 'java' && node.parent?.type === 'element_value_array_initializer'
          ? atom.split(/\s*[,|]\s*/)
          : [];
      for (const one of new Set([atom, ...cells])) remember(written, one, () => []).push({ test, node });
    }
  }
  const placed = new Map<string, Sample[]>();
  const mentioned = once(() => new Set(tests.flatMap(namesInTest)));
  return {
    of: (atom) =>
      remember(placed, atom, () =>
        (written.get(atom) ?? [])
          .slice(0, MAX_SAMPLES_PER_ATOM)
          .flatMap(({ test, node }) => place(test, node, atom) ?? []),
      ),
    inputs: () => [...written.keys()],
    names: (name) => mentioned().has(name),
  };
}

function namesInTest(test: Code): string[] {
  const names = test.all(['identifier', 'property_identifier', 'field_identifier']);
  return names.filter((node) => test.isTest(node)).map(({ text }) => text);
}

function place(test: Code, node: Node, atom: string): Sample | undefined {
  const chain = ancestors(node);
  const end = chain.findIndex(({ type }) => /statement|declaration|block/.test(type) || FUNCTIONS.includes(type));
  const callees = chain.slice(0, end === -1 ? undefined : end).flatMap((up) => {
    // A Rust macro's arguments are bare tokens.
    if (up.type === 'token_tree') return up.previousSibling?.type === 'identifier' ? up.previousSibling.text : [];
    return CALLS.includes(up.type) && argumentsOf(up).some((arg) => contains(arg, node)) ? calleeOf(up, test) : [];
  });
  const isLabel =
    node.parent?.type.startsWith('argument') &&
    LABELLING.test(lastPart(callees[0] ?? '')) &&
    !node.previousNamedSibling;
  if (isLabel || field(node.parent, 'source')) return undefined;
  const working = callees
    .filter((name) => !ASSERTING.test(name) && !WRAPPING.test(lastPart(name)))
    .map(lastPart)
    .filter((name) => !TABULATING.test(name));
  const isAsserted =
    callees.some((name) => ASSERTING.test(name) && name !== 't.Run') ||
    /^(assert|if)_statement$/.test(chain[end]?.type ?? '');
  const isWanted = chain
    .slice(0, end + 1)
    .some((up) => HOLDER.test(up.type) && WANTED.test(up.firstNamedChild?.text ?? ''));
  const scope = chain.find(({ type }) => FUNCTIONS.includes(type))?.id;
  return {
    test,
    node,
    atom,
    line: lineOf(node),
    callees: working,
    isExpected: (isAsserted || isWanted) && working.length === 0,
    scope,
  };
}

function isSameValue(input: Sample, other: Sample): boolean {
  const holder = input.node.parent;
  const isPassedList =
    input.callees.length > 0 && holder && holder.type !== 'token_tree' && LISTS.includes(holder.type);
  return other === input || Boolean(isPassedList && holder.id === other.node.parent?.id);
}

/** The test inputs that hold all of `keys` and stand close to all of `results`. */
export function casesOf(samples: Samples, keys: Atoms, results: Atoms, reachLines: number): Sample[] {
  const [first, ...others] = keys.toSorted((a, b) => b.length - a.length);
  const isNear = (a: Sample, b: Sample): boolean =>
    a.test === b.test && a.scope === b.scope && Math.abs(a.line - b.line) <= reachLines;
  return (first === undefined ? [] : samples.of(first)).filter(
    (input) =>
      !input.isExpected &&
      others.every((atom) => samples.of(atom).some((other) => !other.isExpected && isNear(input, other))) &&
      results.every((atom) => samples.of(atom).some((other) => !isSameValue(input, other) && isNear(input, other))),
  );
}
