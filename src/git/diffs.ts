import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withScratch } from '../base/folders.ts';
import { lastLines } from '../base/text.ts';
import { git, gitBytes, gitFailure, gitRecords, treeRecords, tryGit, withEnv, type GitPlace } from './git.ts';
import { readingsOf } from './patch-readings.ts';
import type { Repository } from './repository.ts';
import { readBlobs } from './blobs.ts';
import { MODE, type Entry } from './trees.ts';

/** One path that differs between two trees. A rename is a removal and an addition. */
export interface Change {
  readonly path: string;
  readonly before: Entry | undefined;
  readonly after: Entry | undefined;
}

const PLAIN = ['diff-tree', '-r', '--no-ext-diff', '--no-textconv', '--no-color', '--ignore-submodules=none'];

/** With `folders`, the folders that differ are listed too. */
export async function diffTrees(place: GitPlace, from: string, to: string, folders = false): Promise<Change[]> {
  if (from === to) return [];
  const records = await treeRecords(place, [...PLAIN, '-z', '--no-renames', '-t'], [from, to]);
  const entry = (mode = '', id = ''): Entry | undefined => (mode === '000000' ? undefined : { mode, id });
  const changes: Change[] = [];
  for (let index = 0; index < records.length; index += 2) {
    const [modeBefore, modeAfter, idBefore, idAfter] = (records[index] ?? '').slice(1).split(' ');
    const path = records[index + 1] ?? '';
    if (!folders && (modeBefore === MODE.folder || modeAfter === MODE.folder)) continue;
    changes.push({ path, before: entry(modeBefore, idBefore), after: entry(modeAfter, idAfter) });
  }
  return changes;
}

/** Added plus removed lines by path. A file that only moved counts nothing. */
export async function changedLines(place: GitPlace, from: string, to: string): Promise<Map<string, number>> {
  const records = await gitRecords(place, [...PLAIN, '-z', '--numstat', '--find-renames', from, to]);
  const lines = new Map<string, number>();
  for (let index = 0; index < records.length; index += 1) {
    const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(records[index] ?? '') ?? [];
    // A rename's two paths follow as records of their own.
    lines.set(path || (records[(index += 2)] ?? ''), (Number(added) || 0) + (Number(removed) || 0));
  }
  return lines;
}

export function patchBetween(place: GitPlace, from: string, to: string): Promise<Buffer> {
  return gitBytes(place, [...PLAIN, '--patch', '--binary', '--find-renames', from, to]);
}

export function statBetween(place: GitPlace, from: string, to: string): Promise<string> {
  return git(place, [...PLAIN, '--stat=100,70,40', '--find-renames', from, to]);
}

/** Git with a temporary index that holds `tree`. */
function withIndexOf<T>(repo: Repository, tree: string, use: (place: GitPlace) => Promise<T>): Promise<T> {
  return withScratch(repo.stateDir, async (scratch) => {
    const place = withEnv(repo, { GIT_INDEX_FILE: join(scratch, 'index') });
    await git(place, ['-c', 'core.splitIndex=false', 'read-tree', tree]);
    return use(place);
  });
}

export type Combined = { readonly tree: string } | { readonly problem: string };

export function applyPatch(repo: Repository, tree: string, patch: Buffer): Promise<Combined> {
  if (patch.toString().trim() === '') return Promise.resolve({ tree });
  return withIndexOf(repo, tree, async (place) => {
    let problem: string | undefined;
    for (const { flags, input } of readingsOf(patch)) {
      const { status, stderr } = await tryGit(place, ['apply', '--cached', '--whitespace=nowarn', ...flags], input);
      if (status === 0) return { tree: await git(place, ['write-tree']) };
      problem ??= lastLines(stderr, 6);
    }
    return { problem: problem ?? '' };
  });
}

/** Merges two commits without touching any checkout. */
export async function mergeCommits(repo: Repository, ours: string, theirs: string): Promise<Combined> {
  const { tree, isClean, conflicts } = await mergeWithMarkers(repo, ours, theirs);
  return isClean ? { tree } : { problem: conflicts.join(', ') };
}

/** The same, but it gives a tree also where files conflict, with markers in them. */
export async function mergeWithMarkers(
  repo: Repository,
  ours: string,
  theirs: string,
): Promise<{ tree: string; isClean: boolean; conflicts: string[] }> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const merged = await tryGit(repo, args);
  const [tree, ...conflicts] = merged.stdout.toString().split('\0').filter(Boolean);
  if (merged.status > 1 || !tree) throw gitFailure(args, merged);
  return { tree, isClean: merged.status === 0, conflicts };
}

/** Those of the paths that `.gitattributes` in `tree` marks as generated. */
export function generatedPaths(repo: Repository, tree: string, paths: readonly string[]): Promise<string[]> {
  return withIndexOf(repo, tree, async (place) => {
    const ask = ['check-attr', '--cached', '-z', '--stdin', 'linguist-generated'];
    const records = await gitRecords(place, ask, paths.join('\0'));
    return records.filter((_, index) => index % 3 === 0 && ['set', 'true'].includes(records[index + 2] ?? ''));
  });
}

/** Merges three blobs (ours, their common version, theirs), keeping both sides of a conflict. */
export function mergeTexts(repo: Repository, ids: readonly [string, string, string]): Promise<Buffer> {
  return withScratch(repo.stateDir, async (scratch) => {
    const files = ids.map((_, index) => join(scratch, String(index)));
    const blobs = await readBlobs(repo, ids);
    await Promise.all(files.map((file, index) => writeFile(file, blobs[index] ?? '')));
    const merged = await tryGit(repo, ['merge-file', '--stdout', '--union', ...files]);
    // What is not text cannot be merged, and ours stands.
    return merged.status === 0 ? merged.stdout : (blobs[0] ?? Buffer.alloc(0));
  });
}
