import { MIB, decodeText } from '../base/files.ts';
import { remember } from '../base/memo.ts';
import { patchLines, type PatchLine } from '../display/patch.ts';
import type { Paint } from '../display/style.ts';
import { changedLines, patchBetween } from '../git/diffs.ts';
import type { Repository } from '../git/repository.ts';
import { mergeBase } from '../git/revisions.ts';
import { fold } from './text.ts';

const MAX_PATCH_BYTES = 2 * MIB;

export interface Change {
  readonly base: string;
  readonly commit: string;
  /** `base` may have moved on, and the change counts from where the two parted. */
  readonly isBranch?: boolean;
}

export interface Patch {
  /** How many lines changed, by path. */
  readonly files: ReadonlyMap<string, number>;
  readonly lines: readonly PatchLine[];
  readonly isCut: boolean;
}

export function isSameChange(a: Change | undefined, b: Change): boolean {
  return a?.base === b.base && a.commit === b.commit;
}

/** Read by the commits' ids, so that it is the patch of the very commit that an approval names. */
export async function readPatch(repo: Repository, change: Change): Promise<Patch> {
  const { commit, isBranch } = change;
  const base = (isBranch && (await mergeBase(repo, commit, change.base))) || change.base;
  const [bytes, files] = await Promise.all([patchBetween(repo, base, commit), changedLines(repo, base, commit)]);
  const lines = patchLines(decodeText(bytes.subarray(0, MAX_PATCH_BYTES)));
  return { files, lines, isCut: bytes.length > MAX_PATCH_BYTES };
}

const folded = new WeakMap<Patch, { readonly width: number; readonly lines: readonly string[] }>();

/** Long lines go on below, behind a mark, so that nothing hides past the edge or passes for a line of its own. */
export function foldPatch(patch: Patch, width: number, paint: Paint): readonly string[] {
  if (folded.get(patch)?.width !== width) folded.delete(patch);
  const foldLine = ({ text, style }: PatchLine): string[] =>
    fold(text, width - 1).map(
      (piece, index) => `${index > 0 ? paint('dim', '↪') : ''}${style ? paint(style, piece) : piece}`,
    );
  return remember(folded, patch, () => ({ width, lines: patch.lines.flatMap(foldLine) })).lines;
}
