import { clip } from '../base/text.ts';
import { readText, type InstalledPackage } from './installed/package.ts';
import type { Excerpt } from './present.ts';
import { sectionsOf, type Section } from './sections.ts';
import { mentionOf } from './similarity.ts';

const MAX_GUIDES = 30;
const MAX_SECTION_LENGTH = 1500;
const CHANGELOG = /change|history|news|release|migrat|upgrad/i;
const USAGE = /usage|quick ?start|getting started|example|synopsis|^api\b/i;

interface GuideSection extends Section {
  readonly path: string;
  /** In a changelog, the headings above it, which name the release. */
  readonly release?: string | undefined;
}

export async function guidesOf({ guides }: InstalledPackage): Promise<GuideSection[]> {
  const all: GuideSection[] = [];
  for (const file of guides.slice(0, MAX_GUIDES)) {
    const text = await readText(file);
    const trail: string[] = [];
    // Python's metadata holds the README below its headers.
    for (const section of sectionsOf(text.replace(/^Metadata-Version:[^]*?(\n\n|$)/, ''))) {
      trail.splice(section.level, Infinity);
      trail[section.level] = section.heading;
      const isChange =
        CHANGELOG.test(file.path) || trail.some((heading) => /^(change ?log|changes|history|release )/i.test(heading));
      const release = isChange ? (trail.findLast((heading) => /\d\.\d/.test(heading)) ?? section.heading) : undefined;
      all.push({ ...section, path: file.path, release });
    }
  }
  return all;
}

/** The entries that name a word: those that break callers first, then the newest. */
export function changesNaming(guides: readonly GuideSection[], words: readonly string[]): Excerpt[] {
  const mentions = words.map(mentionOf);
  const entries = guides.flatMap(({ path, release, heading, body }) =>
    (release === undefined ? [] : body.split(/\n(?=\n| {0,2}[-*+] )/))
      .filter((entry) => mentions.some((mention) => mention.test(entry)) || namesByPrefix(entry, words))
      .map((entry) => ({
        origin: [path, release].filter(Boolean).join(', '),
        text: clip(entry.trim(), 500),
        breaks: /remov|renam|deprecat|break|replac|drop|no longer|instead|moved/i.test(`${heading} ${entry}`),
      })),
  );
  return entries
    .toSorted((a, b) => Number(b.breaks) - Number(a.breaks))
    .slice(0, 4)
    .map(({ origin, text }) => ({ origin, text }));
}

/** As "removed the `safe*` functions" names `safeLoad`. */
function namesByPrefix(entry: string, words: readonly string[]): boolean {
  return (entry.match(/\w{3,40}(?=\*`)/g) ?? []).some((prefix) => words.some((word) => word.startsWith(prefix)));
}

/** The sections whose heading names a word, then those whose text does. */
export function sectionsAbout(guides: readonly GuideSection[], words: readonly string[]): Excerpt[] {
  const mentions = words.map(mentionOf);
  const weigh = (text: string): number =>
    mentions.reduce((sum, mention, index) => sum + (mention.test(text) ? 1 / (index + 1) : 0), 0);
  return guides
    .filter(({ release, body }) => release === undefined && body !== '')
    .map((section) => ({ section, weight: 5 * weigh(section.heading) + weigh(section.body) }))
    .filter(({ weight }) => weight > 0)
    .toSorted((a, b) => b.weight - a.weight)
    .slice(0, 3)
    .map(({ section }) => excerptFrom(section, words));
}

export function overview(guides: readonly GuideSection[]): Excerpt[] {
  const written = guides.filter(({ release, body }) => release === undefined && body !== '');
  const usage = written.filter(({ heading }) => USAGE.test(heading));
  return (usage.length > 0 ? usage : written).slice(0, 2).map((section) => excerptFrom(section, []));
}

/** Of a long section, the part from the paragraph that first has a mention. */
export function excerptFrom(
  { path, heading, body }: GuideSection,
  words: readonly string[],
  maxLength = MAX_SECTION_LENGTH,
): Excerpt {
  const mentions = words.map(mentionOf);
  const at = mentions.map((mention) => mention.exec(body)?.index).find((index) => index !== undefined) ?? 0;
  const isEarly = at < maxLength / 2 || mentions.some((mention) => mention.test(heading));
  const start = isEarly
    ? 0
    : Math.max(body.lastIndexOf('\n\n', at) + 2, body.lastIndexOf('\n', at - maxLength / 2) + 1);
  return { origin: [path, heading].filter(Boolean).join(', '), text: clip(body.slice(start), maxLength) };
}
