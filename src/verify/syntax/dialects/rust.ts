import { posix } from 'node:path';
import { callOf, field, find, isComment } from '../nodes.ts';
import type { Node } from '../parse.ts';
import { type Declared, type Dialect, literally, marksAmong, titleByName } from './dialect.ts';

export const TEST_ATTRIBUTE = /#\[\s*(\w+::)*(test|rstest|test_case|quickcheck)\b/;
const ONLY_IN_TESTS = /^#\[\s*cfg\(\s*(all\((.*,)?\s*)?test\b/s;
const MARKS = {
  skip: /^#\[\s*(ignore\b|cfg_attr\(.*\bignore\b|cfg\((?!\s*test\s*\)))/s,
  'expected-failure': /^#\[\s*should_panic\b/,
};

/** The grammar makes attributes the siblings of their item. */
export function attributesOf(item: Node): Node[] {
  const found: Node[] = [];
  for (let at = item.previousNamedSibling; at; at = at.previousNamedSibling) {
    if (at.type === 'attribute_item') found.unshift(at);
    else if (!isComment(at)) break;
  }
  return found;
}

/** The items that only a test build holds, nested ones included. */
export function testItems(root: Node): Node[] {
  return [...markedItems(root), ...testMacros(root)].toSorted((a, b) => a.startIndex - b.startIndex);
}

function markedItems(root: Node): Node[] {
  return find(root, 'attribute_item')
    .filter(({ text }) => TEST_ATTRIBUTE.test(text) || ONLY_IN_TESTS.test(text))
    .flatMap((attribute) => {
      let item = attribute.nextNamedSibling;
      while (item && (item.type === 'attribute_item' || isComment(item))) item = item.nextNamedSibling;
      return item ?? [];
    });
}

/** The file's own macros that make nothing but tests, and each use of a macro that makes nothing else. */
function testMacros(root: Node): Node[] {
  const definitions = find(root, 'macro_definition').filter(
    (macro) =>
      !attributesOf(macro).some(({ text }) => text.includes('macro_export')) &&
      find(macro, 'macro_rule').every((rule) => holdsOnlyTests(field(rule, 'right'))),
  );
  const names = new Set(definitions.map((macro) => field(macro, 'name')?.text));
  const uses = find(root, 'macro_invocation').filter(
    (use) => names.has(field(use, 'macro')?.text) || holdsOnlyTests(use.lastChild ?? undefined),
  );
  return [...definitions, ...uses.map((use) => (use.parent?.type === 'expression_statement' ? use.parent : use))];
}

function holdsOnlyTests(tree: Node | undefined): boolean {
  if (!tree || !TEST_ATTRIBUTE.test(tree.text)) return false;
  return entriesOf(tree).every((entry) => {
    const repeated = entry.length === 1 && entry[0]?.type === 'token_repetition' ? entry[0] : undefined;
    const head = entry.flatMap(({ text }) => (text.startsWith('{') ? [] : text)).join('');
    return repeated ? holdsOnlyTests(repeated) : TEST_ATTRIBUTE.test(head) || ONLY_IN_TESTS.test(head);
  });
}

/** The entries among a macro's tokens. One ends at a comma or semicolon, or with its body. */
export function entriesOf({ children }: Node): Node[][] {
  const start = children.findIndex(({ type }) => /^[([{]$/.test(type));
  const end = children.findLastIndex(({ type }) => /^[)\]}]$/.test(type));
  const entries: Node[][] = [[]];
  for (const token of children.slice(start + 1, end).filter((child) => !isComment(child))) {
    const isSeparator = token.type === ',' || token.type === ';';
    if (!isSeparator) entries.at(-1)?.push(token);
    if (isSeparator || token.text.startsWith('{')) entries.push([]);
  }
  return entries.filter((entry) => entry.length > 0);
}

function declared(node: Node): Declared | undefined {
  const attributes = attributesOf(node);
  const isSuite = node.type === 'mod_item';
  if (!isSuite && !attributes.some(({ text }) => TEST_ATTRIBUTE.test(text))) return undefined;
  const { name, pattern } = titleByName(node);
  const hasCases = attributes.some(({ text }) => /^#\[\s*(rstest|test_case)\b/.test(text));
  return {
    kind: isSuite ? 'suite' : 'test',
    name,
    pattern: hasCases ? `${pattern}(::.+)?` : pattern,
    node,
    body: field(node, 'body'),
    marks: marksAmong(attributes, MARKS),
  };
}

/** The module that a file is, as the start of a reported name. A crate's root has none. */
function modulePattern(path: string): string {
  const stem = posix.basename(path.replace(/\/mod\.rs$/, ''), '.rs');
  if (stem === 'lib' || stem === 'main') return '';
  const mayBeRoot = !/(^|\/)src\/(?!bin\/)/.test(path);
  return `((.+::)?${literally(stem)}::)${mayBeRoot ? '?' : ''}`;
}

export const rust: Dialect = {
  declarations: ['function_item', 'mod_item'],
  declared,
  markOfCall: () => undefined,
  isAssertion: (node) => /^((debug_|prop_)?assert|panic$)/.test(callOf(node)?.name ?? ''),
  reported: (patterns, path) => modulePattern(path) + patterns.join('::'),
};
