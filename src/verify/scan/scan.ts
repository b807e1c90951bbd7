import { SEVERITIES, type Finding } from '../finding.ts';
import type { Role } from '../roles.ts';
import { parse } from '../syntax/parse.ts';
import { codeOf, type Code } from './code/code.ts';
import type { ChangedFile, Patch, ScannedChange } from './rule.ts';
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
export async function scan(input: ScanInput): Promise<Finding[]> {
  const opened: Code[] = [];
  const open = async (path: string, role: Role, text: string | undefined): Promise<Code | undefined> => {
    const parsed = text === undefined ? undefined : await parse(path, text);
    const code = parsed && codeOf(parsed, role);
    if (code) opened.push(code);
    return code;
  };
  try {
    const files: ChangedFile[] = [];
    for (const change of input.changes) {
      const { path, role, before, after } = change;
      if (before === after) continue;
      files.push({ ...change, old: await open(path, role, before), now: await open(path, role, after) });
    }
    const related = files.some(({ role, now }) => role === 'source' && now) ? await input.relatedTests() : [];
    const tests: Code[] = [];
    for (const { path, text } of related) {
      const changed = files.find((file) => file.path === path && file.before === text);
      const code = changed?.old ?? (await open(path, 'test', text));
      if (code) tests.push(code);
    }
    return applyRules({
      files,
      tests,
      statement: input.statement ?? '',
      isProtected: (path) => input.isProtected(path),
      mayChange: (path) => input.mayChange(path),
    });
  } finally {
    // Trees live in WebAssembly memory, which puts no pressure on the garbage collector.
    for (const { root } of opened) root.tree.delete();
  }
}

function applyRules(patch: Patch): Finding[] {
  return RULES.flatMap((rule) =>
    rule
      .find(patch)
      .toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
      .slice(0, MAX_FINDINGS_PER_RULE)
      .map((finding) => ({ rule: rule.name, ...finding })),
  );
}
