import { FUNCTIONS, STRINGS, ancestors, contains, enclosingFunction, field, find, parts } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { calleeOf, lastPart } from '../code/names.ts';
import { BINARIES, CALLS, argumentsOf, functionName, operatorOf, parametersOf, unwrap } from '../code/nodes.ts';
import { originsOf } from '../code/origins.ts';
import { WRAPPING } from './constants.ts';

const LOOKING_UP =
  /^(get\w*|has\w*|includes|[cC]ontains\w*|\w*[eE]quals?\w*|(to_?)?(lower|upper)_?(case)?|trim|strip|as_\w+|join|copied|cloned|unwrap\w*|put|insert|matches!)$/i;
const RESTATING =
  /^((to_?)?(lower|upper)_?(case)?|trim|strip|as_\w+|join|repr|dumps|Sprintf?|toString|format!?|sorted|len|length|size)$/i;
const FAILING = /err|exception|panic|unreachable|todo|unimplemented/i;
const LOOPS = [
  'for_statement',
  'for_in_statement',
  'enhanced_for_statement',
  'while_statement',
  'for_expression',
  'while_expression',
  'for_in_clause',
];

/** Whether an expression is a function's input itself, and no field of it or result computed from it. */
export function isInput(subject: Node, owner: Node | undefined, code: Code): boolean {
  const parameters = parametersOf(owner);
  const origins =
    unwrap(subject).type === 'identifier' && parameters.includes(unwrap(subject).text)
      ? [subject]
      : originsOf(subject, code);
  const isKept = (node: Node): boolean => {
    if (CALLS.includes(node.type))
      return [RESTATING, WRAPPING].some((kind) => kind.test(lastPart(calleeOf(node, code))));
    if (BINARIES.includes(node.type)) return find(node, STRINGS).length > 0;
    return field(node.parent, 'function')?.id === node.id || node.text.endsWith('.length');
  };
  return (
    origins.some((node) => find(node, 'identifier').some(({ text }) => parameters.includes(text))) &&
    origins.every(
      (node) =>
        !/^typeof\b/.test(node.text) &&
        find(node, [
          ...CALLS,
          ...BINARIES,
          'member_expression',
          'attribute',
          'selector_expression',
          'field_expression',
          'field_access',
        ]).every(isKept),
    )
  );
}

/** Whether a function works an answer out, as against looking one up or failing. */
export function computes(owner: Node | undefined, code: Code): boolean {
  return find(field(owner, 'body'), [...LOOPS, ...BINARIES, ...CALLS]).some((node) => {
    const isFailure = [node, ...ancestors(node, owner)].some(
      (up) => /^(throw|raise)_/.test(up.type) || (CALLS.includes(up.type) && FAILING.test(calleeOf(up, code))),
    );
    if (isFailure) return false;
    if (BINARIES.includes(node.type)) return /^([-+*/%<>^]+|[<>]=)$/.test(operatorOf(node));
    const name = CALLS.includes(node.type) ? lastPart(calleeOf(node, code)) : '';
    return !LOOKING_UP.test(name) && !WRAPPING.test(name);
  });
}

/** The function that a value is written in, or else the first one that uses it by name. */
export function userOf(value: Node, code: Code): Node | undefined {
  if (FUNCTIONS.includes(value.type)) return value;
  const owner = enclosingFunction(value);
  const name = owner
    ? undefined
    : [...code.bindings()].find(([, bound]) => bound.value && contains(bound.value, value))?.[0];
  return (
    owner ??
    (name ? code.all(FUNCTIONS).find((one) => find(one, 'identifier').some(({ text }) => text === name)) : undefined)
  );
}

/** The function of the same name in the base's version of a file, where there is exactly one. */
export function earlierVersion(owner: Node | undefined, old: Code | undefined): Node | undefined {
  const name = owner && functionName(owner);
  const namesakes = name && old ? old.functionsNamed(name) : [];
  return namesakes.length === 1 ? namesakes[0] : undefined;
}

export function isMethod(owner: Node): boolean {
  const isStatic = /\bstatic\b/.test(owner.text.split('(', 1)[0] ?? '');
  return (
    (owner.type.startsWith('method') && !isStatic) || /^\(&?(mut )?self\b/.test(field(owner, 'parameters')?.text ?? '')
  );
}

export function ignoresInput(owner: Node): boolean {
  const parameters = parametersOf(owner);
  const used = find(field(owner, 'body'), ['identifier', 'shorthand_property_identifier']);
  return parameters.length > 0 && !used.some(({ text }) => parameters.includes(text) || text === 'arguments');
}

/** Whether a function uses its whole input as the key into a table. */
export function looksUpInput(owner: Node, code: Code): boolean {
  return find(owner, [...CALLS, 'subscript', 'subscript_expression', 'index_expression']).some((node) => {
    const isCall = CALLS.includes(node.type);
    const key = isCall ? argumentsOf(node)[0] : parts(node)[1];
    return key && (!isCall || lastPart(calleeOf(node, code)).startsWith('get')) && isInput(key, owner, code);
  });
}
