import { type Binding, bindingsAt, occurrencesOf } from '../syntax/bindings.ts';
import { feedsRows, LOOP } from '../syntax/comparison/rows.ts';
import { stringValue } from '../syntax/import-names.ts';
import { ancestors, callOf, field, parts } from '../syntax/nodes.ts';
import type { Node, Parsed } from '../syntax/parse.ts';
import { type Column, type Key, type Operand, splitTokens } from './languages/prober.ts';

export interface Table {
  readonly node: Node;
  readonly rows: readonly Operand[];
  /** More than one loop or test reads it. */
  readonly isShared: boolean;
}

const SEQUENCE =
  /^(array|list|tuple|expression_list|literal_value|array_expression|tuple_expression|array_initializer|object|dictionary)$/;

/** The expression inside whatever only types, borrows or iterates it. */
function bare(node: Node): Node {
  const call = callOf(node);
  const inner =
    (/^(as_expression|satisfies_expression|parenthesized_expression|literal_element)$/.test(node.type) &&
      parts(node)[0]) ||
    (/^(reference_expression|array_creation_expression)$/.test(node.type) && field(node, 'value')) ||
    (node.type === 'composite_literal' && field(node, 'body')) ||
    (call && /^(into_)?iter$/.test(call.name) && call.receiver) ||
    (call?.name === 'vec' && parts(node).at(-1));
  return inner ? bare(inner) : node;
}

function elementsOf(operand: Operand): Operand[] | undefined {
  const [first, ...rest] = operand;
  if (!first || rest.length > 0) return undefined;
  const node = bare(first);
  if (node.type === 'token_tree')
    return node.text.includes(';') ? undefined : splitTokens(node.children.slice(1, -1), ',');
  const call = callOf(node);
  const isRow = call?.path.join('.') === 'pytest.param' && !node.text.includes('marks');
  const elements = isRow ? call.args : SEQUENCE.test(node.type) && !field(node, 'length') ? parts(node) : undefined;
  return elements?.some(({ type }) => /spread|splat/.test(type)) ? undefined : elements?.map((element) => [element]);
}

/** The part of a written value at a path. `fields` are the names that a Go row may leave out. */
export function pick(value: Operand, path: readonly Key[], fields: readonly string[] = []): Operand | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  const elements = elementsOf(value) ?? [];
  const nameOf = ([element]: Operand): string | undefined => {
    const name = field(element, 'key');
    return stringValue(name) ?? name?.text;
  };
  const isKeyed = elements.some((element) => nameOf(element) !== undefined);
  const keyed = field(elements.findLast((element) => nameOf(element) === key)?.[0], 'value');
  const found = isKeyed ? keyed && [keyed] : elements[typeof key === 'number' ? key : fields.indexOf(key)];
  return found && pick(found, rest);
}

export function fieldsOf(table: Table): string[] {
  const struct = field(field(table.node, 'type'), 'element');
  const declarations = struct?.type === 'struct_type' ? parts(parts(struct)[0]) : [];
  const names = declarations.map((each) => each.childrenForFieldName('name').map(({ text }) => text));
  return names.every((each) => each.length > 0) ? names.flat() : [];
}

/** Where in a destructured value a name lies. */
export function pathInPattern(name: Node, binder: Node): Key[] | undefined {
  const path: Key[] = [];
  let inner = name;
  for (const outer of ancestors(name, binder)) {
    if (outer.type === 'pair_pattern') path.unshift(field(outer, 'key')?.text ?? '');
    else if (outer.type === 'object_pattern') path.unshift(...(inner.type === 'pair_pattern' ? [] : [inner.text]));
    else if (/^(array_pattern|tuple_pattern|list_pattern|pattern_list|expression_list)$/.test(outer.type))
      path.unshift(outer.children.filter(({ type, endIndex }) => type === ',' && endIndex <= inner.startIndex).length);
    else if (outer.type !== 'reference_pattern') return undefined;
    inner = outer;
  }
  return path;
}

/** The value that a declaration gives a name. */
export function declaredValue({ name, binder }: Binding): Operand | undefined {
  if (LOOP.test(binder.type) || binder.type.includes('parameter')) return undefined;
  const value = field(binder, 'value') ?? field(binder, 'right');
  const position = binder
    .childrenForFieldName('name')
    .filter(({ isNamed }) => isNamed)
    .findIndex(({ id }) => id === name.id);
  const path = binder.type.endsWith('_spec') ? [position] : pathInPattern(name, binder);
  return value && path && pick([value], path);
}

export function onlyBinding(parsed: Parsed, name: string, place: Node): Binding | undefined {
  const [binding, another] = bindingsAt(parsed, name, place);
  return another ? undefined : binding;
}

/** The rows of a literal table, or of a variable that is only ever iterated. */
export function tableOf(parsed: Parsed, expression: Node): Table | undefined {
  const { type, text } = bare(expression);
  const binding = type === 'identifier' ? onlyBinding(parsed, text, expression) : undefined;
  const uses = binding ? occurrencesOf(parsed, text, binding.scope).filter(({ id }) => id !== binding.name.id) : [];
  const [node] = binding ? (declaredValue(binding) ?? []) : [expression];
  const rows = node && uses.every(feedsRows) && elementsOf([node]);
  if (!node || !rows) return undefined;
  // A Go map's rows are its values.
  const values = rows.map((row) => (row[0]?.type === 'keyed_element' ? parts(row[0]).slice(1) : row));
  return { node, rows: values, isShared: uses.length > 1 };
}

/** What a loop iterates. */
export function iteratedBy(loop: Node): Node | undefined {
  if (!LOOP.test(loop.type)) return undefined;
  const clause = parts(loop).find(({ type }) => type === 'range_clause') ?? loop;
  return field(clause, 'operator')?.text === 'in' ? undefined : (field(clause, 'right') ?? field(clause, 'value'));
}

export function loopColumn({ name, binder }: Binding): Column | undefined {
  const table = iteratedBy(binder);
  const path = pathInPattern(name, binder);
  if (!table || !path) return undefined;
  if (binder.type !== 'range_clause') return { table, path, isInNames: false };
  return path[0] === 1 ? { table, path: [], isInNames: false } : undefined;
}
