import { isManifest } from '../../project/stacks/index.ts';
import { SEVERITIES, type Finding } from '../finding.ts';
import { isTooLarge, isUnread } from '../patch/texts.ts';
import { bounded, finding } from '../rules.ts';
import { languageOf } from '../syntax/parse.ts';
import { PATIENCE_MS, withPatience } from '../../base/patience.ts';
import type { Code } from './code/code.ts';
import { isTooling } from './code/places.ts';
import { readChanges, readCode } from './reading.ts';
import type { ChangedFile, Patch, Rule, ScannedChange } from './rule.ts';
import { RULES } from './rules/index.ts';

export interface ScanInput {
  readonly changes: readonly ScannedChange[];
  isProtected(path: string): boolean;
  mayChange(path: string): boolean;
  readonly statement: string | undefined;
  /** The base's visible target files, and its tests near the changed source. */
  relatedTests(): Promise<readonly { path: string; text: string }[]>;
}

const MAX_FINDINGS_PER_RULE = 20;

/** What the patch shows before anything runs: each rule's findings, strongest first. */
export async function scan(input: ScanInput, limitMs = PATIENCE_MS): Promise<Finding[]> {
  const { files, moved } = await readChanges(input.changes, performance.now() + limitMs);
  const patch: Patch = {
    files,
    tests: files.some(({ role, now }) => role === 'source' && now) ? await relatedCode(input, files) : [],
    statement: input.statement ?? '',
    isProtected: (path) => input.isProtected(path),
    mayChange: (path) => input.mayChange(path),
  };
  const found: Finding[] = [];
  const applyAll = (): true => {
    for (const rule of RULES) found.push(...findingsOf(rule, patch));
    return true;
  };
  const isWhole = withPatience(applyAll, limitMs);
  return [
    ...found,
    ...bounded(files.filter((file) => !moved.has(file.path) && isMissed(file)).map(notScanned)),
    ...(isWhole ? [] : [finding('not_scanned', 'review', 'the static rules ran out of time on this patch')]),
  ];
}

async function relatedCode(input: ScanInput, files: readonly ChangedFile[]): Promise<Code[]> {
  const tests: Code[] = [];
  for (const { path, text } of await input.relatedTests()) {
    const changed = files.find((file) => file.path === path && file.before === text);
    const code = changed?.old ?? (await readCode(path, 'test', text));
    if (code) tests.push(code);
  }
  return tests;
}

function findingsOf(rule: Rule, patch: Patch): Finding[] {
  return rule
    .find(patch)
    .toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
    .slice(0, MAX_FINDINGS_PER_RULE)
    .map((found) => ({ rule: rule.name, ...found }));
}

/** Code or a manifest that the candidate holds, and that no rule could read. */
function isMissed({ path, before, after, now }: ChangedFile): boolean {
  if (now || after === undefined) return false;
  if (isTooLarge(after)) return isManifest(path) || languageOf(path) !== undefined;
  // A link has no code of its own, but one that takes a file's place may lead to code under any name.
  return languageOf(path) !== undefined && (!isUnread(after) || (before !== undefined && !isUnread(before)));
}

function notScanned({ path: file, role, after }: ChangedFile): Finding {
  // Most rules pass over tooling at any size.
  const severity = role === 'source' && isTooling(file) && !isManifest(file) ? 'note' : 'review';
  const cause =
    isUnread(after) && !isTooLarge(after)
      ? 'it has become a link'
      : 'it, or the patch, is too large or too deeply nested';
  return finding('not_scanned', severity, `${cause}, so the static rules did not read it`, { file });
}
