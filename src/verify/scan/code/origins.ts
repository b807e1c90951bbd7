import { FUNCTIONS, STRINGS } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from './code.ts';
import { contentOf, stringOf } from './literals.ts';
import { calleeOf, nameOf } from './names.ts';
import { BINARIES, CALLS, MEMBERS, enclosing, firstField } from './nodes.ts';

const MAX_ORIGINS = 16;
const MAX_ORIGIN_LENGTH = 2000;

/** An expression, and the expressions that its variables were given. */
export function originsOf(expression: Node, code: Code): Node[] {
  const origins = new Map([[expression.id, expression]]);
  for (const node of origins.values()) {
    if (node.endIndex - node.startIndex > MAX_ORIGIN_LENGTH) continue;
    for (const name of node.descendantsOfType('identifier')) {
      const value = code.bindings().get(name.text)?.value ?? loopedOver(name);
      if (value && !FUNCTIONS.includes(value.type) && origins.size < MAX_ORIGINS) origins.set(value.id, value);
    }
  }
  return [...origins.values()].filter((node) => node.endIndex - node.startIndex <= MAX_ORIGIN_LENGTH);
}

function loopedOver(name: Node): Node | undefined {
  const loop = enclosing(name, ['for_statement', 'for_in_statement', 'for_expression', 'enhanced_for_statement']);
  const header = loop?.firstNamedChild?.type === 'range_clause' ? loop.firstNamedChild : loop;
  const variables = firstField(header, 'left', 'pattern', 'name')?.text.split(/\W+/);
  return variables?.includes(name.text) ? firstField(header, 'right', 'value') : undefined;
}

/** The strings that go into an expression. */
export function stringsIn(expression: Node, code: Code): string[] {
  return originsOf(expression, code)
    .flatMap((node) => node.descendantsOfType([...STRINGS, ...BINARIES, 'regex_pattern']))
    .flatMap((node) => (BINARIES.includes(node.type) ? (stringOf(node) ?? []) : contentOf(node)));
}

/** The dotted names that go into an expression. */
export function namesIn(expression: Node, code: Code): string[] {
  return originsOf(expression, code)
    .flatMap((node) => node.descendantsOfType([...MEMBERS, ...CALLS, 'identifier', 'meta_property']))
    .map((node) => (CALLS.includes(node.type) ? calleeOf(node, code) : nameOf(node, code)));
}
