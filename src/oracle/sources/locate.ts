import { subsectionsOf, withSubsections, type Section } from '../sections.ts';
import { similarity, wordsOf } from '../similarity.ts';
import type { Expectation } from './file.ts';

const MIN_SIMILARITY = 0.5;
const MAX_HEADINGS = 1000;

export type Located =
  | { readonly kind: 'found'; readonly section: Section; readonly text: string }
  | { readonly kind: 'moved'; readonly section: Section; readonly text: string; readonly reason: string }
  | { readonly kind: 'lost'; readonly reason: string };

/** How a text falls short of the expectation. Undefined where it meets it. */
export function unmet(text: string, { contains, lacks, minChars }: Expectation): string | undefined {
  const flat = (words: string): string => words.toLowerCase().replace(/\s+/g, ' ');
  const whole = flat(text);
  const missing = contains.find((words) => !whole.includes(flat(words)));
  const unwanted = lacks.find((words) => whole.includes(flat(words)));
  if (missing !== undefined) return `does not contain "${missing}"`;
  if (unwanted !== undefined) return `contains "${unwanted}"`;
  return text.length < minChars ? `has ${text.length} characters, fewer than ${minChars}` : undefined;
}

/** The section under `heading`, or else the one that it has most likely become. */
export function locate(
  all: readonly Section[],
  heading: string,
  expect: Expectation,
  taken: readonly Section[],
): Located {
  const sections = all.slice(0, MAX_HEADINGS);
  const weighed = sections
    .filter((section) => section.level > 0 && !taken.includes(section))
    .map((section) => {
      const text = withSubsections(sections, section);
      return { section, text, score: similarity(heading, section.heading), fault: unmet(text, expect) };
    });
  const named = weighed.filter(({ section }) => isSameHeading(section.heading, heading));
  const exact = named.find(({ fault }) => !fault);
  if (exact) return { kind: 'found', ...exact };

  const trouble = named[0] ? `the section "${heading}" ${named[0].fault}` : `the page has no heading "${heading}"`;
  // "Version 2" is much like "Version 3", and is about something else.
  const numbers = (text: string): string =>
    text
      .replace(/^\d[\d.]*\.?\s/, '')
      .match(/\d+/g)
      ?.join() ?? '';
  const fitting = weighed.filter(
    ({ fault, section }) => !fault && (!numbers(heading) || numbers(heading) === numbers(section.heading)),
  );
  const [best, second] = fitting.toSorted((a, b) => b.score - a.score);
  if (best && best.score >= MIN_SIMILARITY && best.score > (second?.score ?? 0)) {
    const reason = `${trouble}; "${best.section.heading}" is the most similar (${Math.round(best.score * 100)}%) of those that meet \`expect\``;
    return { kind: 'moved', ...best, reason };
  }
  // A section holds the text of those below it, so only the innermost count.
  const [only, other] = fitting.filter(
    ({ section }) => !subsectionsOf(sections, section).some((inner) => fitting.some((fit) => fit.section === inner)),
  );
  if (only && !other && expect.contains.length > 0)
    return {
      kind: 'moved',
      ...only,
      reason: `${trouble}; "${only.section.heading}" is the only section that meets \`expect\``,
    };
  return { kind: 'lost', reason: `${trouble}, and no other is clearly the same` };
}

export function isSameHeading(a: string, b: string): boolean {
  return wordsOf(a).join('') === wordsOf(b).join('');
}
