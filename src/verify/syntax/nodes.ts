import type { Node } from './parse.ts';

export const isComment = (node: Node): boolean => node.type.endsWith('comment');

/** Named children, less comments. */
export function parts(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child) => !isComment(child)) ?? [];
}

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

/** Nodes of these types in source order, `node` included. */
export function find(node: Node | null | undefined, types: string | readonly string[]): Node[] {
  return node?.descendantsOfType(types) ?? [];
}

/** Innermost first, ending below `limit`. */
export function ancestors(node: Node, limit?: Node): Node[] {
  const found: Node[] = [];
  for (let at = node.parent; at && at.id !== limit?.id; at = at.parent) found.push(at);
  return found;
}

export function contains(outer: Node, inner: Node): boolean {
  return outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;
}

/** Those of the nodes, given in source order, that lie in no other. */
export function outermost(nodes: readonly Node[]): Node[] {
  let end = 0;
  return nodes.filter(({ startIndex, endIndex }) => startIndex >= end && (end = endIndex) > 0);
}

/** Whether a node is one of `outer`, or lies in one. */
export function isWithin(outer: ReadonlySet<Node>, node: Node): boolean {
  return outer.size > 0 && (outer.has(node) || ancestors(node).some((each) => outer.has(each)));
}

export const lineOf = (node: Node): number => node.startPosition.row + 1;

export const FUNCTIONS: readonly string[] = [
  'arrow_function',
  'closure_expression',
  'constructor_declaration',
  'func_literal',
  'function_declaration',
  'function_definition',
  'function_expression',
  'function_item',
  'generator_function',
  'generator_function_declaration',
  'lambda',
  'lambda_expression',
  'method_declaration',
  'method_definition',
];

export function enclosingFunction(node: Node): Node | undefined {
  let outer = node.parent;
  while (outer && !FUNCTIONS.includes(outer.type)) outer = outer.parent;
  return outer ?? undefined;
}

export const CALLS: readonly string[] = ['call_expression', 'call', 'method_invocation', 'macro_invocation'];

export interface Call {
  /** `expect(x).not.toBe(1)` gives `expect`, `not`, `toBe`. A start that is no name gives an empty string. */
  readonly path: readonly string[];
  readonly name: string;
  /** What stands before the last dot. */
  readonly receiver: Node | undefined;
  readonly args: readonly Node[];
}

const MEMBERS: Readonly<Record<string, readonly [receiver: string, name: string]>> = {
  attribute: ['object', 'attribute'],
  field_access: ['object', 'field'],
  field_expression: ['value', 'field'],
  member_expression: ['object', 'property'],
  method_invocation: ['object', 'name'],
  scoped_identifier: ['path', 'name'],
  selector_expression: ['operand', 'field'],
};

const calleeOf = (node: Node): Node | undefined => field(node, 'function') ?? field(node, 'macro');

export function receiverOf(node: Node): Node | undefined {
  const member = calleeOf(node) ?? node;
  const fields = MEMBERS[member.type];
  return fields && field(member, fields[0]);
}

/** The names along a chain of members and calls. */
export function pathOf(node: Node): string[] {
  const callee = calleeOf(node);
  if (callee) return pathOf(callee);
  const fields = MEMBERS[node.type];
  if (!fields) return [node.namedChildCount === 0 ? node.text : ''];
  const receiver = field(node, fields[0]);
  return [...(receiver ? pathOf(receiver) : []), field(node, fields[1])?.text ?? ''];
}

/** One view of a call in any language. */
export function callOf(node: Node | null | undefined): Call | undefined {
  if (!node || !CALLS.includes(node.type)) return undefined;
  const path = pathOf(node);
  return { path, name: path.at(-1) ?? '', receiver: receiverOf(node), args: parts(field(node, 'arguments')) };
}

export const STRINGS: readonly string[] = [
  'interpreted_string_literal',
  'raw_string_literal',
  'string',
  'string_literal',
  'template_string',
];

/** A string literal cut into its opening (with any prefix), content and closing. */
export function splitString(node: Node): readonly [open: string, content: string, close: string] | undefined {
  if (!STRINGS.includes(node.type)) return undefined;
  const [, prefix = '', quote, content = '', hashes = ''] =
    /^([a-zA-Z]*#*)("""|'''|["'`])(.*)\2(#*)$/s.exec(node.text) ?? [];
  return quote ? [prefix + quote, content, quote + hashes] : undefined;
}

export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export const replacing = (node: Node, text: string): Edit => ({ start: node.startIndex, end: node.endIndex, text });

export const inserting = (offset: number, text: string): Edit => ({ start: offset, end: offset, text });

/** The edits must not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let [result, position] = ['', 0];
  // Of insertions at one place, the last comes first.
  for (const edit of edits.toReversed().sort((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}

export function wordsIn(code: string): string[] {
  return code.match(/[A-Za-z_$][\w$]*/g) ?? [];
}
