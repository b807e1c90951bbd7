import { firstLine } from '../../base/text.ts';
import type { Project } from '../../project/project.ts';
import { excerptFrom, sectionsAbout } from '../guides.ts';
import type { Excerpt } from '../present.ts';
import { sectionsOf, withSubsections, type Section } from '../sections.ts';
import { addressOf, parseSources, type Source } from './file.ts';
import { sectionsOfHtml } from './html.ts';
import { isSameHeading, locate, unmet } from './locate.ts';
import { fetchPage } from './pages.ts';
import { repairDiff, type Repair } from './repair.ts';

const MAX_SOURCES = 5;
const MAX_SECTION_LENGTH = 2500;

export interface SourceQuestion {
  readonly project: Project;
  readonly file: { readonly name: string; readonly text: string };
  /** The names that the package goes by. */
  readonly names: readonly string[];
  /** Only the base's may fill an address. */
  readonly version: string | undefined;
  readonly words: readonly string[];
  readonly refresh: boolean;
}

export interface SourceAnswer {
  readonly excerpts: readonly Excerpt[];
  /** Why a source gave less than it should, each with its line. */
  readonly problems: readonly string[];
  readonly repairs: readonly Repair[];
  /** Makes all the repairs. Null with none. */
  readonly diff: string | null;
}

type Reading = Partial<Omit<SourceAnswer, 'diff'>>;

/** Undefined where the file has no source for the package. */
export async function askSources(question: SourceQuestion): Promise<SourceAnswer | undefined> {
  const { file, names } = question;
  const normal = (name: string): string => name.toLowerCase().replaceAll('_', '-');
  const sources = parseSources(file.text, file.name).filter((source) =>
    names.map(normal).includes(normal(source.package)),
  );
  if (sources.length === 0) return undefined;
  const readings = await Promise.all(sources.slice(0, MAX_SOURCES).map((source) => read(question, source)));
  const repairs = readings.flatMap((reading) => reading.repairs ?? []);
  return {
    excerpts: readings.flatMap(({ excerpts = [] }) => excerpts),
    problems: readings.flatMap(({ problems = [] }) => problems),
    repairs,
    diff: repairs.length > 0 ? repairDiff(file.text, repairs) : null,
  };
}

async function read({ project, file, version, words, refresh }: SourceQuestion, source: Source): Promise<Reading> {
  const at = (line: number, problem: string): string => `${file.name}:${line} ${firstLine(problem, 400)}`;
  const url = addressOf(source, version);
  if (!url)
    return { problems: [at(source.line, `needs a plain version of ${source.package}, the same as on the base`)] };
  const { page, problem } = await fetchPage(project, url, refresh);
  const fallback = page ? `; the copy of ${page.fetchedAt.slice(0, 10)} serves` : '';
  const problems = problem ? [at(source.line, `cannot fetch ${url}: ${problem}${fallback}`)] : [];
  if (!page) return { problems };

  const sections = page.isHtml ? sectionsOfHtml(page.text) : sectionsOf(page.text);
  const origin = `${url}, fetched ${page.fetchedAt.slice(0, 10)}`;
  const chosen: Section[] = [];
  const repairs: Repair[] = [];
  for (const { heading, line } of source.sections) {
    const others = source.sections.filter((other) => other.heading !== heading);
    const taken = sections.filter((section) => others.some((other) => isSameHeading(other.heading, section.heading)));
    const located = locate(sections, heading, source.expect, taken);
    if (located.kind === 'lost') problems.push(at(line, located.reason));
    else chosen.push({ ...located.section, body: located.text });
    if (located.kind === 'moved')
      repairs.push({ line, from: heading, to: located.section.heading, reason: firstLine(located.reason, 600) });
  }
  if (source.sections.length > 0)
    return {
      excerpts: chosen.map((section) => excerptFrom({ ...section, path: origin }, words, MAX_SECTION_LENGTH)),
      problems,
      repairs,
    };

  const [top = { heading: '', level: 0, body: '' }] = sections;
  const whole = withSubsections(sections, top);
  const fault = unmet(whole, source.expect);
  if (fault) return { problems: [...problems, at(source.line, `the page ${fault}`)] };
  const telling = sectionsAbout(
    sections.map((section) => ({ ...section, path: origin })),
    words,
  );
  return { excerpts: telling.length > 0 ? telling : [{ origin, text: whole }], problems };
}
