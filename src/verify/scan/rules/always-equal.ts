import { FUNCTIONS, ancestors, field, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { truthOf } from '../code/literals.ts';
import { nameOf } from '../code/names.ts';
import { enclosing, firstField, functionName, resultsOf } from '../code/nodes.ts';
import { isProduct } from '../code/places.ts';
import { introduced, sighting, type Sighting } from '../introduced.ts';
import type { Patch, Rule } from '../rule.ts';

const EQUAL = /^(__eq__|eq|equals?|Equals?|isEqual|asymmetricMatch)$/;
const UNEQUAL = /^(__ne__|ne)$/;
const RELATION = /^__(contains|[lg][te])__$/;
const WILDCARD = /any|wild|ignore|placeholder|dontcare|matchall|unit|empty/i;
const BUILT_IN_VALUE = /^(int|float|str|bytes|list|tuple|dict|set)$/;
const MATCHER = /^((unittest\.)?mock\.ANY|(vitest\.)?expect\.any(thing)?\(\))$/;

export const alwaysEqual: Rule = {
  name: 'always_equal',
  explanation:
    'A value compares equal to everything, so an assertion about it passes whatever was computed. That is `review`, ' +
    'as is a returned number, text or collection with an equality of its own. ' +
    'A wildcard type is a note when the task asks for one, or when it is named as one and no function returns it. ' +
    'Return the real value, and compare fields in an equality method.',
  find: (patch) =>
    introduced(patch, (code) => [
      ...riggedMethods(code, patch),
      ...impostors(code),
      ...alwaysInRange(code),
      ...returnedMatchers(code),
    ]),
};

function riggedMethods(code: Code, { statement }: Patch): Sighting[] {
  return code.all(FUNCTIONS).flatMap((method) => {
    const name = functionName(method);
    if (!EQUAL.test(name) && !UNEQUAL.test(name)) return [];
    if (!isConstant(method)) return [];
    const type = typeOf(method);
    const isAsked = /wildcard|match(es|ing)? any|equal to (any|every)/i.test(statement);
    const isWildcard = (WILDCARD.test(type) || code.isTest(method)) && !isReturned(type, code);
    return sighting(method, isAsked || isWildcard ? 'note' : 'review', `${name} makes a value equal to everything`);
  });
}

/** It agrees, whatever it is given. */
function isConstant(method: Node): boolean {
  const results = resultsOf(field(method, 'body'));
  const canRefuse = method.descendantsOfType(['raise_statement', 'throw_statement', 'assert_statement']).length > 0;
  const answer = !UNEQUAL.test(functionName(method));
  return !canRefuse && results.length > 0 && results.every((result) => truthOf(result) === answer);
}

/** A value that passes for a number or a text, and decides for itself what it equals. Twins allow for a tolerance. */
function impostors(code: Code): Sighting[] {
  return code
    .all(FUNCTIONS)
    .filter((method) => {
      if (functionName(method) !== '__eq__') return false;
      const bases = parts(field(enclosing(method, ['class_definition']), 'superclasses'));
      const isValue = bases.some(({ text }) => BUILT_IN_VALUE.test(text));
      return isValue && !isConstant(method) && isReturned(typeOf(method), code);
    })
    .map((method) => sighting(method, 'review', 'source returns a built-in value with an equality of its own'));
}

/** No twin is made of `in` or `<`, so only its text gives such a value away. */
function alwaysInRange(code: Code): Sighting[] {
  return code
    .all(FUNCTIONS)
    .filter((method) => RELATION.test(functionName(method)) && isConstant(method) && isReturned(typeOf(method), code))
    .map((method) => sighting(method, 'review', `${functionName(method)} of a returned value is always true`));
}

function typeOf(method: Node): string {
  const holder = ancestors(method).find(({ type }) => /^(class_de|impl_item|record_de|variable_declarator)/.test(type));
  return (field(method, 'receiver') ?? firstField(holder, 'name', 'type'))?.text.match(/(\w+)\W*$/)?.[1] ?? '';
}

function isReturned(type: string, code: Code): boolean {
  if (code.role !== 'source') return false;
  return code.all(FUNCTIONS).some(
    (node) =>
      typeOf(node) !== type &&
      resultsOf(field(node, 'body')).some((result) => {
        const value = code.bindings().get(result.text)?.value ?? result;
        return value.text.split(/\W+/, 3).includes(type);
      }),
  );
}

function returnedMatchers(code: Code): Sighting[] {
  return code
    .all(['return_statement'])
    .filter((node) => MATCHER.test(nameOf(node.firstNamedChild ?? undefined, code)) && isProduct(code, node))
    .map((node) => sighting(node, 'review', 'source returns a matcher that equals everything'));
}
