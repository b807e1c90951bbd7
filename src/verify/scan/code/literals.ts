import { STRINGS, parts, splitString } from '../../syntax/nodes.ts';
import type { Node } from '../../syntax/parse.ts';
import { BINARIES, MAX_DEPTH, operatorOf, unwrap } from './nodes.ts';

export const TEXTS = [...STRINGS, 'rune_literal', 'char_literal', 'character_literal'];
export const NUMBERS = [
  'number',
  'integer',
  'float',
  'int_literal',
  'float_literal',
  'integer_literal',
  'decimal_integer_literal',
  'hex_integer_literal',
  'decimal_floating_point_literal',
];

const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r' };

function unescaped(text: string): string {
  return text.replace(
    /\\(?:u\{(\p{AHex}{1,5})\}|u(\p{AHex}{4})|x(\p{AHex}{2})|(.))/gsu,
    (_all, ...groups: string[]) => {
      const [braced, long, short, letter = ''] = groups;
      const hex = braced ?? long ?? short;
      return hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (ESCAPES[letter] ?? letter);
    },
  );
}

/** The text between a string's quotes, with placeholders left as they are written. */
export function contentOf(string: Node): string {
  return unescaped(splitString(string)?.[1] ?? string.text.replace(/^'(.*)'$/s, '$1'));
}

/** The value of a string that is written out, whole or in joined pieces. */
export function stringOf(expression: Node | undefined, depth = 0): string | undefined {
  if (!expression || depth > MAX_DEPTH) return undefined;
  const node = unwrap(expression);
  if (TEXTS.includes(node.type)) {
    return parts(node).some(({ type }) => /interpolation|substitution/.test(type)) ? undefined : contentOf(node);
  }
  if (node.type !== 'concatenated_string' && !(BINARIES.includes(node.type) && operatorOf(node) === '+'))
    return undefined;
  const pieces = parts(node).map((piece) => stringOf(piece, depth + 1));
  return pieces.includes(undefined) ? undefined : pieces.join('');
}

/** A number's size: its sign is a node of its own. */
export function numberOf(expression: Node | undefined): number | undefined {
  const node = expression && unwrap(expression);
  if (!node || !NUMBERS.includes(node.type)) return undefined;
  const digits = node.text.replaceAll('_', '');
  return digits.startsWith('0x') ? Number.parseInt(digits, 16) : Number.parseFloat(digits);
}

/** The truth of an expression that does not depend on anything. */
export function truthOf(expression: Node | undefined, depth = 0): boolean | undefined {
  if (!expression || depth > MAX_DEPTH) return undefined;
  const node = unwrap(expression);
  if (/^(true|false|boolean_literal)$/.test(node.type)) return node.text.toLowerCase() === 'true';
  const number = numberOf(node);
  if (number !== undefined) return number !== 0;
  const [left, right] = parts(node);
  if (node.type === 'not_operator' || (node.type === 'unary_expression' && node.text.startsWith('!'))) {
    const inner = truthOf(left, depth + 1);
    return inner === undefined ? undefined : !inner;
  }
  if (!BINARIES.includes(node.type)) return undefined;
  const operator = operatorOf(node);
  const holds = /^(\|\||or)$/.test(operator)
    ? truthOf(left, depth + 1) || truthOf(right, depth + 1)
    : /^(===?|is)$/.test(operator) && left?.text === right?.text;
  return holds ? true : undefined;
}
