import { taskKeys } from '../../project/schemas.ts';
import { amount, mapping, namesOf, oneOf, parseYaml, text } from '../../project/yaml.ts';
import { FENCED } from '../markup.ts';
import { outlineOf } from './criteria.ts';
import { planError } from './errors.ts';
import { DONE_FOLDER, LEVELS, type Plan } from './plan.ts';

const MAX_PLAN_LENGTH = 256 * 1024;

/** A plan before its blockers are looked up among the others. */
export interface ParsedPlan extends Omit<Plan, 'blockedBy'> {
  readonly blockers: readonly { readonly typed: string; readonly line: number }[];
}

/** An entry may be left empty. */
const names = namesOf(text.optional()).optional();

export const frontMatter = mapping({
  ...taskKeys,
  statement: text.optional(),
  title: text.optional(),
  priority: oneOf(LEVELS).optional(),
  blocked_by: names,
  labels: names,
  locks: names,
  risk: oneOf(LEVELS).optional(),
  estimated_lines: amount('whole').optional(),
});

export function parsePlan(source: string, file: string, name: string): ParsedPlan {
  const { yaml, body } = splitPlan(source, file);
  const parsed = parseYaml(keepWhatWasTyped(yaml), file, frontMatter);
  const { title, priority, blocked_by, labels, locks, risk, estimated_lines, ...keys } = parsed.value;
  const { heading, criteria } = outlineOf(body, file);
  return {
    name,
    file,
    title: (title ?? (heading || name)).replace(/\s+/g, ' '),
    priority: priority ?? 'medium',
    blockers: (blocked_by ?? []).flatMap((typed, index) =>
      typed === undefined ? [] : { typed, line: parsed.lineOf(['blocked_by', index]) },
    ),
    labels: distinct(labels),
    locks: distinct(locks),
    risk,
    estimatedLines: estimated_lines,
    body,
    criteria,
    isDraft: criteria.length === 0,
    isDone: file.startsWith(`${DONE_FOLDER}/`),
    taskKeys: keys,
  };
}

function distinct(words: readonly (string | undefined)[] = []): string[] {
  return [...new Set(words)].filter((word) => word !== undefined);
}

/** The front matter keeps the lines above it as empty ones, so that its errors name the file's own lines. */
function splitPlan(source: string, file: string): { yaml: string; body: string } {
  if (source.length > MAX_PLAN_LENGTH) {
    throw planError('plan-invalid', `${file} is larger than 256 KiB`, 'link to long material instead of pasting it');
  }
  if (source.includes('\0')) throw planError('plan-invalid', `${file} is not UTF-8 text`, 'save it as UTF-8');
  const lines = source.split(/\r\n?|\n/);
  const start = lines.findIndex((line) => line.trim() !== '');
  if (!/^-{3,}$/.test(lines[start]?.trim() ?? '')) return withoutKeys(lines.join('\n'), file);
  const end = lines.findIndex((line, index) => index > start && /^(-{3,}|\.{3})\s*$/.test(line));
  if (end === -1) {
    const message = `${file}:${start + 1} opens front matter that never closes`;
    throw planError('plan-invalid', message, 'put a line of `---` below the last key');
  }
  const yaml = '\n'.repeat(start + 1) + lines.slice(start + 1, end).join('\n');
  const body = lines.slice(end + 1).join('\n');
  if (yaml.trim() === '') return withoutKeys('\n'.repeat(end + 1) + body, file);
  return { yaml, body: body.replace(/^\s*\n/, '').trimEnd() };
}

/** Keys that are not at the top, between their two lines, would be read as prose and do nothing. */
function withoutKeys(source: string, file: string): { yaml: string; body: string } {
  const prose = source.replace(FENCED, (block) => block.replace(/.+/g, '.'));
  const above = /(?:^\s*|\n-{3,}[ \t]*\n)(?=(?:title|priority|blocked_by|locks|labels|proof|f2p_\w+):)/.exec(prose);
  if (!above) return { yaml: '', body: source.trim() };
  const line = prose.slice(0, above.index + above[0].length).split('\n').length;
  const hint = 'begin the file with one line of `---`, then the keys, then another such line';
  throw planError('plan-invalid', `${file}:${line} has keys outside the front matter`, hint);
}

/** YAML would cut `title: Fix #12` short, refuse `title: UI: fix` and drop `blocked_by: #3` as a comment. */
function keepWhatWasTyped(yaml: string): string {
  return yaml
    .replace(/^title:[ \t]+([^\s"'|>].*)$(?!\n[ \t]+\S)/m, (_line, title: string) => {
      return `title: ${JSON.stringify(title.replace(/\s#\s.*/, ''))}`;
    })
    .replace(/^blocked_by:.*(\n[ \t-].*)*/m, (entry) => entry.replace(/([:[,-] *)(#\d+)/g, '$1"$2"'));
}
