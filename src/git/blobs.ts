import { decodeText } from '../base/files.ts';
import { oncePer } from '../base/memo.ts';
import { git, gitBytes, type GitPlace } from './git.ts';

const MAX_KEPT_BYTES = 32 * 1024;
const MAX_KEPT_BLOBS = 200;

/** By id. Each attempt asks for the same few tests and ignore files. */
const keptAt = oncePer((_place: GitPlace) => new Map<string, Buffer>());

/** Reads blobs in one call at most. Each name is an id or `TREE:PATH`; a missing one gives undefined. */
export async function readBlobs(place: GitPlace, names: readonly string[]): Promise<(Buffer | undefined)[]> {
  const kept = keptAt(place);
  if (names.every((name) => kept.has(name))) return names.map((name) => kept.get(name));
  const output = await gitBytes(place, ['cat-file', '--batch'], `${names.join('\n')}\n`);
  if (kept.size >= MAX_KEPT_BLOBS) kept.clear();
  let offset = 0;
  return names.map(() => {
    const headerEnd = output.indexOf('\n', offset);
    const [, id = '', type, size] = /^([\da-f]+) (\w+) (\d+)$/.exec(output.toString('utf8', offset, headerEnd)) ?? [];
    offset = headerEnd + 1;
    if (size === undefined) return undefined;
    const content = output.subarray(offset, offset + Number(size));
    offset += content.length + 1;
    if (type !== 'blob') return undefined;
    if (content.length <= MAX_KEPT_BYTES && kept.size < MAX_KEPT_BLOBS) kept.set(id, Buffer.from(content));
    return content;
  });
}

export async function readTexts(place: GitPlace, names: readonly string[]): Promise<(string | undefined)[]> {
  return (await readBlobs(place, names)).map((blob) => blob && decodeText(blob));
}

export async function blobSizes(place: GitPlace, ids: readonly string[]): Promise<number[]> {
  if (ids.length === 0) return [];
  return (await git(place, ['cat-file', '--batch-check=%(objectsize)'], `${ids.join('\n')}\n`)).split('\n').map(Number);
}
