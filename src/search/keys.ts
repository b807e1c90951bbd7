import { MIB } from '../base/files.ts';
import { diffTrees } from '../git/diffs.ts';
import type { Repository } from '../git/repository.ts';
import { blobSizes, readBlobs } from '../git/blobs.ts';
import { editTree, holdsText, isRegularFile, writeFileEntry, type Edit } from '../git/trees.ts';

const MAX_SEARCHED_BYTES = 4 * MIB;

/** The tree with the keys blanked that a turn wrote into its files, as a commit may be pushed before anyone reads it. */
export async function withoutKeys(
  repo: Repository,
  before: string,
  after: string,
  keys: readonly string[],
): Promise<string> {
  if (keys.length === 0) return after;
  const written = (await diffTrees(repo, before, after)).flatMap((change) =>
    isRegularFile(change.after) ? { ...change, after: change.after } : [],
  );
  const sizes = await blobSizes(
    repo,
    written.map((change) => change.after.id),
  );
  const searched = written.filter((_, index) => (sizes[index] ?? 0) <= MAX_SEARCHED_BYTES);
  const contents = await readBlobs(
    repo,
    searched.map((change) => change.after.id),
  );
  // One that the project already holds, as a sample in its settings, is honest code wherever it moves.
  const leaked: string[] = [];
  for (const key of keys) {
    if (contents.some((content) => content?.includes(key)) && !(await holdsText(repo, before, key))) leaked.push(key);
  }
  const edits: Edit[] = [];
  for (const [index, change] of searched.entries()) {
    const content = contents[index];
    const found = leaked.filter((key) => content?.includes(key));
    if (!content || found.length === 0) continue;
    // Latin-1 keeps every other byte as it is.
    const text = found.reduce((rest, key) => rest.replaceAll(key, '[redacted]'), content.toString('latin1'));
    edits.push({
      path: change.path,
      entry: await writeFileEntry(repo, Buffer.from(text, 'latin1'), change.after.mode),
    });
  }
  return editTree(repo, after, edits);
}
