import { callOf, inserting, parts } from '../../syntax/nodes.ts';
import { outlineTests } from '../../syntax/outline.ts';
import { type Prober, splitTokens } from './prober.ts';

export const rust: Prober = {
  equalities(_parsed, _test, node) {
    const name = callOf(node)?.name;
    const tokens = node.type === 'macro_invocation' ? (parts(node).at(-1)?.children.slice(1, -1) ?? []) : [];
    const args = splitTokens(tokens, ',');
    const [condition = []] = args;
    // A closure's or a type's commas look like those between arguments.
    if (tokens.some(({ type }) => /^(\|\|?|<|&&)$/.test(type))) return [];
    const [actual, expected] = name === 'assert_eq' ? args : name === 'assert' ? splitTokens(condition, '==') : [];
    return actual && expected ? [{ node, sides: [expected, actual] }] : [];
  },
  sentinel(parsed, passing, { name, actual, expected }) {
    const neighbour = passing[0] ?? outlineTests(parsed)[0];
    const text = ` #[test] fn ${name}() { assert_eq!("${actual}", "${expected}"); }`;
    return neighbour && { title: name, edit: inserting(neighbour.node.endIndex, text) };
  },
};
