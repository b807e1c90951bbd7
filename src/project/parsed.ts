import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buildId } from '../base/assets.ts';
import { digest } from '../base/digest.ts';
import { writeAtomically } from '../base/files.ts';
import { evict } from '../base/folders.ts';

const KEPT_ENTRIES = 20;

/**
 * What `parse` makes of the files that `key` stands for, as plain data. It is kept on disk, since loading the parsers
 * costs more than all else in a short command. An entry that cannot be read or written is only a miss.
 */
export async function parsedOnce<Value>(stateDir: string, key: unknown, parse: () => Promise<Value>): Promise<Value> {
  const folder = join(stateDir, 'parsed');
  const file = join(folder, `${digest([buildId(), key])}.json`);
  const known = await readFile(file, 'utf8')
    .then((text) => JSON.parse(text) as Value)
    .catch(() => undefined);
  if (known !== undefined) return known;
  const text = JSON.stringify(await parse());
  await writeAtomically(file, text)
    .then(() => evict(folder, KEPT_ENTRIES))
    .catch(() => undefined);
  return JSON.parse(text) as Value;
}
