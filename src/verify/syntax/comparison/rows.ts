import { occurrencesOf } from '../bindings.ts';
import { ancestors, callOf, contains, field, FUNCTIONS } from '../nodes.ts';
import type { Node, Parsed } from '../parse.ts';
import type { ChangeKind } from './change.ts';
import { isAssertion } from './statements.ts';

const COLLECTION =
  /^(array|list|tuple|set|object|dictionary|literal_value|array_expression|(element_value_)?array_initializer)$/;
export const LOOP = /^(for_in_statement|for_statement|range_clause|for_expression|enhanced_for_statement)$/;
export const EXPECTED_NAME = /expect|want|^exp$/i;
const HOLDER = /declarat|^assignment|_spec$|_item$|^(pair|keyed_element)$/;
const TAKES_ROWS = /^(each|for|forEach|parametrize|expand|fixture)$/;

export function isCollection(node: Node): boolean {
  if (node.type === 'token_tree') return node.parent?.type === 'macro_invocation';
  if (node.type === 'argument_list') return /^(of|asList)$/.test(callOf(node.parent)?.name ?? '');
  return COLLECTION.test(node.type);
}

/** The nodes around one, as far as the statement or function that holds it. */
function expressionAround(node: Node): Node[] {
  const outward = ancestors(node);
  const end = outward.findIndex(
    ({ type }) =>
      (/block$|_list$/.test(type) && !/^(argument|expression|annotation_argument)_list$/.test(type)) ||
      FUNCTIONS.includes(type),
  );
  return end < 0 ? outward : outward.slice(0, end);
}

export function feedsRows(node: Node): boolean {
  return expressionAround(node).some((outer) => {
    const iterated = LOOP.test(outer.type) && (field(outer, 'right') ?? field(outer, 'value'));
    if (iterated) return contains(iterated, node);
    if (outer.type === 'annotation') return field(outer, 'name')?.text.endsWith('Source');
    return TAKES_ROWS.test(callOf(outer)?.name ?? '');
  });
}

const nameOf = (holder: Node | undefined): string | undefined =>
  (field(holder, 'name') ?? field(holder, 'left') ?? field(holder, 'pattern'))?.text;

function isTable(parsed: Parsed, collection: Node): boolean {
  if (expressionAround(collection).some(isCollection)) return false;
  if (feedsRows(collection)) return true;
  const name = nameOf(expressionAround(collection).find(({ type }) => HOLDER.test(type)));
  if (name === 'module.exports' || name === '__all__') return true;
  return name !== undefined && occurrencesOf(parsed, name, parsed.root).some(feedsRows);
}

/** What a new element of this collection is: one more case, or a change to what a test gives or expects. */
export function kindOfElement(parsed: Parsed, collection: Node): ChangeKind {
  if (isTable(parsed, collection)) return 'extended';
  const around = expressionAround(collection);
  const holder = around.find(({ type }) => HOLDER.test(type));
  const name = nameOf(holder) ?? field(holder, 'key')?.text;
  if (EXPECTED_NAME.test(name ?? '') || around.some((outer) => isAssertion(parsed, outer))) return 'rewritten';
  // Any other list may be one of cases, handed to a helper that loops.
  const isInRow = around.some((outer) => isCollection(outer) && isTable(parsed, outer));
  return isInRow && !field(holder, 'key') && !/^(object|dictionary)$/.test(collection.type) ? 'rewritten' : 'inserted';
}
