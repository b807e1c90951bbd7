import { field, parts, receiverOf } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import type { Code } from '../code/code.ts';
import { calleeOf, lastPart } from '../code/names.ts';
import { BINARIES, CALLS, MAX_DEPTH, argumentsOf, operatorOf, unwrap } from '../code/nodes.ts';
import { LISTS, constantOf, type Atoms } from './constants.ts';

/** One way for a condition to hold: these expressions have these values. */
export interface Key {
  readonly atoms: Atoms;
  readonly subjects: readonly Node[];
}

const ANYTHING: readonly Key[] = [{ atoms: [], subjects: [] }];
const EQUALS = /^(\w*[eE]quals?(IgnoreCase|Fold)?|eq|is)$/;
const HAS = /^(includes|has|[cC]ontains)$/;
const MAX_KEYS = 256;

/** The inputs that a condition singles out. With `negated`, those that it excludes count too. */
export function keysOf(condition: Node | undefined, code: Code, negated = false, depth = 0): readonly Key[] {
  if (!condition || depth > MAX_DEPTH) return ANYTHING;
  const node = unwrap(condition);
  if (CALLS.includes(node.type)) return keysOfCall(node, code);
  if (!BINARIES.includes(node.type)) return ANYTHING;
  const [left, right] = parts(node);
  const operator = operatorOf(node);
  if (/^(\|\||or|&&|and)$/.test(operator)) {
    const [first, second] = [keysOf(left, code, negated, depth + 1), keysOf(right, code, negated, depth + 1)];
    if (/\|\||or/.test(operator) || first.length * second.length > MAX_KEYS || /!=/.test(right?.text ?? ''))
      return [...first, ...second];
    return first.flatMap((a) =>
      second.map((b) => ({ atoms: [...a.atoms, ...b.atoms], subjects: [...a.subjects, ...b.subjects] })),
    );
  }
  if (operator === 'in' || (negated && operator === 'not in')) return memberships(left, right, code);
  return /^(===?|is)$/.test(operator) || (negated && operator.startsWith('!='))
    ? equality(left, right, code)
    : ANYTHING;
}

function keysOfCall(call: Node, code: Code): readonly Key[] {
  const name = lastPart(calleeOf(call, code));
  const [first, ...rest] = argumentsOf(call);
  if (name === 'matches!' && first) return rest.flatMap((pattern) => equality(first, pattern, code));
  const whole = /^\/\^((?:[\w ,:-]|\\\W)+)\$\/\w*$/.exec(receiverOf(call)?.text ?? '')?.[1];
  if (name === 'test' && whole && first) return [{ atoms: [whole.replaceAll('\\', '')], subjects: [first] }];
  if (EQUALS.test(name)) return equality(first, rest[0] ?? receiverOf(call), code);
  if (!HAS.test(name)) return ANYTHING;
  return code.language === 'go' ? memberships(rest[0], first, code) : memberships(first, receiverOf(call), code);
}

function equality(left: Node | undefined, right: Node | undefined, code: Code): readonly Key[] {
  const [ofLeft, ofRight] = [constantOf(left, code), constantOf(right, code)];
  const [atoms, subject] = ofRight ? [ofRight, left] : [ofLeft, right];
  return atoms && subject && !(ofLeft && ofRight) ? [{ atoms, subjects: [subject] }] : ANYTHING;
}

function memberships(subject: Node | undefined, collection: Node | undefined, code: Code): readonly Key[] {
  if (!collection || !subject) return ANYTHING;
  let holder: Node | undefined = unwrap(collection);
  holder = code.bindings().get(holder.text)?.value ?? holder;
  const isCall = CALLS.includes(holder.type);
  if (!constantOf(holder, code)) return ANYTHING;
  let members = isCall ? argumentsOf(holder) : parts(field(holder, 'body') ?? holder);
  if (isCall && members.length === 1 && LISTS.includes(members[0]?.type ?? '')) members = parts(members[0]);
  const isList = isCall || LISTS.includes(holder.type) || holder.type === 'composite_literal';
  return isList ? members.flatMap((member) => equality(subject, member, code)) : ANYTHING;
}
