import { constants, copyFileSync, lstatSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeFolder } from '../base/files.ts';

const EXACTLY = { bigint: true, throwIfNoEntry: false } as const;

/** When a path's content or attributes last changed. No process can set this time. */
export function changedNs(path: string): bigint | undefined {
  return lstatSync(path, EXACTLY)?.ctimeNs;
}

/** Mirrors `source` to `path` below `root`, unless a candidate's link or file is in the way and could lead out. */
export async function mirrorInto(root: string, path: string, source: string, sinceNs = 0n): Promise<void> {
  let folder = root;
  for (const name of dirname(path).split('/')) {
    folder = join(folder, name);
    const found = lstatSync(folder, EXACTLY);
    if (!found) mkdirSync(folder);
    else if (!found.isDirectory()) return;
  }
  await mirror(source, join(root, path), sinceNs);
}

/** Makes `target` a copy of `source` again, keeping what neither side has changed since `sinceNs`. */
async function mirror(source: string, target: string, sinceNs: bigint, isTop = true): Promise<void> {
  const [wanted, present] = [lstatSync(source, EXACTLY), lstatSync(target, EXACTLY)];
  const isUnchanged = wanted && present && wanted.ctimeNs <= sinceNs && present.ctimeNs <= sinceNs;
  if (wanted?.isDirectory() && present?.isDirectory()) {
    // Files keep their times when their folder is renamed, so nothing in a changed folder is trusted.
    const trustedNs = isUnchanged || isTop ? sinceNs : 0n;
    for (const name of new Set([...readdirSync(source), ...readdirSync(target)])) {
      await mirror(join(source, name), join(target, name), trustedNs, false);
    }
    return;
  }
  if (isUnchanged) return;
  if (present) await removeFolder(target);
  if (wanted?.isDirectory()) {
    mkdirSync(target, { recursive: true });
    await mirror(source, target, 0n);
  } else if (wanted?.isSymbolicLink()) {
    symlinkSync(readlinkSync(source), target);
  } else if (wanted?.isFile()) {
    copyFileSync(source, target, constants.COPYFILE_FICLONE);
  }
}
