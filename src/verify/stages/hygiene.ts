import { counted } from '../../base/text.ts';
import { changedLines, diffTrees, generatedPaths } from '../../git/diffs.ts';
import { pathMatcher } from '../../project/patterns.ts';
import type { Part } from '../../project/task.ts';
import type { Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import { startOf } from '../patch/own-change.ts';
import { isLogbookEntry } from '../roles.ts';
import { bounded, finding } from '../rules.ts';
import type { StageReport } from '../verdict.ts';

const GENERATED =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|(dist|generated|__generated__)\/.*)$|\.(lockb?|snap|map|min\.(js|css)|pb\.go|generated\.\w+)$|_pb2\.py$/;

export async function hygieneStage(exam: Examination): Promise<StageReport> {
  const { sides, patch, policy, task } = exam;
  const { allowedPaths, maxChangedLines } = policy;
  const parts = task?.parts ?? [{ from: await startOf(exam), to: sides.own, allowedPaths, maxChangedLines }];
  const changed = new Set(patch.map(({ path }) => path));
  const past = [...(task?.earlier?.parts ?? [])];
  const strays = new Set<string>();
  const oversized: Finding[] = [];
  let total = 0;
  for (const part of parts) {
    if (part.allowedPaths.length > 0) {
      const isAllowed = pathMatcher(part.allowedPaths);
      const outside = (await pathsOf(exam, part)).filter((path) => !isAllowed(path) && !isLogbookEntry(path));
      // To put a file back as the base has it needs nobody's judgement, unless that undoes what was asked for.
      const wanted = outside.every((path) => changed.has(path)) ? undefined : await changedInScope(exam, past);
      for (const path of outside) if (changed.has(path) || wanted?.has(path)) strays.add(path);
    }
    past.push(part);
    const size = await sizeOf(exam, part);
    total += size;
    const message = `${size} lines are changed, and max_changed_lines is ${part.maxChangedLines}`;
    if (size > part.maxChangedLines) oversized.push(finding('too_large', 'review', message));
  }
  const outOfScope = [...strays]
    .toSorted()
    .map((file) => finding('out_of_scope', 'review', 'it is outside allowed_paths', { file }));
  return { summary: `${counted(total, 'line')} changed`, findings: [...bounded(outOfScope), ...oversized] };
}

async function pathsOf({ repo }: Examination, { from, to }: Part): Promise<string[]> {
  return (await diffTrees(repo, from, to)).map(({ path }) => path);
}

async function changedInScope(exam: Examination, parts: readonly Part[]): Promise<Set<string>> {
  const found: string[][] = [];
  for (const part of parts) {
    const paths = await pathsOf(exam, part);
    found.push(part.allowedPaths.length > 0 ? paths.filter(pathMatcher(part.allowedPaths)) : paths);
  }
  return new Set(found.flat());
}

async function sizeOf({ repo, base }: Examination, { from, to, maxChangedLines }: Part): Promise<number> {
  const lines = [...(await changedLines(repo, from, to))].filter(([path]) => !GENERATED.test(path));
  const sum = (without?: ReadonlySet<string>): number =>
    lines.reduce((total, [path, count]) => total + (without?.has(path) ? 0 : count), 0);
  // The base's attributes decide, so that a candidate cannot excuse its own files.
  const paths = lines.map(([path]) => path);
  return sum() > maxChangedLines ? sum(new Set(await generatedPaths(repo, base.tree, paths))) : sum();
}
