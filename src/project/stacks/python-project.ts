import { posix } from 'node:path';
import type { TreeFiles } from '../tree-files.ts';

const BESIDE_PRODUCT = /(^|\/)(tests?|testing|examples?|docs?|fixtures|templates?|vendor)(\/|$)/;
/** The files that make a folder a project, and how each gives its name. */
const NAME_IN: Readonly<Record<string, RegExp>> = {
  'pyproject.toml': /(?<=^ ?name ?= ?["'])[\w.-]+/gm,
  'setup.cfg': /(?<=^name ?[=:] ?)[\w.-]+/gm,
  'setup.py': /(?<=\bname ?= ?["'])[\w.-]+/g,
};
const COMPUTED_NAME = /\bname ?=(?! ?["'][\w.-]+["']\s*[,)\n])/;

/**
 * The folders that an editable install would put on Python's path, and the names under which their projects would be
 * installed. Without the folders, tests import nothing, or a released copy that happens to be installed.
 */
export async function readPythonProject(files: TreeFiles): Promise<{ folders: string[]; names: string[] | undefined }> {
  const folders = importFolders(files);
  const projects = new Set(['.', ...folders.map((folder) => posix.dirname(folder))]);
  const names = await Promise.all([...projects].map((project) => namesOf(files, project)));
  return { folders, names: names.every((each) => each !== undefined) ? names.flat() : undefined };
}

function packagingOf(files: TreeFiles, project: string): string[] {
  return Object.keys(NAME_IN).filter((name) => files.has(posix.join(project, name)));
}

function importFolders(files: TreeFiles): string[] {
  const isPackaged = (folder: string): boolean => packagingOf(files, folder).length > 0;
  const folders = [...files.entries.keys()].flatMap((path) => {
    if (!path.endsWith('.py')) return [];
    if (/^[^/]+\/__init__\.py$/.test(path)) return isPackaged('.') && !BESIDE_PRODUCT.test(path) ? '.' : [];
    const [, project = '', layout] = /^((?:[^/]+\/)*?)(src|lib)\//.exec(path) ?? [];
    const isLayout = layout && !BESIDE_PRODUCT.test(project) && !files.has(`${project}${layout}/__init__.py`);
    return isLayout && isPackaged(project) ? project + layout : [];
  });
  return [...new Set(folders)];
}

/** Undefined where the project has a name that cannot be read. One whose files only hold settings has none. */
async function namesOf(files: TreeFiles, project: string): Promise<string[] | undefined> {
  const names: string[] = [];
  let isPackage = false;
  for (const file of packagingOf(files, project)) {
    const text = ((await files.text(posix.join(project, file))) ?? '').replace(/[ \t]+/g, ' ');
    if (file === 'setup.py' && COMPUTED_NAME.test(text)) return undefined;
    isPackage ||= file === 'setup.py' || /^ ?\[(project|build-system|metadata)\]/m.test(text);
    names.push(...(text.match(NAME_IN[file] ?? '') ?? []));
  }
  return isPackage && names.length === 0 ? undefined : names;
}
