import { posix } from 'node:path';
import { LineCounter, isMap, isNode, isScalar, parseDocument, type Document } from 'yaml';
import * as z from 'zod';
import { messageOf, type RatchetError } from '../base/errors.ts';
import { MIB } from '../base/files.ts';
import { firstLine, likelyMeant } from '../base/text.ts';
import { projectError } from './errors.ts';

export const MAX_YAML_BYTES = MIB;

type Path = readonly PropertyKey[];

export interface YamlFile<T> {
  readonly value: T;
  /** The line of the key or item at `path`, or of its nearest parent. */
  lineOf(path: Path): number;
}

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

/** A path or pattern inside the repository, however it was typed. */
export const inRepository: z.ZodType<string> = text
  .transform((path) => posix.normalize(path.replaceAll('\\', '/')).replace(/^\//, ''))
  .refine((path) => !/^\.\.(\/|$)/.test(path), 'expected a path inside the repository');

export const flag: z.ZodType<boolean> = z.union([z.boolean(), z.stringbool()]);

/** A number above zero, in quotes or not. */
export function amount(kind: 'whole' | 'any'): z.ZodType<number> {
  const number = kind === 'whole' ? z.int() : z.number();
  return z.preprocess((value) => (typeof value === 'string' ? Number(value) || value : value), number.positive());
}

/** Reads a file that a person wrote. Every error names the line. */
export function parseYaml<T>(source: string, file: string, schema: z.ZodType<T>): YamlFile<T> {
  if (source.length > MAX_YAML_BYTES) {
    throw projectError('yaml-syntax', `${file} is larger than 1 MiB`, 'check that this is the right file');
  }
  if (source.includes('\0')) throw projectError('yaml-syntax', `${file} is not UTF-8 text`, 'save it as UTF-8');
  const lines = new LineCounter();
  const document = parseDocument(asTyped(source), {
    lineCounter: lines,
    prettyErrors: false,
    merge: true,
    logLevel: 'error',
  });
  const syntaxError = (offset: number, cause: string): RatchetError => {
    const message = `${file}:${lines.linePos(offset).line} is not valid YAML: ${firstLine(cause)}`;
    return projectError('yaml-syntax', message, 'indent with spaces, and put quotes around a value that holds ": "');
  };
  const [fault] = document.errors;
  if (fault) throw syntaxError(fault.pos[0], fault.message);
  let data: unknown;
  try {
    // A key with nothing after it counts as absent.
    data = document.toJS({ reviver: (_key, value) => value ?? undefined }) ?? {};
  } catch (error) {
    throw syntaxError(0, messageOf(error));
  }

  const lineOf = (path: Path): number => lines.linePos(offsetOf(document, path)).line || 1;
  const result = schema.safeParse(data, { reportInput: true });
  if (result.success) return { value: result.data, lineOf };
  const issues = result.error.issues.flatMap(closestIssues);
  // A misspelt key also makes the right one missing; the misspelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw issue ? describeIssue(issue, file, lineOf) : result.error;
}

/** Undoes what copying from a page brings along: a code fence, and no-break spaces where YAML wants plain ones. */
function asTyped(source: string): string {
  const unfenced = source.replace(/\r\n?/g, '\n').replace(/^(\s*)```\w*(\n[^]*\n)```\s*$/, '$1$2');
  return unfenced.replace(/^[ \u00A0-]*([\w-]+:\u00A0+)?/gm, (start) => start.replaceAll('\u00A0', ' '));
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
      `${file}:${lineOf(path)} has the unknown key "${path.join('.')}"`,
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

function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}
