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
const TOP_MODULE = /^(?:src\/|lib\/)?(\w+)(?:(\.py)|\/.*\.py)$/;
/** A list in Python or TOML, or the indented lines of `setup.cfg`. */
const REQUIREMENTS =
  /(?<=\b(?:install_requires|dependencies) {0,9}=)(?: *\[(?:[^[\]]|\[[^[\]]*\])*|(?:\r?\n[ \t].*)+)/g;
const REQUIRED_NAME = /(?<=^[ \t]{0,20}|["'])\w[\w.]*(?=\s*($|["'<>=!~;[]))/gm;

/**
 * The folders that an editable install would put on Python's path, and the names under which their projects would be
 * installed. Without the folders, tests import nothing, or a released copy that happens to be installed.
 */
export async function readPythonProject(files: TreeFiles): Promise<{ folders: string[]; names: string[] }> {
  const folders = importFolders(files);
  const projects = new Set(['.', ...folders.map((folder) => posix.dirname(folder))]);
  const names = await Promise.all([...projects].map((project) => namesOf(files, project)));
  return { folders, names: names.flat() };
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

/** A project whose files only hold settings has none. Where its name cannot be read, its modules stand for it. */
async function namesOf(files: TreeFiles, project: string): Promise<string[]> {
  const names: string[] = [];
  let isPackage = false;
  for (const file of packagingOf(files, project)) {
    const text = ((await files.text(posix.join(project, file))) ?? '').replace(/[ \t]+/g, ' ');
    if (file === 'setup.py' && COMPUTED_NAME.test(text)) return shippedModules(files, project);
    isPackage ||= file === 'setup.py' || /^ ?\[(project|build-system|metadata)\]/m.test(text);
    names.push(...(text.match(NAME_IN[file] ?? '') ?? []));
  }
  return isPackage && names.length === 0 ? shippedModules(files, project) : names;
}

/** What a release of the project may hold: not a module that it requires, nor a lone file where it ships packages. */
async function shippedModules(files: TreeFiles, project: string): Promise<string[]> {
  const paths = [...packagingOf(files, project), 'requirements.txt'].map((file) => posix.join(project, file));
  const texts = await files.texts(paths);
  const packaging = texts.slice(0, -1).join('\n');
  // A list that the packaging does not read may come from `pip freeze`, and name the project's own release.
  const fromFile = packaging.includes('requirements') ? (texts.at(-1) ?? '') : '';
  const listed = [...(packaging.match(REQUIREMENTS) ?? []), fromFile].join('\n');
  const required = new Set(listed.toLowerCase().replaceAll('-', '_').match(REQUIRED_NAME));
  const shipsFiles = /py[-_]modules/.test(packaging) || !/\bpackages\b/.test(packaging);
  const prefix = project === '.' ? '' : `${project}/`;
  const modules = [...files.entries.keys()].flatMap((path) => {
    const [, name, isFile] = (path.startsWith(prefix) && TOP_MODULE.exec(path.slice(prefix.length))) || [];
    return name && (shipsFiles || !isFile) && !required.has(name.toLowerCase()) ? name : [];
  });
  return [...new Set(modules)].filter((name) => !BESIDE_PRODUCT.test(name));
}
