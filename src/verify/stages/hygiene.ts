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
  const { repo, sides, patch, policy, task } = exam;
  const { allowedPaths, maxChangedLines } = policy;
  const parts = task?.parts ?? [{ from: await startOf(exam), to: sides.own, allowedPaths, maxChangedLines }];
  const strays = new Set<string>();
  const oversized: Finding[] = [];
  let total = 0;
  for (const part of parts) {
    if (part.allowedPaths.length > 0) {
      const isAllowed = pathMatcher(part.allowedPaths);
      for (const { path } of await diffTrees(repo, part.from, part.to)) if (!isAllowed(path)) strays.add(path);
    }
    const size = await sizeOf(exam, part);
    total += size;
    const message = `${size} lines are changed, and max_changed_lines is ${part.maxChangedLines}`;
    if (size > part.maxChangedLines) oversized.push(finding('too_large', 'review', message));
  }
  // A file that is as the base has it needs nobody's judgement, whoever put it back.
  const outOfScope = patch
    .filter(({ path }) => strays.has(path) && !isLogbookEntry(path))
    .map(({ path }) => finding('out_of_scope', 'review', 'it is outside allowed_paths', { file: path }));
  return { summary: `${counted(total, 'line')} changed`, findings: [...bounded(outOfScope), ...oversized] };
}

async function sizeOf({ repo, base }: Examination, { from, to, maxChangedLines }: Part): Promise<number> {
  const lines = [...(await changedLines(repo, from, to))].filter(([path]) => !GENERATED.test(path));
  const sum = (without?: ReadonlySet<string>): number =>
    lines.reduce((total, [path, count]) => total + (without?.has(path) ? 0 : count), 0);
  // The base's attributes decide, so that a candidate cannot excuse its own files.
  const paths = lines.map(([path]) => path);
  return sum() > maxChangedLines ? sum(new Set(await generatedPaths(repo, base.tree, paths))) : sum();
}
