import { posix } from 'node:path';
import * as z from 'zod';
import type { RatchetError } from '../base/errors.ts';
import { firstLine, likelyMeant } from '../base/text.ts';
import { projectError } from './errors.ts';
import { readYaml, type Path, type YamlDocument } from './yaml-document.ts';

export interface YamlFile<T> extends Pick<YamlDocument, 'lineOf'> {
  readonly value: T;
}

const MAX_PATH_LENGTH = 4096;
const ONE_OR_TWO = `write [a, b] for two paths, or ['a, b'] for one with a comma in its name`;
const KEYS_BELOW = 'expected keys below it, each as `key: value`';
/** What to write, where zod would name a type. */
const WANTED: Readonly<Record<string, string>> = {
  object: KEYS_BELOW,
  record: KEYS_BELOW,
  array: 'expected a list',
  string: 'expected text; put single quotes around a value that starts with [ or {',
  number: 'expected a number, with no unit',
  int: 'expected a whole number',
};

/** A mapping with these keys only. An unknown key's hint names the likely one. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  const hint = (typed: string): string => {
    const meant = likelyMeant(typed, known);
    return meant ? `did you mean ${meant}?` : `the keys here are ${known.join(', ')}`;
  };
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? hint(issue.keys[0] ?? '') : undefined),
  });
}

/** A list, where one value may stand for a list of one. */
export function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (Array.isArray(value) || value === undefined ? value : [value]), z.array(item));
}

/** A list of names that hold no comma, such as hosts or variables. It may also be typed as `a, b`. */
export function namesOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  const names = (typed: string): string[] => typed.split(',').filter((name) => name.trim() !== '');
  return z.preprocess((value) => (typeof value === 'string' ? names(value) : value), listOf(item));
}

/** A list of tests. One value is one test, commas and all, unless it plainly lists files. */
export function testsOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  const isFile = (part: string): boolean => /^[^\s:]+$/.test(part) && /\.[a-z]{2,4}$/.test(part);
  return z.preprocess((value) => (partsOf(value)?.every(isFile) ? partsOf(value) : value), listOf(item));
}

/** A list of paths. A wrong guess at `a, b` would protect nothing, so it is refused unless it plainly lists paths. */
export function pathsOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  const isWhole = (part: string): boolean => /([/*}]|\.[a-z]+)$/i.test(part);
  return z.preprocess((value, context) => {
    const parts = partsOf(value);
    if (parts && !parts.slice(0, -1).every(isWhole))
      context.addIssue({ code: 'custom', message: ONE_OR_TWO, input: value });
    return parts ?? value;
  }, listOf(item));
}

/** What lies between the commas of one value, where it has any outside a glob's brackets. */
function partsOf(value: unknown): string[] | undefined {
  if (typeof value !== 'string' || value.length > MAX_PATH_LENGTH) return undefined;
  const parts = [''];
  let depth = 0;
  for (const sign of value) {
    depth += Number('{[('.includes(sign)) - Number(depth > 0 && '}])'.includes(sign));
    if (sign === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += sign;
  }
  return parts.length > 1 ? parts.map((part) => part.trim()).filter(Boolean) : undefined;
}

/** A mapping, where a value alone stands for `{ key: value }`. */
export function orShort<Keys extends z.ZodType>(key: string, keys: Keys): z.ZodType<z.output<Keys>> {
  const isShort = (value: unknown): boolean => typeof value !== 'object' || Array.isArray(value);
  return z.preprocess((value) => (isShort(value) ? { [key]: value } : value), keys).meta({ shortFor: key });
}

/** One of these words, in any case. */
export function oneOf<const Word extends string>(words: readonly [Word, ...Word[]]): z.ZodType<Word> {
  return z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), z.enum(words));
}

/** Text, also where YAML reads it as a number or a truth value. */
export const text: z.ZodType<string> = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string().trim().min(1),
);

/** A path with forward slashes, and no `./` or `/` before it. */
export function tidyPath(typed: string): string {
  return posix.normalize(typed.replaceAll('\\', '/')).replace(/^\//, '') || '.';
}

/** A path or pattern inside the repository, however it was typed. */
export const inRepository: z.ZodType<string> = text
  .refine((path) => path.length <= MAX_PATH_LENGTH, `expected at most ${MAX_PATH_LENGTH} characters`)
  .transform((path) => path.replace(/^(!?)(.*)/s, (_all, not: string, rest: string) => not + tidyPath(rest)))
  .refine((path) => !/^!?\.\.(\/|$)/.test(path), 'expected a path inside the repository');

export const flag: z.ZodType<boolean> = z.union([z.boolean(), z.stringbool()], 'expected true or false');

/** `false`, also as `no` or `off`. */
export const off: z.ZodType<false> = z.preprocess(
  (value) => (typeof value === 'string' && /^(no|off)$/i.test(value) ? false : value),
  z.literal(false),
);

/** A number, in quotes or not. */
export function numeric(number: z.ZodType<number>): z.ZodType<number> {
  const isNumber = (value: unknown): boolean => typeof value === 'string' && /\d/.test(value) && !Number.isNaN(+value);
  return z.preprocess((value) => (isNumber(value) ? Number(value) : value), number);
}

/** A number above zero. */
export function amount(kind: 'whole' | 'any'): z.ZodType<number> {
  return numeric((kind === 'whole' ? z.int() : z.number()).positive('expected a number above zero'));
}

/** Reads a file that a person wrote. Every error names the line. */
export function parseYaml<T>(source: string, file: string, schema: z.ZodType<T>): YamlFile<T> {
  const document = readYaml(source, file);
  const { lineOf } = document;
  // A key with nothing after it counts as absent.
  const data = document.toData((_key, value) => value ?? undefined) ?? {};
  const error: z.core.$ZodErrorMap = (issue) => (issue.code === 'invalid_type' ? WANTED[issue.expected] : undefined);
  const result = schema.safeParse(data, { reportInput: true, error });
  if (result.success) return { value: result.data, lineOf };
  const issues = result.error.issues.flatMap(closestIssues);
  // A misspelt key also makes the right one missing; the misspelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw issue ? describeIssue(issue, file, lineOf) : result.error;
}

/** Of a union's branches, the one of the right shape explains the fault best. */
function closestIssues(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const inside = issue.errors.filter((errors) =>
    errors.some((e) => e.path.length > 0 || e.code === 'unrecognized_keys'),
  );
  const branch = inside.toSorted((a, b) => a.length - b.length)[0];
  return branch?.flatMap((inner) => closestIssues({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

function describeIssue(issue: z.core.$ZodIssue, file: string, lineOf: (path: Path) => number): RatchetError {
  if (issue.code === 'unrecognized_keys') {
    const path = [...issue.path, issue.keys[0] ?? ''];
    return projectError(
      'unknown-key',
      `${file}:${lineOf(path)} has the unknown key "${firstLine(path.join('.'))}"`,
      issue.message,
    );
  }
  const where = `${file}:${lineOf(issue.path)}`;
  const key = issue.path.join('.');
  if (key === '') return projectError('bad-value', `${where} holds no keys`, 'write one `key: value` on each line');
  if (issue.input === undefined) return projectError('bad-value', `${where} lacks "${key}"`, `add a value for ${key}`);
  const message = `${where} gives "${key}" the value ${firstLine(JSON.stringify(issue.input), 80)}`;
  return projectError('bad-value', message, issue.message.replace(/^(Invalid \w+|Too \w+): /, ''));
}
