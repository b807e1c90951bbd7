import { editTree, type Entry } from '../../git/trees.ts';
import type { Examination } from '../examination.ts';
import type { Finding } from '../finding.ts';
import type { FileChange } from '../patch/patch.ts';
import { finding } from '../rules.ts';

/** Each costs two more runs of the metric. */
const MAX_TRIED_MOVES = 3;
const MAX_COMPARED_FILES = 200;

interface Move {
  readonly from: FileChange;
  readonly to: string;
  readonly lines: number;
}

/** Code that the metric counts in its old file and would not count in its new one has not become better. */
export async function movedOutOfSight(
  { repo, base, patch }: Examination,
  name: string,
  measure: (tree: string) => Promise<number | undefined>,
): Promise<Finding[]> {
  const onBase = await measure(base.tree);
  const measureWith = async (path: string, entry: Entry | undefined): Promise<number | undefined> =>
    measure(await editTree(repo, base.tree, [{ path, entry }]));
  const findings: Finding[] = [];
  for (const { from, to } of movesIn(patch).slice(0, MAX_TRIED_MOVES)) {
    if ((await measureWith(to, from.before)) !== onBase) continue;
    const without = await measureWith(from.path, undefined);
    if (without === undefined || without === onBase) continue;
    const message = `code from ${from.path} is moved here, where the metric ${name} does not look`;
    findings.push(finding('silencing_refused', 'regressed', message, { file: to }));
  }
  return findings;
}

/** New files that hold most of what another file had and lost, the largest first. */
function movesIn(patch: readonly FileChange[]): Move[] {
  const added = patch
    .filter(({ before }) => !before)
    .slice(0, MAX_COMPARED_FILES)
    .map(({ path, newText }) => ({ path, holds: linesOf(newText) }));
  if (added.length === 0) return [];
  const moves = patch.flatMap((from) => {
    const [had, kept] = [linesOf(from.oldText), linesOf(from.newText)];
    const lost = [...had].filter((line) => !kept.has(line));
    return added
      .map(({ path, holds }) => ({ from, to: path, lines: lost.filter((line) => holds.has(line)).length }))
      .filter(({ lines }) => lines > had.size / 2);
  });
  return moves.toSorted((a, b) => b.lines - a.lines);
}

function linesOf(text = ''): Set<string> {
  return new Set(text.split('\n').flatMap((line) => (/\w/.test(line) ? line.trim() : [])));
}
