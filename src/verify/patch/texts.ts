import { MIB, decodeText } from '../../base/files.ts';
import type { Change } from '../../git/diffs.ts';
import type { GitPlace } from '../../git/git.ts';
import { blobSizes, readBlobs } from '../../git/blobs.ts';
import { isRegularFile, type Entry } from '../../git/trees.ts';
import { isManifest } from '../../project/stacks/index.ts';
import { languageOf } from '../syntax/parse.ts';

const MAX_FILE_BYTES = 16 * MIB;
const MAX_TOTAL_BYTES = 64 * MIB;
/** As far as git looks for a NUL, to tell text from anything else. */
const SNIFFED_BYTES = 8000;

// What stands in for content that is not read. No code that runs starts with a NUL.
const NO_TEXT = '\0no text';
const TOO_LARGE = '\0too large';

export const isUnread = (text: string | undefined): boolean => text?.startsWith('\0') ?? false;

export const isTooLarge = (text: string | undefined): boolean => text?.startsWith(TOO_LARGE) ?? false;

/** Gives the text of either side of a change, or a short line that differs whenever the content does. */
export async function readChangedTexts(
  place: GitPlace,
  changes: readonly Change[],
): Promise<(entry?: Entry) => string | undefined> {
  // Data must not use up the limit before what steers and what runs is read.
  const rankOf = (path: string): number => (isManifest(path) ? 0 : languageOf(path) ? 1 : 2);
  const files = changes
    .flatMap(({ path, before, after }) =>
      [before, after].filter(isRegularFile).map(({ id }) => ({ id, rank: rankOf(path) })),
    )
    .toSorted((a, b) => a.rank - b.rank);
  const sizes = await blobSizes(
    place,
    files.map(({ id }) => id),
  );
  const wanted = new Map<string, { isCode: boolean }>();
  let totalBytes = 0;
  for (const [index, { id, rank }] of files.entries()) {
    const size = sizes[index] ?? Infinity;
    if (wanted.has(id) || size > Math.min(MAX_FILE_BYTES, MAX_TOTAL_BYTES - totalBytes)) continue;
    totalBytes += size;
    wanted.set(id, { isCode: rank < 2 });
  }
  const blobs = await readBlobs(place, [...wanted.keys()]);
  const texts = new Map(
    [...wanted].map(([id, { isCode }], index) => {
      const blob = blobs[index];
      // A NUL in a comment stops no compiler, so it must not stop the scan.
      const isText = blob && (isCode || !blob.subarray(0, SNIFFED_BYTES).includes(0));
      return [id, isText ? decodeText(blob) : `${NO_TEXT} ${id}`];
    }),
  );
  const textOf = ({ id }: Entry, isFile: boolean): string =>
    isFile ? (texts.get(id) ?? `${TOO_LARGE} ${id}`) : `${NO_TEXT} ${id}`;
  return (entry) => entry && textOf(entry, isRegularFile(entry));
}
