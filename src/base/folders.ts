import { mkdir, rename, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { randomId } from './digest.ts';
import { hasErrorCode } from './errors.ts';
import { ifPresent, listFolder, removeFolder } from './files.ts';
import { livenessOf, ownId } from './owner.ts';

/** Longer than any run, so nothing that is still in use gets removed. */
const IN_USE_MS = 24 * 60 * 60 * 1000;

/** A new empty folder under `stateDir`, named for this process so that it can be swept after a crash. */
export async function makeScratch(stateDir: string): Promise<string> {
  const folder = join(stateDir, 'scratch', `${ownId()}.${randomId(4)}`);
  await mkdir(folder, { recursive: true });
  return folder;
}

export async function withScratch<T>(stateDir: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await makeScratch(stateDir);
  try {
    return await use(folder);
  } finally {
    await removeFolder(folder);
  }
}

export async function sweepScratch(stateDir: string): Promise<void> {
  const root = join(stateDir, 'scratch');
  for (const name of await listFolder(root)) {
    const liveness = livenessOf(name.split('.')[0] ?? '');
    const abandoned = liveness === 'dead' || (liveness === 'elsewhere' && (await isIdle(join(root, name))));
    if (abandoned) await removeFolder(join(root, name));
  }
}

/** The entries of a cache folder, most recently used first. */
export async function byRecency(folder: string): Promise<string[]> {
  return (await datedEntries(folder)).map(({ name }) => name);
}

async function datedEntries(folder: string): Promise<{ name: string; usedMs: number }[]> {
  const entries = await Promise.all(
    (await listFolder(folder)).map(async (name) => ({ name, usedMs: await usedMs(join(folder, name)) })),
  );
  return entries.toSorted((a, b) => b.usedMs - a.usedMs);
}

/** Marks a cache entry as used, and says whether it exists. */
export async function touch(path: string): Promise<boolean> {
  const now = new Date();
  return (await ifPresent(utimes(path, now, now).then(() => true))) ?? false;
}

/** Removes the idle entries of a cache folder beyond the `keep` most recent. */
export async function evict(folder: string, keep: number): Promise<void> {
  const idle = (await datedEntries(folder)).slice(keep).filter((entry) => Date.now() - entry.usedMs > IN_USE_MS);
  for (const { name } of idle) {
    // It may have been taken up while others were removed.
    if (await isIdle(join(folder, name))) await removeFolder(join(folder, name));
  }
}

/** Makes `folder` once. It appears whole or not at all, and never changes after, so racers are harmless. */
export async function cacheFolder(
  stateDir: string,
  folder: string,
  fill: (draft: string) => Promise<void>,
): Promise<string> {
  if (await touch(folder)) return folder;
  await withScratch(stateDir, async (scratch) => {
    const draft = join(scratch, 'draft');
    await Promise.all([mkdir(draft), mkdir(dirname(folder), { recursive: true })]);
    await fill(draft);
    await rename(draft, folder).catch((error: unknown) => {
      if (!hasErrorCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
    });
  });
  await evict(dirname(folder), 3);
  return folder;
}

async function usedMs(path: string): Promise<number> {
  return (await ifPresent(stat(path)))?.mtimeMs ?? 0;
}

async function isIdle(path: string): Promise<boolean> {
  return Date.now() - (await usedMs(path)) > IN_USE_MS;
}
