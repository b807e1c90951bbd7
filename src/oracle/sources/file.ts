import * as z from 'zod';
import { amount, listOf, mapping, orShort, parseYaml, text } from '../../project/yaml.ts';

/** What a section must be like, for it to be the one that was meant. */
export interface Expectation {
  readonly contains: readonly string[];
  readonly lacks: readonly string[];
  readonly minChars: number;
}

/** A page that documents a package. */
export interface Source {
  readonly package: string;
  /** May hold `{version}`, `{major}` and `{minor}`. */
  readonly url: string;
  /** With none, the whole page. */
  readonly sections: readonly { readonly heading: string; readonly line: number }[];
  readonly expect: Expectation;
  readonly line: number;
}

const PLACEHOLDER = /\{(version|major|minor)\}/g;

const url = text
  .refine((typed) => /^https?:\/\/[^/?#\\{}@]+([/?#]|$)/i.test(typed) && URL.canParse(typed), {
    error: 'expected an http or https address, with no login and no placeholder in its host',
  })
  .refine(
    (typed) => !/[{}]/.test(typed.replace(PLACEHOLDER, '')),
    'the placeholders are {version}, {major} and {minor}',
  );

const words = listOf(text).optional();

const keys = {
  url,
  section: words,
  sections: words,
  expect: orShort(
    'contains',
    mapping({ contains: words, lacks: words, min_chars: amount('whole').optional() }),
  ).optional(),
};

const named = orShort('url', mapping({ ...keys, package: text.optional() }));

export const sourcesSchema = mapping({
  version: amount('whole')
    .refine((version) => version === 1, 'this Ratchet reads version 1')
    .optional(),
  sources: z
    .union(
      [z.array(mapping({ ...keys, package: text })), z.record(z.string(), named)],
      'expected a list or a mapping of sources',
    )
    .optional(),
});

export function parseSources(source: string, file: string): Source[] {
  const yaml = parseYaml(source, file, sourcesSchema);
  const { sources = [] } = yaml.value;
  return Object.entries(sources).map(([key, given]) => {
    const path = ['sources', Array.isArray(sources) ? Number(key) : key];
    const { contains = [], lacks = [], min_chars: minChars = 1 } = given.expect ?? {};
    return {
      package: given.package ?? key,
      url: given.url,
      sections: (['section', 'sections'] as const).flatMap((name) =>
        (given[name] ?? []).map((heading, index) => ({ heading, line: yaml.lineOf([...path, name, index]) })),
      ),
      expect: { contains, lacks, minChars },
      line: yaml.lineOf(path),
    };
  });
}

/** Undefined where the address needs a version, and this one is not a plain version number. */
export function addressOf({ url: template }: Source, version: string | undefined): string | undefined {
  if (!template.includes('{')) return template;
  const match =
    /^v?((\d{1,9})(?:\.(\d{1,9}))?(?:\.\d{1,9}){0,2}(?:[.-]?(?:a|b|rc|alpha|beta|post|dev)\.?\d{0,4})?)$/.exec(
      version ?? '',
    );
  if (!match) return undefined;
  const values: Record<string, string | undefined> = { version: match[1], major: match[2], minor: match[3] };
  return template.replace(PLACEHOLDER, (_all, name: string) => values[name] ?? '0');
}
