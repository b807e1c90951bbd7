import { once } from '../../base/memo.ts';
import type { GitPlace } from '../../git/git.ts';
import { editTree, writeFileEntry, type Edit } from '../../git/trees.ts';
import type { InlineTests } from './inline-tests.ts';
import { isTestSide, type FileChange } from './patch.ts';

/** The trees on which a candidate is measured. Where the patch leaves the measurement alone, the first three are one. */
export interface Sides {
  /** The candidate as it is. */
  readonly own: string;
  /** The candidate under the base's settings. */
  checked(): Promise<string>;
  /** The candidate's source under the base's settings, tests and helpers. */
  judged(): Promise<string>;
  /** The base's source under the candidate's tests. */
  proving(): Promise<string>;
}

export function sidesOf(place: GitPlace, baseTree: string, own: string, patch: readonly FileChange[]): Sides {
  const tests = patch.filter(isTestSide);
  const checked = once(async () =>
    editTree(place, own, removalsFirst((await Promise.all(patch.map(baseSettings))).flat())),
  );
  const baseSettings = async ({ path, role, before, after, manifest }: FileChange): Promise<Edit[]> => {
    if (role === 'config') return [{ path, entry: before }];
    if (manifest?.restored === undefined) return [];
    return [{ path, entry: after ? await writeFileEntry(place, manifest.restored) : before }];
  };
  const mixed = async (side: keyof InlineTests): Promise<Edit[]> => {
    const edits: Edit[] = [];
    for (const { path, after, inline } of patch) {
      const text = inline?.[side];
      if (text !== undefined) edits.push({ path, entry: await writeFileEntry(place, text, after?.mode) });
    }
    return edits;
  };
  return {
    own,
    checked: () => checked(),
    judged: once(async () =>
      editTree(
        place,
        await checked(),
        removalsFirst([...tests.map(({ path, before }) => ({ path, entry: before })), ...(await mixed('judged'))]),
      ),
    ),
    proving: once(async () =>
      editTree(
        place,
        baseTree,
        removalsFirst([...tests.map(({ path, after }) => ({ path, entry: after })), ...(await mixed('proving'))]),
      ),
    ),
  };
}

/** A file may stand where a folder stood, and the other way round. */
function removalsFirst(edits: readonly Edit[]): Edit[] {
  return [...edits.filter(({ entry }) => !entry), ...edits.filter(({ entry }) => entry)];
}
