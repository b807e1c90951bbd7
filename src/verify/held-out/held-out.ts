import { existsSync, realpathSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join, posix, relative } from 'node:path';
import { isInside } from '../../base/files.ts';
import type { Repository } from '../../git/repository.ts';
import { editTree, findEntries, MODE, writeBlobs, type Edit, type PathEntry } from '../../git/trees.ts';
import { projectError } from '../../project/errors.ts';
import { pathMatcher } from '../../project/patterns.ts';
import { hiddenDirChoices, type Task } from '../../project/task.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import { isGitName, walk } from '../../sandbox/walk.ts';
import { parseTestName } from '../tests/names.ts';
import { changesHeldOut, cutShared, restoreShared, shareFile, type SharedFile } from './shared-files.ts';

/** The tests that an agent never sees. */
export interface HeldOut {
  /** Laid over a tree for grading. */
  readonly files: readonly PathEntry[];
  /** The base's files that are kept from agents, and come back untouched in what lands. */
  readonly tracked: readonly PathEntry[];
  readonly shared: readonly SharedFile[];
  /** The task's `hidden_dir`. */
  readonly folder: string | undefined;
}

export async function findHeldOut(repo: Repository, base: TreeFiles, task: Task | undefined): Promise<HeldOut> {
  const folder = task && findFolder(task, repo.root);
  const folderInCheckout = folder && isInside(repo.root, folder) ? relative(repo.root, folder) : undefined;
  const laid = folder ? await storeFiles(repo, folder) : [];
  const named = (task?.hiddenTargets ?? []).map((name) => parseTestName(name).file);
  const inBase = (patterns: readonly string[]): PathEntry[] => {
    const matches = pathMatcher(patterns);
    return patterns.length === 0
      ? []
      : [...base.entries].filter(([path]) => matches(path)).map(([path, entry]) => ({ path, ...entry }));
  };
  const snapshots = named.map((file) =>
    posix.join(posix.dirname(file), '__snapshots__', `${posix.basename(file)}.snap`),
  );
  const visibleFiles = (task?.visibleTargets ?? []).map((name) => parseTestName(name).file);
  const own = inBase([...named, ...snapshots]).filter(
    ({ path }) => !(visibleFiles.includes(path) && laid.some((file) => file.path === path)),
  );
  const files = [...own, ...laid];

  const namesIn = (path: string): string[] =>
    (task?.hiddenTargets ?? []).map(parseTestName).flatMap(({ file, name }) => (file === path && name ? name : []));
  const isShared = ({ path }: PathEntry): boolean => visibleFiles.includes(path);
  const shared = await Promise.all(own.filter(isShared).map((entry) => shareFile(repo, entry, namesIn(entry.path))));
  const missing = named.find((name) => !files.some(({ path }) => pathMatcher([name])(path)));
  if (missing) {
    const message = `the held-out test ${missing} is neither tracked on the base nor under hidden_dir`;
    throw projectError('task-invalid', message, 'commit it, or put it under hidden_dir at that same path');
  }
  // Where hidden_dir has a fuller version of a tracked file, the tracked one is no secret.
  const tracked = [
    ...own.filter((entry) => !isShared(entry) && !laid.some(({ path }) => path === entry.path)),
    ...inBase(folderInCheckout ? [folderInCheckout] : []),
  ];
  return { files, tracked, shared, folder };
}

function findFolder(task: Task, checkout: string): string | undefined {
  const choices = hiddenDirChoices(task, checkout);
  const found = choices.find((choice) => existsSync(`${choice}/`));
  if (choices.length === 0 || (found && !isInside(realpathSync(found), checkout))) return found && realpathSync(found);
  const problem = found ? 'holds the repository itself' : 'is not a folder';
  throw projectError(
    'task-invalid',
    `hidden_dir ${found ?? choices[0]} ${problem}`,
    'name a folder that holds only the held-out files, relative to the task file',
  );
}

async function storeFiles(repo: Repository, folder: string): Promise<PathEntry[]> {
  const files: Omit<PathEntry, 'id'>[] = [];
  for (const { path } of walk(folder, ({ entry }) => !isGitName(entry.name) && entry.name !== '__pycache__')) {
    const found = await stat(join(folder, path));
    if (found.isFile()) files.push({ path, mode: found.mode & 0o100 ? '100755' : MODE.file });
  }
  const ids = await writeBlobs(
    repo,
    files.map(({ path }) => join(folder, path)),
  );
  return files.map((file, index) => ({ ...file, id: ids[index] as string }));
}

const put = (entries: readonly PathEntry[]): Edit[] => entries.map(({ path, ...entry }) => ({ path, entry }));

export async function withoutHeldOut(repo: Repository, { tracked, shared }: HeldOut, tree: string): Promise<string> {
  const removals = tracked.map(({ path }) => ({ path, entry: undefined }));
  return editTree(repo, tree, [...removals, ...(await cutShared(repo, tree, shared))]);
}

export async function withTrackedHeldOut(
  repo: Repository,
  { tracked, shared }: HeldOut,
  tree: string,
): Promise<string> {
  // An agent cannot know that a name is taken, so its file moves aside.
  const clashing = await findEntries(
    repo,
    tree,
    tracked.map(({ path }) => path),
  );
  const moved = clashing.map((entry) => ({ ...entry, path: entry.path.replace(/(_test)?(\.[^/]*)?$/, '_2$&') }));
  return editTree(repo, tree, [...put(moved), ...put(tracked), ...(await restoreShared(repo, tree, shared))]);
}

/** How many files' held-out tests differ between the base and a whole candidate. */
export async function countChangedHeldOut(
  repo: Repository,
  { tracked, shared }: HeldOut,
  tree: string,
): Promise<number> {
  const found = await findEntries(
    repo,
    tree,
    [...tracked, ...shared].map(({ path }) => path),
  );
  const entryAt = (path: string): PathEntry | undefined => found.find((entry) => entry.path === path);
  const inShared = await Promise.all(shared.map((file) => changesHeldOut(repo, file, entryAt(file.path))));
  return tracked.filter(({ path, id }) => entryAt(path)?.id !== id).length + inShared.filter(Boolean).length;
}

export function withAllHeldOut(repo: Repository, { files }: HeldOut, tree: string): Promise<string> {
  return editTree(repo, tree, put(files));
}
