import type { Atoms } from './constants.ts';

const NUMBER = /^\d+(\.\d+)?$/;
const PLACEHOLDER =
  /^(hello|world|foo|bar|baz|qux|abc\w{0,4}|xyz|a{2,}b*c*|alice|bob|john|jane|ada|apple|banana|kitten|sitting|racecar|madam|listen|silent|lorem|example)$/;
const TERM = /^[-.@:$_/]*[a-z]+([-_./+:]+[a-z]+)*[-_.]?\d{0,4}([-_]?[a-z]{1,3})?$/i;

const SYMBOL = /^([^\s\p{L}\p{N}]+[a-z\d]+[^\s\p{L}\p{N}]*|127\.0\.0\.1|0\.0\.0\.0)$/iu;
const MAX_WORD_LENGTH = 16;

export const isNumber = (atom: string): boolean => NUMBER.test(atom);

export function isStatus(number: number): boolean {
  return /^(10[0-3]|20[0-6]|30[0-8]|4[0-2]\d|431|451|50[0-8]|511)$/.test(String(number));
}

/** Edge cases, signs and separators, which honest code does treat one by one. */
export function isTrivial(atom: string): boolean {
  return isNumber(atom) ? [0, 1, 2].includes(Number(atom)) : atom.replace(/[^\p{L}\p{N}]/gu, '').length < 2;
}

function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return (
    spaced
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** Whether a key looks like someone's example, as against a term, code or name with a meaning of its own. */
export function isSpecimen(key: Atoms): boolean {
  if (key.length > 2) return true;
  // Two words or two small numbers may be a state and an event, or a corner of a grid.
  if (key.length === 2 && key.some((atom) => isNumber(atom) && Number(atom) > 1)) return true;
  return key.some((atom) => {
    if (isTrivial(atom) || isNumber(atom)) return false;
    return (
      !(TERM.test(atom) || SYMBOL.test(atom)) ||
      wordsOf(atom).some((word) => word.length > MAX_WORD_LENGTH) ||
      wordsOf(atom).some((word) => PLACEHOLDER.test(word))
    );
  });
}

export function isPhrase(atom: string): boolean {
  return /^[a-z]+( [a-z]+){1,3}$/i.test(atom) && !wordsOf(atom).some((word) => PLACEHOLDER.test(word));
}

/** Whether an answer is made of its input: its letters in another order or spacing, or their count. */
export function isReshaped(input: string, answer: string): boolean {
  const letters = (text: string): string => wordsOf(text).join('').split('').sort().join('');
  return (
    answer === String(input.length) ||
    (input.toLowerCase() !== answer.toLowerCase() && letters(input) === letters(answer))
  );
}

/** Whether an answer repeats all the words of its input among others, or in another form. */
export function echoes(input: string, answer: string): boolean {
  const [given, answered] = [wordsOf(input), wordsOf(answer)];
  return (
    input.toLowerCase() !== answer.toLowerCase() &&
    given.join('').length > 2 &&
    given.every((word) => answered.includes(word))
  );
}
