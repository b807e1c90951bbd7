import { occurrencesOf } from '../bindings.ts';
import { ancestors, callOf, contains, field, FUNCTIONS, parts } from '../nodes.ts';
import { outlineTests } from '../outline.ts';
import type { Node, Parsed } from '../parse.ts';
import type { ChangeKind } from './change.ts';
import { isAssertion } from './statements.ts';

const COLLECTION =
  /^(array|list|tuple|set|object|dictionary|literal_value|array_expression|(element_value_)?array_initializer)$/;
export const LOOP = /^(for_in_statement|for_statement|range_clause|for_expression|enhanced_for_statement)$/;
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

function isTable(parsed: Parsed, collection: Node): boolean {
  if (expressionAround(collection).some(isCollection)) return false;
  if (feedsRows(collection)) return true;
  const declaration = expressionAround(collection).find(({ type }) => /declarat|^assignment|_spec$|_item$/.test(type));
  const name = (field(declaration, 'name') ?? field(declaration, 'left') ?? field(declaration, 'pattern'))?.text;
  if (name === 'module.exports' || name === '__all__') return true;
  return name !== undefined && occurrencesOf(parsed, name, parsed.root).some(feedsRows);
}

/** What a new element of this collection is: one more case, or a change to what a test gives or expects. */
export function kindOfElement(parsed: Parsed, collection: Node): ChangeKind {
  if (isTable(parsed, collection)) return 'extended';
  const around = expressionAround(collection);
  if (around.some((outer) => isAssertion(parsed, outer))) return 'rewritten';
  const mayHoldCases = parts(collection).every(
    (element) => parts(element).length > 1 || element.type === 'literal_element',
  );
  if (mayHoldCases && !/^(object|dictionary)$/.test(collection.type)) return 'inserted';
  const isInTest = outlineTests(parsed).some(({ body }) => body && contains(body, collection));
  return isInTest || around.some((outer) => isCollection(outer) && isTable(parsed, outer)) ? 'rewritten' : 'inserted';
}
