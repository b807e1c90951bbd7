import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { ifPresent } from '../base/files.ts';
import { withScratch } from '../base/folders.ts';
import { git, gitBytes, gitRecords, nulSeparated, withEnv, type GitPlace } from './git.ts';
import type { Repository } from './repository.ts';
import type { PathEntry } from './trees.ts';

/** The user's settings for their own checkout that would be wrong for a folder of ours. */
const OWN_FOLDER = [
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'index.sparse=false',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

/** Git on a folder of Ratchet's, with the repository's objects and a private index. No `.git` in it is ever used. */
export function folderPlace(repo: Repository, folder: string, index: string): GitPlace {
  return { cwd: folder, env: { ...repo.env, GIT_DIR: repo.gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index } };
}

/** Makes the folder hold exactly `tree`, but for paths that match the `kept` ignore patterns. */
export async function resetFolder(place: GitPlace, tree: string, kept: readonly string[] = []): Promise<void> {
  await git(place, [...OWN_FOLDER, 'read-tree', '--reset', '-u', tree]);
  await git(place, [...OWN_FOLDER, 'clean', '-ffdxq', ...kept.map((pattern) => `--exclude=${pattern}`)]);
}

export async function addToIndex(place: GitPlace, entries: readonly PathEntry[]): Promise<void> {
  if (entries.length === 0) return;
  const records = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`);
  await git(place, [...OWN_FOLDER, 'update-index', '-z', '--index-info'], nulSeparated(records));
}

/** Writes the index's files below `target`, converted as the attributes in the place's own folder say. */
export async function exportIndex(place: GitPlace, target: string): Promise<void> {
  await git(place, [...OWN_FOLDER, 'checkout-index', '--all', '--force', `--prefix=${target}/`]);
}

function listNewFiles(unwanted: readonly string[]): string[] {
  return ['ls-files', '-z', '--others', '--exclude-standard', ...unwanted.flatMap((pattern) => ['-x', pattern])];
}

/** Like `git add --all`, leaving out new files that match the `unwanted` ignore patterns, and nested repositories. */
export async function stageAll(place: GitPlace, unwanted: readonly string[]): Promise<void> {
  const ask = [...listNewFiles(unwanted), '--modified'];
  // Latin-1 hands every byte back, also of a name that is not UTF-8.
  const listed = (await gitBytes(place, ask)).toString('latin1').split('\0');
  const paths = listed.filter((path) => path !== '' && !path.endsWith('/'));
  if (paths.length === 0) return;
  // Tracked paths come last in the listing. Updating them first clears the way for a folder that replaced a file.
  const update = ['-c', 'core.splitIndex=false', 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  await git(place, update, Buffer.from(nulSeparated(paths.toReversed()), 'latin1'));
}

export async function listIndex(place: GitPlace): Promise<PathEntry[]> {
  return (await gitRecords(place, ['ls-files', '-z', '--stage'])).map((record) => {
    const [mode = '', id = ''] = record.split(' ');
    return { mode, id, path: record.slice(record.indexOf('\t') + 1) };
  });
}

export function writeIndexTree(place: GitPlace): Promise<string> {
  return git(place, ['write-tree']);
}

/** The checkout as a tree, untracked files included. The user's index is only copied. */
export function snapshotCheckout(repo: Repository, unwanted: readonly string[]): Promise<string> {
  return withScratch(repo.stateDir, async (scratch) => {
    const index = join(scratch, 'index');
    // Git compares the index's own time with its entries' to notice an edit made within the same second.
    await ifPresent(cp(join(repo.gitDir, 'index'), index, { preserveTimestamps: true }));
    const place = withEnv(repo, { GIT_INDEX_FILE: index });
    await stageAll(place, unwanted);
    return writeIndexTree(place);
  });
}

/** What git does not track, ignored or not. A folder with nothing tracked in it is listed once, without a slash. */
export async function untrackedPaths(place: GitPlace): Promise<string[]> {
  const paths = await gitRecords(place, ['ls-files', '-z', '--others', '--directory']);
  return paths.map((path) => path.replace(/\/$/, ''));
}

/** An ignore pattern for exactly this path. */
export function ignorePatternFor(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, String.raw`\$&`)}`;
}

/** Tracked files that differ from HEAD, and files that git neither tracks nor ignores: all, or those at or below `within`. */
export async function uncommittedPaths(
  repo: Repository,
  unwanted: readonly string[],
  within = '.',
): Promise<{ changed: string[]; untracked: string[] }> {
  const [status, untracked] = await Promise.all([
    gitRecords(repo, [
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      '--untracked-files=no',
      '--ignore-submodules=untracked',
      within,
    ]),
    gitRecords(repo, [...listNewFiles(unwanted), within]),
  ]);
  return { changed: status.map((record) => record.slice(3)), untracked };
}
