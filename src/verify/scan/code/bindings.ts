import { importsIn } from '../../syntax/import-names.ts';
import { field, find, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import { firstField, unwrap } from './nodes.ts';

/** What a name stands for: `path` inside `value`, or inside the modules where there is no value. */
export interface Binding {
  readonly value?: Node;
  readonly path: readonly string[];
}

type Bound = readonly [name: string, Binding];

export function modulePath(specifier: string): string {
  return specifier.replace(/^node:/, '');
}

const IMPORTS = ['import_statement', 'import_from_statement', 'import_declaration', 'use_declaration'];
const DECLARATIONS = [
  'variable_declarator',
  'assignment',
  'short_var_declaration',
  'var_spec',
  'const_spec',
  'let_declaration',
  'const_item',
  'static_item',
];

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

function imported(statement: Node): Bound[] {
  return importsIn(statement).flatMap(({ module, name, local }): Bound[] => {
    const path = [...modulePath(module).split(/\.|::/), name].filter(Boolean);
    if (statement.type !== 'import_declaration' || name === '') return [[local, { path }]];
    // Java's classes go by their short names, so only a static import needs resolving.
    return /^import\s+static\b/.test(statement.text) ? [[local, { path: path.slice(-2) }]] : [];
  });
}

/** A file's imports and variables, whatever their scope. The first binding of a name counts. */
export function bindingsOf(root: Node): Map<string, Binding> {
  const bound = find(root, [...IMPORTS, ...DECLARATIONS]).flatMap((node) =>
    IMPORTS.includes(node.type) ? imported(node) : declared(node),
  );
  const bindings = new Map<string, Binding>();
  for (const [name, binding] of bound) if (!bindings.has(name)) bindings.set(name, binding);
  return bindings;
}
