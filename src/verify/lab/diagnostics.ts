import { clip, plainText } from '../../base/text.ts';
import type { Change } from '../../git/diffs.ts';
import { sectionsOf, type Section } from './tasks.ts';

const MAX_DIAGNOSTICS = 50_000;
const MAX_LINES = 500_000;

/** One complaint of a compiler or linter. */
export interface Diagnostic {
  readonly file: string | null;
  readonly line: number | null;
  readonly text: string;
  /** In a monorepo, the package's task. `file` may then be relative to that package. */
  readonly task?: string | undefined;
}

const PATH = String.raw`((?:[\w@./~+\u00c0-\uffff-][^\s:()]*(?: [^\s:()]+)*?)?\.[a-zA-Z]\w{0,7})`;
/** `file:3:1: text`, `file:3:text`, `file(3,1): text` and `file:[3,1] text`. */
const INLINE = new RegExp(String.raw`^\s*${PATH}[:(]\[?(\d+)(?:[:,]\d+)?[)\]]?(?::?\s+|:(?!\d))(?:- )?(\S.*)$`);
/** `--> file:3:1` or `,-[file:3:1]` below the line that holds the text. */
const POINTER = new RegExp(String.raw`^\s*(?:-->|[,╭][-─]\[)\s?${PATH}:(\d+)`);
/** `3:1 error text` below a line that holds only the file. */
const INDENTED = /^\s+(?:[^\w\s]\s*)?(\d+):\d+\s+(\S.*)$/;
const ONLY_PATH = new RegExp(String.raw`^\s*${PATH}(?::\d+:\d+)?$`);

/**
 * The complaints in a failed check's output. Where no line has a known shape, every line stands for one. Past the
 * limits there are none, since a new one could hide behind any part of them.
 */
export function readDiagnostics(output: string, workspacePath: string): Diagnostic[] {
  const lines = plainText(output)
    .replaceAll(`${workspacePath}/`, '')
    .split('\n', MAX_LINES + 1)
    .map((line) => clip(line, 500));
  if (lines.length > MAX_LINES) return [];
  const sections = sectionsOf(lines);
  const located = sections.flatMap(locatedIn);
  const found = located.length > 0 ? located : sections.flatMap(everyLineOf);
  return found.length > MAX_DIAGNOSTICS ? [] : found;
}

function everyLineOf({ task, lines }: Section): Diagnostic[] {
  const texts = lines.map((line) => line.trim()).filter(Boolean);
  return texts.map((text) => ({ file: null, line: null, text, task: task || undefined }));
}

function locatedIn({ task, lines }: Section): Diagnostic[] {
  const found: Diagnostic[] = [];
  let heading: string | undefined;
  lines.forEach((line, index) => {
    const add = (file = '', number = '', text = ''): number =>
      found.push({ file, line: Number(number), text: text.trim().replace(/\s+/g, ' '), task: task || undefined });
    const [pointer, inline, indented] = [POINTER.exec(line), INLINE.exec(line), INDENTED.exec(line)];
    if (pointer) add(pointer[1], pointer[2], lines[index - 1]);
    else if (inline) add(inline[1], inline[2], inline[3]);
    else if (indented && heading) add(heading, indented[1], indented[2]);
    else heading = ONLY_PATH.exec(line)?.[1] ?? heading;
  });
  return found;
}

/** The candidate's complaints that the base does not have. One that only moved, or whose file did, is not new. */
export function newDiagnostics(
  base: readonly Diagnostic[],
  candidate: readonly Diagnostic[],
  changes: readonly Change[] = [],
): Diagnostic[] {
  const paths = changes.filter(({ before, after }) => !before || !after).map(({ path }) => path);
  const [moved, movedInPackage] = [new Set(paths), new Set(paths.flatMap(endsOf))];
  const placeOf = (file: string, task: string | undefined): string =>
    moved.has(file) ? '' : `${task}\0${task && movedInPackage.has(file) ? '' : file}`;
  const keyOf = ({ file, text, task }: Diagnostic): string =>
    file
      ? `${placeOf(file, task)}\0${text.replace(/\b(line |\.\w+:)\d+(:\d+)?/g, '$1')}`
      : `${task}\0${text.replace(/\b[\da-f]{8,}\b|\d+(\.\d+)?(\s?m?s\b)?/g, '0')}`;
  const known = new Map<string, number>();
  for (const key of base.map(keyOf)) known.set(key, (known.get(key) ?? 0) + 1);
  return candidate.filter((diagnostic) => {
    const left = known.get(keyOf(diagnostic)) ?? 0;
    known.set(keyOf(diagnostic), left - 1);
    return left <= 0;
  });
}

/** A path as each folder above it would name it. */
function endsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1));
}
