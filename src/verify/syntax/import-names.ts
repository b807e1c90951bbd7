import { callOf, field, find, parts, splitString } from './nodes.ts';
import type { Node } from './parse.ts';

/** One name that a statement imports. */
export interface Imported {
  readonly module: string;
  /** Empty for the module itself, `*` for all that it holds. */
  readonly name: string;
  /** Empty where it binds no single name. */
  readonly local: string;
}

export const IMPORT_STATEMENTS: readonly string[] = [
  'import_declaration',
  'import_from_statement',
  'import_statement',
  'lexical_declaration',
  'use_declaration',
  'variable_declaration',
];

export const stringValue = (node: Node | undefined): string | undefined => node && splitString(node)?.[1];

/** What a statement imports. Empty unless importing is all that it does. */
export function importsIn(statement: Node): Imported[] {
  if (!IMPORT_STATEMENTS.includes(statement.type)) return [];
  if (statement.type === 'use_declaration') return rustUses(field(statement, 'argument'), []);
  if (statement.type === 'import_declaration') return [...goImports(statement), ...javaImports(statement)];
  if (statement.type.startsWith('import')) {
    const source = stringValue(field(statement, 'source'));
    return source === undefined ? pythonImports(statement) : moduleImports(statement, source);
  }
  const required = parts(statement).map(requires);
  return required.every((names) => names.length > 0) ? required.flat() : [];
}

function moduleImports(statement: Node, module: string): Imported[] {
  const clause = parts(statement).find(({ type }) => type === 'import_clause');
  if (!clause) return [{ module, name: '', local: '' }];
  return parts(clause).flatMap((part) =>
    part.type === 'named_imports'
      ? parts(part).map((specifier) => renamed(module, field(specifier, 'name'), field(specifier, 'alias')))
      : [{ module, name: '', local: (parts(part)[0] ?? part).text }],
  );
}

function renamed(module: string, name: Node | undefined, alias: Node | undefined): Imported {
  return { module, name: name?.text ?? '', local: (alias ?? name)?.text ?? '' };
}

function requires(declarator: Node): Imported[] {
  const [target, value] = [field(declarator, 'name'), field(declarator, 'value')];
  const call = callOf(field(value, 'object') ?? value);
  const module = call?.path.join('.') === 'require' ? stringValue(call.args[0]) : undefined;
  if (!target || module === undefined) return [];
  if (target.type !== 'object_pattern')
    return [{ module, name: field(value, 'property')?.text ?? '', local: target.text }];
  return parts(target).map((part) => renamed(module, field(part, 'key') ?? part, field(part, 'value')));
}

function pythonImports(statement: Node): Imported[] {
  const from = field(statement, 'module_name')?.text;
  if (from && find(statement, 'wildcard_import').length > 0) return [{ module: from, name: '*', local: '' }];
  return statement.childrenForFieldName('name').map((part) => {
    const { name, local } = renamed('', field(part, 'name') ?? part, field(part, 'alias'));
    return from ? { module: from, name, local } : { module: name, name: '', local };
  });
}

function goImports(statement: Node): Imported[] {
  return find(statement, 'import_spec').map((spec) => {
    const module = stringValue(field(spec, 'path')) ?? '';
    const local = field(spec, 'name')?.text ?? /([^/]*?)([./]v\d+)?$/.exec(module)?.[1] ?? '';
    return { module, name: local === '.' ? '*' : '', local: /^[._]$/.test(local) ? '' : local };
  });
}

function javaImports(statement: Node): Imported[] {
  const [, module, name] = /^import\s+(?:static\s+)?([\w.$]+)\.([\w$]+|\*)\s*;/.exec(statement.text) ?? [];
  return module && name ? [{ module, name, local: name === '*' ? '' : name }] : [];
}

function rustUses(node: Node | undefined, prefix: readonly string[]): Imported[] {
  if (!node) return [];
  if (node.type === 'use_list') return parts(node).flatMap((part) => rustUses(part, prefix));
  if (node.type === 'scoped_use_list')
    return rustUses(field(node, 'list'), [...prefix, ...(field(node, 'path')?.text.split('::') ?? [])]);
  const alias = field(node, 'alias')?.text;
  const path = [...prefix, ...((alias ? field(node, 'path') : node)?.text.split('::') ?? [])];
  if (path.at(-1) === 'self') path.pop();
  const name = path.pop() ?? '';
  return [{ module: path.join('::'), name, local: alias ?? (name === '*' ? '' : name) }];
}
