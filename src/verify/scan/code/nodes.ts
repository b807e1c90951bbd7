import { enclosingFunction, field, find, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';

// Node types by meaning, across the grammars.
export const CALLS = [
  'call_expression',
  'call',
  'method_invocation',
  'macro_invocation',
  'new_expression',
  'object_creation_expression',
];
export const MEMBERS = [
  'member_expression',
  'subscript_expression',
  'attribute',
  'subscript',
  'selector_expression',
  'index_expression',
  'field_expression',
  'scoped_identifier',
  'field_access',
  'array_access',
];
export const ASSIGNMENTS = ['assignment_expression', 'assignment', 'assignment_statement'];
export const COMMENTS = ['comment', 'line_comment', 'block_comment'];
export const BINARIES = ['binary_expression', 'boolean_operator', 'comparison_operator', 'binary_operator'];
export const IFS = ['if_statement', 'elif_clause', 'if_expression', 'ternary_expression', 'conditional_expression'];
export const CASES = [
  'switch_case',
  'case_clause',
  'expression_case',
  'match_arm',
  'switch_rule',
  'switch_block_statement_group',
];
const BLOCKS = new Set(['statement_block', 'block', 'statement_list', 'constructor_body']);
const WRAPPERS = new Set([
  'parenthesized_expression',
  'await_expression',
  'await',
  'as_expression',
  'satisfies_expression',
  'non_null_expression',
  'reference_expression',
  'expression_list',
  'literal_element',
  'expression_statement',
]);

/** No honest code nests deeper, and a generated chain would overflow the stack. */
export const MAX_DEPTH = 48;

export function firstField(node: Node | undefined, ...names: string[]): Node | undefined {
  return names.map((name) => field(node, name)).find(Boolean);
}

/** The expression inside brackets, casts and the like. */
export function unwrap(node: Node): Node {
  let inner = node;
  while (WRAPPERS.has(inner.type)) {
    const [first, second] = parts(inner);
    if (!first || (second && inner.type === 'expression_list')) break;
    inner = first;
  }
  return inner;
}

export function enclosing(node: Node, types: readonly string[]): Node | undefined {
  let up = node.parent;
  for (let depth = 0; up && depth < MAX_DEPTH; up = up.parent, depth++) if (types.includes(up.type)) return up;
  return undefined;
}

export function argumentsOf(call: Node): Node[] {
  return parts(call.type === 'macro_invocation' ? (call.lastChild ?? undefined) : field(call, 'arguments'));
}

/** A block's statements, less a docstring. Anything else is its own only statement. */
export function statementsOf(body: Node | undefined): Node[] {
  if (!body) return [];
  if (!BLOCKS.has(body.type)) return [body];
  return parts(body)
    .flatMap((child) => (child.type === 'statement_list' ? parts(child) : [child]))
    .filter((child) => !(child.type === 'expression_statement' && child.firstNamedChild?.type === 'string'));
}

/** A function's own name, or the name that it is given. */
export function functionName(node: Node): string {
  const holder = node.parent ?? undefined;
  const isGiven = holder && /declarator|pair|assignment|field_definition/.test(holder.type);
  const name = field(node, 'name') ?? (isGiven ? firstField(holder, 'name', 'key', 'left', 'property') : undefined);
  return name?.text.replace(/^.*\.|['"]/gs, '') ?? '';
}

/** The condition of an `if` or a conditional expression. */
export function conditionOf(node: Node): Node | undefined {
  return node.type === 'conditional_expression' ? parts(node)[1] : field(node, 'condition');
}

/** What the switch that a case belongs to is on. */
export function switchedOn(label: Node): Node | undefined {
  const holder = label.type === 'expression_case' ? label.parent : label.parent?.parent;
  return firstField(holder ?? undefined, 'value', 'condition', 'subject');
}

export function operatorOf(binary: Node): string {
  return firstField(binary, 'operator', 'operators')?.text ?? '';
}

/** What a function or a branch hands back: each `return`, and a last expression where that is its value. */
export function resultsOf(body: Node | undefined): Node[] {
  if (!body) return [];
  const owner = enclosingFunction(body);
  const returned = body
    .descendantsOfType(['return_statement', 'return_expression'])
    .filter((node) => enclosingFunction(node)?.id === owner?.id)
    .flatMap((node) => parts(node).slice(0, 1));
  const last = statementsOf(body).at(-1);
  const isValue =
    last &&
    (!/statement|declaration|definition|^return_/.test(last.type) || /^(if|match)_expression$/.test(unwrap(last).type));
  return (isValue ? [...returned, last] : returned).map(unwrap);
}

export function parametersOf(owner: Node | undefined): string[] {
  const list = firstField(owner, 'parameters', 'parameter');
  const declared = list?.type === 'identifier' ? [list] : parts(list);
  return declared
    .flatMap((one) =>
      one.type === 'parameter_declaration'
        ? one.childrenForFieldName('name')
        : (firstField(one, 'name', 'pattern', 'left') ?? one),
    )
    .flatMap((one) =>
      find(one, ['identifier', 'shorthand_property_identifier_pattern']).slice(
        0,
        /pattern/.test(one.type) ? undefined : 1,
      ),
    )
    .map(({ text }) => text)
    .filter((name) => !/^(self|cls)$/.test(name));
}
