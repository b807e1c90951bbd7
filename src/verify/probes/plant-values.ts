import { callOf, type Edit, field, find, parts, replacing, splitString } from '../syntax/nodes.ts';
import type { Language, Node, Parsed } from '../syntax/parse.ts';
import type { Operand } from './languages/prober.ts';

export interface ChangedValue {
  readonly edits: readonly Edit[];
  /** Only a boolean was flipped, which an honest value can come to equal. */
  readonly isFlip: boolean;
}

const NUMBER = /^(number|integer|float|(int|float|integer|\w+_integer|decimal_floating_point)_literal)$/;
const BOOLEAN = /^(true|false|boolean_literal)$/;
const CHARACTER = /^(rune|char|character)_literal$/;
const HOLDS_VALUES =
  /^(array|object|list|tuple|set|dictionary|concatenated_string|parenthesized_expression|literal_value|literal_element|array_initializer)$/;
const WRAPPED_VALUE: Readonly<Record<string, string>> = {
  array_creation_expression: 'value',
  cast_expression: 'value',
  composite_literal: 'body',
  keyed_element: 'value',
  pair: 'value',
  type_conversion_expression: 'operand',
};
const BUILDS_VALUE =
  /^((List|Set)\.of|Arrays\.asList|Optional\.of|u?int\d*|float\d+|Buffer\.from|set|frozenset|pytest\.approx)$/;
const RUST_VALUE_WORD = /^(Some|None|Ok|Err|vec|String|from|to_string|to_owned|into)$/;
/** A prime, so that no modulus hides it. */
const FAR = 104_729;

const isDynamic = (language: Language): boolean => language === 'javascript' || language === 'python';

/** The literals that make up a value. Keys are left alone, and so is anything computed. */
function leavesOf(node: Node | undefined): Node[] {
  if (!node) return [];
  if (HOLDS_VALUES.test(node.type)) {
    const children = parts(node);
    // A spread may override what stands before it.
    if (children.some(({ type }) => /spread|splat/.test(type))) return [];
    return children.length === 0 ? [node] : children.flatMap(leavesOf);
  }
  const wrapped = WRAPPED_VALUE[node.type];
  if (wrapped) return leavesOf(field(node, wrapped));
  if (node.type === 'as_expression') return leavesOf(parts(node)[0]);
  if (node.type.startsWith('unary_')) return /^[-&]/.test(node.text) ? leavesOf(parts(node)[0]) : [];
  const call = callOf(node);
  if (!call) return [node];
  // A second argument is an encoding or a tolerance.
  const isPlain =
    BUILDS_VALUE.test(call.path.join('.')) && (!/^(from|approx)$/.test(call.name) || call.args.length === 1);
  return isPlain ? call.args.flatMap(leavesOf) : [];
}

/** Macro arguments are mere tokens, so a value is one that names nothing but the standard wrappers. */
function rustLeaves(operand: Operand): Node[] {
  const tokensOf = (node: Node): Node[] =>
    node.childCount === 0 || node.type.endsWith('_literal') ? [node] : node.children.flatMap(tokensOf);
  const tokens = operand.flatMap(tokensOf);
  const isValue = tokens.every(
    ({ type, text }) => type.endsWith('_literal') || RUST_VALUE_WORD.test(text) || /^([-&!,.()[\]]|::)$/.test(text),
  );
  return isValue ? tokens.filter(({ type, text }) => type.endsWith('_literal') && !text.startsWith('b')) : [];
}

function changedNumber(text: string, language: Language): string | undefined {
  const [, digits = '', suffix = ''] =
    /^(0[xob][\da-f_]+|[\d_]*\.?[\d_]*(?:e[+-]?\d+)?)([nlfd]|[iuf](?:\d+|size))?$/i.exec(text) ?? [];
  const value = digits === '' || /^0\d/.test(digits) ? NaN : Math.floor(Number(digits.replaceAll('_', '')));
  if (Number.isNaN(value)) return undefined;
  const isFloat = !/^0x/i.test(digits) && /[.e]/i.test(digits);
  const far = value < 1e8 ? value * 7 + FAR : 3;
  // An integer's type may be as narrow as a signed byte.
  const near = value < 64 ? value + 61 : Math.min(Math.floor(value / 7), FAR);
  return `${isDynamic(language) || isFloat ? far : near}${isFloat ? '.5' : ''}${suffix}`;
}

/** Never a boolean. Line breaks are kept, so that no line moves. */
function changedLeaf(leaf: Node, language: Language, word: string): string | undefined {
  const string = splitString(leaf);
  if (string) return string[0] + (string[1].match(/\\?\r?\n/g) ?? []).join('') + word + string[2];
  if (NUMBER.test(leaf.type)) return changedNumber(leaf.text, language);
  if (CHARACTER.test(leaf.type)) return /^'[!-/]'$/.test(leaf.text) ? "'q'" : leaf.text.includes('\\') ? "'%'" : "'#'";
  if (!isDynamic(language) || find(leaf, 'comment').length > 0) return undefined;
  if (/^(null|undefined|none)$/.test(leaf.type)) return `'${word}'`;
  if (/^(array|list|tuple)$/.test(leaf.type)) return `${leaf.text.charAt(0)}'${word}',${leaf.text.slice(1)}`;
  return /^(object|dictionary)$/.test(leaf.type) ? `{'${word}': 1${leaf.text.slice(1)}` : undefined;
}

const FLIPPED: Readonly<Record<string, string>> = { true: 'false', false: 'true', True: 'False', False: 'True' };

/**
 * Changes every literal in a value beyond the reach of a prefix, case or tolerance rule.
 * Undefined where the operand is no literal value.
 */
export function changeValue({ language }: Parsed, operand: Operand, word: string): ChangedValue | undefined {
  const leaves = language === 'rust' ? rustLeaves(operand) : leavesOf(operand[0]);
  const edits = leaves.flatMap((leaf, index) => {
    const text = changedLeaf(leaf, language, index === 0 ? word : word + index);
    return text === undefined ? [] : [replacing(leaf, text)];
  });
  if (edits.length > 0) return { edits, isFlip: false };
  const [flag, another] = leaves.filter(({ type }) => BOOLEAN.test(type));
  const flipped = flag && FLIPPED[flag.text];
  return flag && flipped && !another ? { edits: [replacing(flag, flipped)], isFlip: true } : undefined;
}
