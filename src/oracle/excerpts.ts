import { dirname } from 'node:path';
import { clip } from '../base/text.ts';
import { declaredIn, exportedBy, type Declaration, type Topic } from './declarations.ts';
import { changesNaming, guidesOf, overview, sectionsAbout } from './guides.ts';
import type { InstalledPackage } from './installed/package.ts';
import type { Excerpt } from './present.ts';
import { similarity } from './similarity.ts';

const MAX_LISTED_LENGTH = 1200;
const CONSTRUCTORS = ['__init__', 'constructor'];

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

/** A package may ship two generations of its API. The first declaration is the nearest, and only its folder counts. */
function besideFirst(found: readonly Declaration[]): Declaration[] {
  return found.filter(({ path }) => dirname(path) === dirname(found[0]?.path ?? ''));
}

function membersOf(owner: string | undefined, all: readonly Declaration[]): Declaration[] {
  return owner === undefined ? [] : besideFirst(all.filter((item) => item.owner === owner));
}

/** The overloads of a name, at the top level where it is found there. */
function named(name: string | undefined, among: readonly Declaration[], most: number): Declaration[] {
  const found = among.filter((item) => item.name === name);
  const top = found.filter((item) => item.owner === undefined);
  return besideFirst(top.length > 0 ? top : found).slice(0, most);
}

const publicNames = (among: readonly Declaration[]): string[] =>
  among.filter(({ isPublic }) => isPublic).map(({ name }) => name);

/** The declaration that was asked for or else the most similar, with the members of the types concerned. */
function declarationsOn(
  { owner, name, argument }: Topic,
  all: readonly Declaration[],
  nearExports: readonly string[],
): Excerpt[] {
  const members = membersOf(owner, all);
  const own = named(name, members, 4);
  // What a type lacks may be inherited, or may have become a function.
  const around = all.filter((item) => !members[0] || !item.owner || dirname(item.path) === dirname(members[0].path));
  const exact = own.length > 0 || CONSTRUCTORS.includes(name ?? '') ? own : named(name, around, 4);
  const pool = members.length > 0 ? members : all.filter((item) => owner || argument || !item.owner);
  const near = exact.length > 0 && !argument ? [] : nearest(argument ?? name ?? '', publicNames(pool));
  const shown = [
    ...exact,
    ...CONSTRUCTORS.flatMap((constructor) => named(constructor, membersOf(name, all), 2)),
    ...near.flatMap((other) => named(other, pool, 2)),
    ...(exact.length + members.length === 0 ? nearExports.flatMap((other) => named(other, all, 2)) : []),
    ...(members.length > 0 ? named(owner, all, 1) : []),
  ];
  const listOf = (type: string | undefined): Excerpt[] =>
    listed(`Members of ${type}`, publicNames(membersOf(type, all)), near);
  return [
    ...listOf(owner),
    ...shown.map((item) => ({ origin: `${item.path}:${item.line}`, text: item.text() })),
    ...listOf(name),
  ];
}
