import { enclosingFunction, field, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { NUMBERS, TEXTS, numberOf, stringOf } from '../code/literals.ts';
import { calleeOf, lastPart } from '../code/names.ts';
import { CALLS, argumentsOf, unwrap } from '../code/nodes.ts';

/** The strings and numbers in a value, as text: `[1, 'a']` and `('1', 'a')` are alike. Truth values and null have none. */
export type Atoms = readonly string[];

export const LITERALS = [...TEXTS, ...NUMBERS];
export const LISTS = [
  'array',
  'list',
  'tuple',
  'set',
  'array_expression',
  'tuple_expression',
  'array_initializer',
  'literal_value',
  'token_tree',
];
export const TABLES = ['object', 'dictionary', ...LISTS];
export const ENTRIES = ['pair', 'keyed_element', 'field_initializer', 'keyword_argument'];
/** Calls that only wrap or convert a value. */
export const WRAPPING =
  /^(Some|Ok|from|to_string|to_owned|to_vec|into|of|asList|valueOf|resolve|freeze|stringify|vec!|list|tuple|set|frozenset|str|Set|Map|Decimal|BigInt|BigDecimal|Fraction|byte|string)$/;

const HOLDERS = new RegExp(
  `^(${TABLES.join('|')}|expression_list|composite_literal|array_creation_expression|struct_expression|field_initializer_list|unary_expression|unary_operator|negative_literal|\\w+_pattern|pattern|switch_label)$`,
);
const EMPTY = /^(true|false|boolean_literal|null|null_literal|none|nil|undefined)$/;
const MAX_CONSTANT_LENGTH = 4000;

export function atomOf(literal: Node): string | undefined {
  return stringOf(literal) ?? numberOf(literal)?.toString();
}

/** Undefined where the value is not written out. */
export function constantOf(expression: Node | undefined, code: Code, steps = 12): Atoms | undefined {
  if (!expression || steps === 0 || expression.endIndex - expression.startIndex > MAX_CONSTANT_LENGTH) return undefined;
  const node = unwrap(expression);
  const atom = atomOf(node);
  if (atom !== undefined) return [atom];
  if (EMPTY.test(node.type) || node.text === 'None') return [];
  const pieces = piecesOf(node, code)?.map((piece) => constantOf(piece, code, steps - 1));
  return !pieces || pieces.includes(undefined) ? undefined : pieces.flatMap((piece) => piece ?? []);
}

function piecesOf(node: Node, code: Code): Node[] | undefined {
  if (node.type === 'identifier') {
    const { value, path } = code.bindings().get(node.text) ?? {};
    const isFixed =
      value &&
      path?.length === 0 &&
      (!enclosingFunction(value) || /^(const|final) /.test(value.parent?.parent?.text ?? ''));
    return isFixed && !code.variables().has(node.text) ? [value] : undefined;
  }
  if (ENTRIES.includes(node.type)) return parts(node).slice(-1);
  if (HOLDERS.test(node.type)) return parts(node).filter(({ type }) => !/type|dimensions/.test(type));
  if (!CALLS.includes(node.type)) return undefined;
  const name = lastPart(calleeOf(node, code));
  if (!WRAPPING.test(name) && !/^(?!.*(Err|Exception))[A-Z][a-z]/.test(code.language === 'go' ? '' : name))
    return undefined;
  const receiver = code.language === 'rust' ? field(field(node, 'function'), 'value') : undefined;
  return receiver ? [receiver] : argumentsOf(node);
}
