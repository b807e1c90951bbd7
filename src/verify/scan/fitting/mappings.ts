import { remember } from '../../../base/memo.ts';
import { FUNCTIONS, enclosingFunction, field, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Call, Code } from '../code/code.ts';
import { lastPart } from '../code/names.ts';
import {
  ASSIGNMENTS,
  CASES,
  IFS,
  MAX_DEPTH,
  conditionOf,
  resultsOf,
  statementsOf,
  switchedOn,
  unwrap,
} from '../code/nodes.ts';
import { keysOf, type Key } from './conditions.ts';
import { ENTRIES, TABLES, constantOf, type Atoms } from './constants.ts';

/** Source that answers one particular input in a particular way. */
export interface Mapping extends Key {
  readonly node: Node;
  /** Undefined where the answer is computed. */
  readonly results: Atoms | undefined;
}

/** The entries of one table, or the branches of one function. */
export interface Group {
  readonly node: Node;
  readonly isTable: boolean;
  readonly mappings: Mapping[];
}

const MAX_ROW_CELLS = 6;
const ALTERNATING = /Map\.of$|NewReplacer$/;
const CHOICE = /^(expression_list|switch_label|(or|union|match|case)_pattern)$/;
const STORING = /^(put|set|insert|replace(All)?|ReplaceAll|entry)$/;

export function groupsOf(code: Code): Group[] {
  const groups = new Map<number, Group>();
  const scopeOf = (node: Node): Node => enclosingFunction(node) ?? code.root;
  const add = (node: Node | null | undefined, isTable: boolean, mappings: readonly Mapping[]): void => {
    const keyed = mappings.filter(({ atoms }) => atoms.length > 0);
    if (!node || keyed.length === 0 || code.isTest(node)) return;
    remember(groups, node.id * 2 + Number(isTable), () => ({ node, isTable, mappings: [] })).mappings.push(...keyed);
  };
  for (const node of code.all(IFS)) add(enclosingFunction(node), false, branch(node, code));
  for (const node of code.all(CASES)) add(enclosingFunction(node), false, labelled(node, code));
  for (const node of code.all(FUNCTIONS)) add(node, false, predicates(node, code));
  for (const node of code.all(TABLES)) add(node, true, rows(node, code));
  for (const call of code.calls()) {
    const { node, name, args } = call;
    if (ALTERNATING.test(name)) add(node, true, alternating(call, code));
    if (STORING.test(lastPart(name))) add(scopeOf(node), true, pair(node, args.slice(-2, -1), args.at(-1), code));
  }
  for (const { node, target, value } of code.assignments()) {
    const place = unwrap(target);
    if (/subscript|index/.test(place.type)) add(scopeOf(node), true, pair(node, parts(place).slice(1), value, code));
  }
  return [...groups.values()];
}

/** What a branch hands back or assigns, where that is written out. */
function answerOf(body: readonly Node[], code: Code): Atoms | undefined {
  const last = body.flatMap(statementsOf).findLast(({ type }) => type !== 'break_statement');
  const node = last && unwrap(last);
  if (!node) return undefined;
  if (ASSIGNMENTS.includes(node.type)) return constantOf(field(node, 'right'), code);
  return constantOf(/^(return|yield)_/.test(node.type) ? parts(node)[0] : node, code);
}

function branch(node: Node, code: Code): Mapping[] {
  const keys = keysOf(conditionOf(node), code).filter(({ atoms }) => atoms.length > 0);
  const body = node.type === 'conditional_expression' ? parts(node)[0] : field(node, 'consequence');
  const results = body && keys.length > 0 ? answerOf([body], code) : undefined;
  return keys.map((key) => ({ ...key, node, results }));
}

const isLabel = (child: Node, at: number): boolean => at === 0 || /^(switch_label|case_pattern)$/.test(child.type);

/** A case with no statements falls through to the next. */
function bodyOf(label: Node | null, steps = MAX_DEPTH): Node[] {
  const body = parts(label).filter((child, at) => !isLabel(child, at));
  return body.length > 0 || !label || steps === 0 ? body : bodyOf(label.nextNamedSibling, steps - 1);
}

function labelled(node: Node, code: Code): Mapping[] {
  const subject = switchedOn(node);
  const results = answerOf(bodyOf(node), code);
  const labels = parts(node).filter(isLabel);
  const keys = labels.flatMap(alternatives).flatMap((label): readonly Key[] => {
    const atoms = constantOf(label, code);
    return atoms && subject ? [{ atoms, subjects: [subject] }] : keysOf(label, code);
  });
  // Python's `case 2, 3` is one tuple.
  const isTuple = node.type === 'case_clause' && labels.length > 1 && subject;
  if (isTuple) return [{ node, results, atoms: keys.flatMap(({ atoms }) => atoms), subjects: [subject] }];
  return keys.map((key) => ({ ...key, node, results }));
}

function alternatives(label: Node): Node[] {
  return CHOICE.test(label.type) && label.endIndex - label.startIndex < 500
    ? parts(label).flatMap(alternatives)
    : [label];
}

/** A function that returns a comparison answers true or false for its keys. */
function predicates(node: Node, code: Code): Mapping[] {
  return resultsOf(field(node, 'body')).flatMap((result) =>
    keysOf(result, code, true).map((key) => ({ ...key, node: result, results: [] })),
  );
}

function rows(table: Node, code: Code): Mapping[] {
  return parts(table)
    .map(unwrap)
    .flatMap((row) => {
      const isRow = ENTRIES.includes(row.type) || (TABLES.includes(row.type) && row.namedChildCount <= MAX_ROW_CELLS);
      const cells = isRow ? parts(row) : [];
      return pair(row, cells.slice(0, -1), cells.at(-1), code);
    });
}

function alternating({ args }: Call, code: Code): Mapping[] {
  return args.flatMap((key, at) => (at % 2 === 0 ? pair(key, [key], args[at + 1], code) : []));
}

function pair(node: Node, keys: readonly Node[], value: Node | undefined, code: Code): Mapping[] {
  const atoms = keys.map((key) => (key.type === 'property_identifier' ? [key.text] : constantOf(key, code)));
  if (keys.length === 0 || atoms.includes(undefined)) return [];
  return [{ node, atoms: atoms.flatMap((one) => one ?? []), subjects: [], results: constantOf(value, code) }];
}
