import { clip } from '../base/text.ts';
import { declaredIn, exportedBy, type Declaration, type Topic } from './declarations.ts';
import { readText, type InstalledPackage } from './installed/package.ts';
import { sectionsOf, type Section } from './sections.ts';
import { similarity } from './similarity.ts';

const MAX_GUIDES = 30;
const MAX_LISTED_LENGTH = 1200;
const MAX_SECTION_LENGTH = 1500;
const CHANGELOG = /change|history|news|release|migrat|upgrad/i;
const USAGE = /usage|quick ?start|getting started|example|synopsis|^api\b/i;
const CONSTRUCTORS = ['__init__', 'constructor'];

/** A piece of documentation, and where it is from. */
export interface Excerpt {
  readonly origin: string;
  readonly text: string;
}

/** What the installed files say on the topics, the most telling first. */
export async function excerptsOf(installed: InstalledPackage, topics: readonly Topic[]): Promise<Excerpt[]> {
  const words = wordsIn(topics);
  const owners = topics.map(({ owner }) => owner).filter(isWord);
  const exported = await exportedBy(installed);
  const near = topics.flatMap(({ name }) => (name ? nearest(name, exported) : []));
  const declarations = await declaredIn(installed, [...words, ...owners, ...near]);
  const guides = await guidesOf(installed);
  const explaining = sectionsAbout(guides, [...words, ...near]);
  return [
    ...(installed.facts.length > 0 ? [{ origin: 'The package', text: installed.facts.join('\n') }] : []),
    ...listed(`Exported by ${installed.entries[0]?.path ?? installed.name}`, exported, near),
    ...changesNaming(guides, words),
    ...topics.flatMap((topic) => declarationsOn(topic, declarations, near)),
    ...(explaining.length > 0 ? explaining : overview(guides)),
  ];
}

/** The names that a text on these topics would use. */
export function wordsIn(topics: readonly Topic[]): string[] {
  return topics.flatMap(({ owner, name, argument }) => [argument, isWord(name) ? name : owner]).filter(isWord);
}

const isWord = (word: string | undefined): word is string =>
  word !== undefined && word !== 'default' && !CONSTRUCTORS.includes(word);

function nearest(name: string, names: readonly string[]): string[] {
  const scored = [...new Set(names)]
    .filter((other) => other !== name)
    .map((other) => ({ other, score: similarity(name, other) }));
  return scored
    .filter(({ score }) => score >= 0.5)
    .toSorted((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ other }) => other);
}

function listed(origin: string, names: readonly string[], first: readonly string[]): Excerpt[] {
  const ordered = new Set([...first.filter((name) => names.includes(name)), ...names]);
  return names.length > 0 ? [{ origin, text: clip([...ordered].join(', '), MAX_LISTED_LENGTH) }] : [];
}

function declarationsOn(
  { owner, name, argument }: Topic,
  all: readonly Declaration[],
  nearExports: readonly string[],
): Excerpt[] {
  const membersOf = (holder: string | undefined): Declaration[] =>
    all.filter((item) => holder !== undefined && item.owner === holder);
  const named = (wanted: string | undefined, among: readonly Declaration[]): Declaration[] => {
    const found = among.filter((item) => item.name === wanted);
    const top = found.filter((item) => item.owner === undefined);
    return (top.length > 0 ? top : found).slice(0, 4);
  };
  const members = membersOf(owner);
  const own = named(name, members);
  const exact = own.length > 0 || CONSTRUCTORS.includes(name ?? '') ? own : named(name, all);
  const pool = members.length > 0 ? members : all.filter((item) => nearExports.length === 0 || argument || !item.owner);
  const near =
    exact.length > 0 && !argument
      ? []
      : nearest(
          argument ?? name ?? '',
          pool.filter(({ isPublic }) => isPublic).map((item) => item.name),
        );
  const shown = [
    ...exact,
    ...membersOf(name)
      .filter((item) => CONSTRUCTORS.includes(item.name))
      .slice(0, 2),
    ...near.flatMap((other) => named(other, pool).slice(0, 2)),
    ...(exact.length + members.length === 0 ? nearExports.flatMap((other) => named(other, all).slice(0, 2)) : []),
    ...(members.length > 0 ? named(owner, all).slice(0, 1) : []),
  ];
  const listOf = (holder: string | undefined): Excerpt[] =>
    listed(
      `Members of ${holder}`,
      membersOf(holder)
        .filter(({ isPublic }) => isPublic)
        .map((item) => item.name),
      near,
    );
  return [
    ...listOf(owner),
    ...shown.map((item) => ({ origin: `${item.path}:${item.line}`, text: item.text() })),
    ...listOf(name),
  ];
}

interface GuideSection extends Section {
  readonly path: string;
  /** In a changelog, the headings above it, which name the release. */
  readonly release?: string | undefined;
}

async function guidesOf({ guides }: InstalledPackage): Promise<GuideSection[]> {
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

function mentionOf(word: string): RegExp {
  return new RegExp(String.raw`(?<![\w$])${word.replace(/\W/g, String.raw`\$&`)}(?![\w$])`);
}

/** The entries that name a word: those that break callers first, then the newest. */
function changesNaming(guides: readonly GuideSection[], words: readonly string[]): Excerpt[] {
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

function overview(guides: readonly GuideSection[]): Excerpt[] {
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
