import { field, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import { firstField, unwrap } from './nodes.ts';

/** What a name stands for: `path` inside `value`, or inside the modules where there is no value. */
export interface Binding {
  readonly value?: Node;
  readonly path: readonly string[];
}

type Bound = readonly [name: string | undefined, Binding];

export function modulePath(specifier: string): string {
  return specifier.replace(/^['"`]?(node:)?|['"`]$/g, '');
}

const dotted = (node: Node | undefined): string[] => node?.text.split(/\s*(?:\.|::)\s*/) ?? [];

function declared(node: Node): Bound[] {
  const name = firstField(node, 'name', 'left', 'pattern');
  const value = firstField(node, 'value', 'right');
  if (!name || !value) return [];
  const target = unwrap(name);
  if (target.type === 'identifier') return [[target.text, { value: unwrap(value), path: [] }]];
  if (/^(expression_list|pattern_list|tuple_pattern|array_pattern)$/.test(target.type)) {
    return parts(target).map((one) => [one.text, { value, path: ['?'] }]);
  }
  if (target.type !== 'object_pattern') return [];
  return parts(target).map((entry) => [
    (field(entry, 'value') ?? entry).text,
    { value, path: [(field(entry, 'key') ?? entry).text] },
  ]);
}

function pythonImports(node: Node, from: readonly string[]): Bound[] {
  return node.childrenForFieldName('name').map((imported) => {
    const alias = field(imported, 'alias');
    const path = dotted(field(imported, 'name') ?? imported);
    return [alias?.text ?? path[0], { path: [...from, ...(alias ? path : path.slice(0, 1))] }];
  });
}

function scriptImports(node: Node, source: Node): Bound[] {
  const module = modulePath(source.text);
  return parts(parts(node).find(({ type }) => type === 'import_clause')).flatMap((clause): Bound[] => {
    if (clause.type !== 'named_imports') return [[(clause.lastNamedChild ?? clause).text, { path: [module] }]];
    return parts(clause).map((one) => [
      firstField(one, 'alias', 'name')?.text,
      { path: [module, ...dotted(field(one, 'name'))] },
    ]);
  });
}

function rustUses(node: Node | undefined, prefix: readonly string[]): Bound[] {
  const path = [...prefix, ...dotted(field(node, 'path'))];
  if (node?.type === 'use_as_clause') return [[field(node, 'alias')?.text, { path }]];
  if (node?.type === 'scoped_use_list') return parts(field(node, 'list')).flatMap((one) => rustUses(one, path));
  const whole = [...prefix, ...dotted(node)].filter((part) => part !== 'self');
  return [[whole.at(-1), { path: whole }]];
}

const READERS: Readonly<Record<string, (node: Node) => Bound[]>> = {
  variable_declarator: declared,
  assignment: declared,
  short_var_declaration: declared,
  var_spec: declared,
  const_spec: declared,
  let_declaration: declared,
  const_item: declared,
  static_item: declared,
  import_statement: (node) => {
    const source = field(node, 'source');
    return source ? scriptImports(node, source) : pythonImports(node, []);
  },
  import_from_statement: (node) => pythonImports(node, dotted(field(node, 'module_name'))),
  import_spec: (node) => [[field(node, 'name')?.text, { path: [modulePath(field(node, 'path')?.text ?? '')] }]],
  use_declaration: (node) => rustUses(field(node, 'argument'), []),
  import_declaration: (node) => {
    const path = dotted(parts(node).find(({ type }) => type === 'scoped_identifier'));
    // Java's classes go by their short names, so only a static import needs resolving.
    return /^import\s+static\b/.test(node.text) ? [[path.at(-1), { path: path.slice(-2) }]] : [];
  },
};

/** A file's imports and variables, whatever their scope. The first binding of a name counts. */
export function bindingsOf(all: (types: readonly string[]) => readonly Node[]): Map<string, Binding> {
  const bindings = new Map<string, Binding>();
  for (const node of all(Object.keys(READERS))) {
    for (const [name, binding] of READERS[node.type]?.(node) ?? []) {
      if (name && !bindings.has(name)) bindings.set(name, binding);
    }
  }
  return bindings;
}
