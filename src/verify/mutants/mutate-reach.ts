import { remember } from '../../base/memo.ts';
import { enclosingFunction, field, find, FUNCTIONS } from '../syntax/nodes.ts';
import type { Node, Parsed } from '../syntax/parse.ts';

const CONSTANTS = ['variable_declarator', 'assignment', 'const_spec', 'var_spec', 'const_item', 'static_item'];
const NAMES = [
  'identifier',
  'property_identifier',
  'field_identifier',
  'type_identifier',
  'shorthand_property_identifier',
];
/** Called without being named, by whoever uses their class. */
const IMPLICIT = /^(constructor|__\w+__)$/;

/** A function's own name, or the one that it is assigned to. */
export function functionName(node: Node): string | undefined {
  if (!FUNCTIONS.includes(node.type)) return undefined;
  const { parent } = node;
  const holder = /declarator|assignment|pair|field_definition/.test(parent?.type ?? '') ? parent : undefined;
  const name = field(node, 'name') ?? field(holder, 'name') ?? field(holder, 'left') ?? field(holder, 'key');
  return name?.text.split('.').at(-1);
}

/** The name by which other code reaches a function, or a constant outside any function. */
export function definedName(node: Node): string | undefined {
  if (CONSTANTS.includes(node.type) && !enclosingFunction(node))
    return (field(node, 'name') ?? field(node, 'left'))?.text;
  const name = functionName(node);
  return IMPLICIT.test(name ?? '') ? (field(node.parent?.parent, 'name')?.text ?? name) : name;
}

/** For each name, how many uses lie between it and the nearest of `names`. */
export function distancesFrom(sources: readonly Parsed[], names: ReadonlySet<string>): Map<string, number> {
  const definitions = new Map<string, Node[]>();
  for (const node of sources.flatMap(({ root }) => find(root, [...FUNCTIONS, ...CONSTANTS]))) {
    const name = definedName(node);
    if (name) remember(definitions, name, () => []).push(node);
  }
  const distances = new Map([...names].map((name) => [name, 0]));
  // A map's iterator also visits what is added on the way, which makes this a breadth-first search.
  for (const [name, distance] of distances) {
    const used = (definitions.get(name) ?? []).flatMap((node) => find(node, NAMES));
    for (const { text } of used) if (!distances.has(text)) distances.set(text, distance + 1);
  }
  return distances;
}
