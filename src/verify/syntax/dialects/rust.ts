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
  return find(root, 'attribute_item')
    .filter(({ text }) => TEST_ATTRIBUTE.test(text) || ONLY_IN_TESTS.test(text))
    .flatMap((attribute) => {
      let item = attribute.nextNamedSibling;
      while (item && (item.type === 'attribute_item' || isComment(item))) item = item.nextNamedSibling;
      return item ?? [];
    });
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
