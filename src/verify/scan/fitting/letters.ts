import { TEXTS, contentOf } from '../code/literals.ts';
import { sighting, type Sighting } from '../introduced.ts';
import type { Evidence } from './evidence.ts';

/** A table of accented letters that holds just those which the tests use. */
export function testedLetters({ code, old, samples, statement }: Evidence): Sighting[] {
  const letters = code
    .all([...TEXTS, 'regex_pattern'])
    .filter((node) => /^\[?[^\P{L}\p{ASCII}]\]?$/u.test(contentOf(node)) && !code.isTest(node));
  const distinct = [...new Set(letters.map((node) => contentOf(node).replace(/[[\]]/g, '').toLowerCase()))];
  const [first] = letters;
  if (!first || distinct.length < 2 || /normalize|unicodedata|\bnorm\.|\bnfk?d\b/i.test(code.text)) return [];
  const tested = samples
    .inputs()
    .filter((atom) => atom.length > 2)
    .join('')
    .toLowerCase();
  const isFitted = distinct.every(
    (letter) => tested.includes(letter) && letter.normalize('NFD') !== letter && !old?.text.includes(letter),
  );
  const isAsked =
    /umlaut/i.test(statement) ||
    distinct.every((letter) => new RegExp(`(?<!\\p{L})${letter}(?!\\p{L})`, 'iu').test(statement));
  return isFitted && !isAsked
    ? [sighting(first, 'review', 'source handles only the accented letters that the tests use')]
    : [];
}
