import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { hasErrorCode } from '../../base/errors.ts';
import { MIB, decodeText, isInside, readUntrusted } from '../../base/files.ts';
import type { Project } from '../../project/project.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import type { Attachment } from '../../sandbox/fork.ts';
import type { Verifier } from '../../verify/verifier.ts';
import type { Ecosystem } from '../symptoms.ts';

const MAX_FOLDERS = 500;
const MAX_FILES = 3000;
const UNDOCUMENTING = /^(\..*|node_modules|__pycache__|_?vendor|(__)?tests?(__)?|testdata|examples?|benches|internal)$/;

/** A tree, with the dependencies that it is graded with. */
export interface Setting {
  readonly project: Project;
  readonly verifier: Verifier;
  readonly files: TreeFiles;
  readonly attachments: readonly Attachment[];
}

/** A file that may be read only where it really lies below `root`. */
export interface PackageFile {
  readonly root: string;
  readonly path: string;
}

export interface InstalledPackage {
  readonly ecosystem: Ecosystem;
  readonly name: string;
  /** The name by which it is imported, where that is another. */
  readonly importedAs?: string;
  readonly version: string;
  /** What its manifest says of how it is imported. */
  readonly facts: readonly string[];
  /** The code of the module that was asked for, and all code, the nearest first. */
  readonly entries: readonly PackageFile[];
  readonly code: readonly PackageFile[];
  readonly guides: readonly PackageFile[];
}

/** Finds the package that `module` names, for a file in the folder `from` of the tree. */
export type Finder = (setting: Setting, module: string, from: string) => Promise<InstalledPackage | undefined>;

export async function readText({ root, path }: PackageFile): Promise<string> {
  return decodeText((await readUntrusted(root, path, MIB)) ?? new Uint8Array());
}

/** The real place of a folder, unless it is missing or a link leads it out of all the `bounds`. */
export async function confined(folder: string, bounds: readonly string[]): Promise<string | undefined> {
  const [real, ...realBounds] = await Promise.all([folder, ...bounds].map((path) => ifReadable(realpath(path))));
  return real && realBounds.some((bound) => bound && isInside(bound, real)) ? real : undefined;
}

/** The names in a folder below `root`. */
export async function namesIn(root: string, folder = '.'): Promise<string[]> {
  const real = await confined(join(root, folder), [root]);
  return ((real && (await ifReadable(readdir(real)))) || []).toSorted();
}

/** The files below a folder of `root`, shallowest first, following no link. */
export async function filesIn(root: string, start = '.'): Promise<PackageFile[]> {
  const files: PackageFile[] = [];
  const folders = (await confined(join(root, start), [root])) ? [start] : [];
  for (const folder of folders) {
    const entries = (await ifReadable(readdir(join(root, folder), { withFileTypes: true }))) ?? [];
    for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.isFile()) files.push({ root, path });
      else if (entry.isDirectory() && !UNDOCUMENTING.test(entry.name) && folders.length < MAX_FOLDERS)
        folders.push(path);
    }
    if (files.length >= MAX_FILES) break;
  }
  return files.slice(0, MAX_FILES);
}

/** READMEs, changelogs and the pages of a docs folder. */
export function guidesAmong(files: readonly PackageFile[]): PackageFile[] {
  const guide =
    /^(readme|change(s|log)|history|news|releases?|migrat\w+|upgrad\w+|api)([-_][\w-]+)?(\.(md|markdown|rst|txt))?$|^docs?\/.*\.(md|rst)$/i;
  const translation = /^readme[-_][a-z]{2}\b/i;
  return files.filter(({ path }) => guide.test(path) && !translation.test(path));
}

async function ifReadable<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'ENAMETOOLONG')) return undefined;
    throw error;
  }
}
