import { lstatSync, realpathSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { MIB } from '../base/files.ts';
import { ifShown } from './census.ts';
import type { Fork } from './fork.ts';

interface Room {
  readonly bytes: number;
  readonly files: number;
}

/** More than a fast disk takes between two looks. */
const RESERVE: Room = { bytes: 1024 * MIB, files: 100_000 };

/**
 * Tells whether the disk of `folder` is about to run out. One that is short of room already may lose half of the
 * most that it has had, so that small commands still work on it. A disk that reports nothing never runs out.
 */
export function watchRoom(folder: string): () => boolean {
  const most = { bytes: 0, files: 0, ...roomIn(folder) };
  return () => {
    const now = roomIn(folder);
    if (!now) return false;
    return (['bytes', 'files'] as const).some((unit) => {
      most[unit] = Math.max(most[unit], now[unit]);
      return now[unit] < Math.min(RESERVE[unit], most[unit] / 2);
    });
  };
}

/** Removes the largest written files until the disk has room for a commit of the rest. Small ones always stay. */
export async function dropUnstorable(fork: Fork): Promise<void> {
  const root = realpathSync(fork.writtenRoot);
  const large = (await fork.written())
    .map((path) => join(root, path))
    .map((file) => ({ file, bytes: ifShown(() => lstatSync(file).size) ?? 0 }))
    // Confined code may have put a link in the place of a folder.
    .filter(({ file, bytes }) => bytes > MIB && realpathSync(file) === file)
    .toSorted((a, b) => a.bytes - b.bytes);
  let spareBytes = (roomIn(root)?.bytes ?? Infinity) / 2;
  for (const { file, bytes } of large) {
    spareBytes -= bytes;
    if (spareBytes < 0) rmSync(file);
  }
}

function roomIn(folder: string): Room | undefined {
  const disk = ifShown(() => statfsSync(folder));
  return disk && { bytes: disk.bavail * disk.bsize, files: disk.ffree };
}
