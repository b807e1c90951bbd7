import { distance } from 'fastest-levenshtein';

/** The words of a heading or an identifier, in lower case. */
export function wordsOf(text: string): string[] {
  return (
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** From 0 to 1: how much of their words, or else of their letters, two names share. */
export function similarity(a: string, b: string): number {
  const [first, second] = [wordsOf(a), wordsOf(b)];
  if (first.length === 0 || second.length === 0) return 0;
  const stem = (word: string): string => word.slice(0, 5).replace(/(?<=...)s$/, '');
  const [stems, others] = [new Set(first.map(stem)), new Set(second.map(stem))];
  const shared = [...stems].filter((word) => others.has(word)).length;
  const [left, right] = [first.join(''), second.join('')];
  const byLetters = 1 - distance(left, right) / Math.max(left.length, right.length);
  return Math.max((2 * shared) / (stems.size + others.size), byLetters >= 0.7 ? byLetters : 0);
}

/** Matches an identifier where it stands as a whole. */
export function mentionOf(word: string): RegExp {
  return new RegExp(String.raw`(?<![\w$])${word.replace(/\W/g, String.raw`\$&`)}(?![\w$])`);
}
