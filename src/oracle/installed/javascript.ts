import { basename, dirname, join, posix } from 'node:path';
import { isInside } from '../../base/files.ts';
import { clip } from '../../base/text.ts';
import { parsePackageJson, tableOf, type PackageJson } from '../../project/stacks/package-json.ts';
import { confined, filesIn, guidesAmong, readText, type Finder, type PackageFile, type Setting } from './package.ts';

const SPECIFIER = /^((?:@[\w.-]+\/)?\w[\w.-]*)(?:\/(.*))?$/;
const DECLARATIONS = /\.d\.[cm]?ts$/;
const SCRIPT = /(?<!\.min)\.[cm]?js$/;

export const findNodePackage: Finder = async (setting, module, from) => {
  const [, name, subpath = ''] = SPECIFIER.exec(module) ?? [];
  const own = name && (await open(setting, name, from));
  if (!own) return undefined;
  const hasTypes = own.files.some(({ path }) => DECLARATIONS.test(path));
  const typesName = `@types/${name.replace('@', '').replace('/', '__')}`;
  const typed = hasTypes ? own : await open(setting, typesName, from);
  const declarations = typed?.files.filter(({ path }) => DECLARATIONS.test(path)) ?? [];
  const code = typed ? declarations : own.files.filter(({ path }) => SCRIPT.test(path));
  const { manifest } = typed ?? own;
  const entry = entryOf(manifest, subpath, code) ?? entryOf(manifest, '', code);
  return {
    ecosystem: 'javascript',
    name,
    version: fieldsOf(own.manifest)['version'] ?? 'unknown',
    facts: [
      ...factsOf(name, own.manifest),
      ...(typed && !hasTypes ? [`Its types are from ${typesName} ${fieldsOf(manifest)['version']}.`] : []),
    ],
    entries: entry ? await withReexported(entry, code) : [],
    code,
    guides: guidesAmong(own.files),
  };
};

const fieldsOf = (manifest: PackageJson): Readonly<Record<string, string>> => tableOf({ top: manifest }, 'top');

/** Looks where Node would, and then among the other packages of a monorepo. */
async function open(
  { project, attachments }: Setting,
  name: string,
  from: string,
): Promise<{ manifest: PackageJson; files: PackageFile[] } | undefined> {
  const nearness = (path: string): number => (isInside(dirname(path), from) ? path.length : 0);
  const folders = attachments
    .filter(({ path }) => basename(path) === 'node_modules')
    .toSorted((a, b) => nearness(b.path) - nearness(a.path))
    .map(({ source }) => source);
  for (let above = project.repo.root; above !== dirname(above); above = dirname(above))
    folders.push(join(dirname(above), 'node_modules'));
  for (const folder of folders) {
    const root = await confined(join(folder, name), folders);
    const manifest = root && parsePackageJson(await readText({ root, path: 'package.json' }));
    if (root && manifest) return { manifest, files: await filesIn(root) };
  }
  return undefined;
}

function factsOf(name: string, manifest: PackageJson): string[] {
  const subpaths = Object.keys(subpathsOf(manifest)).map((path) => posix.join(name, path));
  const isModule = manifest['type'] === 'module' && !/"require"|\.cjs"/.test(JSON.stringify(manifest['exports'] ?? ''));
  return [
    ...(isModule ? ['It is an ES module.'] : []),
    ...(subpaths.length > 0 ? [clip(`It can be imported only as: ${subpaths.join(', ')}`, 600)] : []),
  ];
}

function subpathsOf({ exports }: PackageJson): Record<string, unknown> {
  if (!exports) return {};
  return Object.keys(exports)[0]?.startsWith('.') ? (exports as Record<string, unknown>) : { '.': exports };
}

function entryOf(manifest: PackageJson, subpath: string, code: readonly PackageFile[]): PackageFile | undefined {
  const exported = JSON.stringify(subpathsOf(manifest)[subpath ? `./${subpath}` : '.'] ?? '').match(/\.\/[^"]+/g) ?? [];
  const { types, typings, main } = fieldsOf(manifest);
  return fileAt(subpath ? [...exported, subpath] : [types, typings, ...exported, main, 'index'], code);
}

function fileAt(paths: readonly (string | undefined)[], code: readonly PackageFile[]): PackageFile | undefined {
  const stemOf = (path: string): string => posix.normalize(path).replace(/(\/index)?(\.d)?(\.[cm]?[jt]s)?$/, '');
  const byStem = new Map(code.toReversed().map((file) => [stemOf(file.path), file]));
  return (
    paths
      .map((path) => path && (code.find((file) => file.path === posix.normalize(path)) ?? byStem.get(stemOf(path))))
      .find(Boolean) || undefined
  );
}

/** A file, and those whose every export it passes on. */
async function withReexported(entry: PackageFile, code: readonly PackageFile[]): Promise<PackageFile[]> {
  const files = new Set([entry]);
  for (const file of files) {
    const passed = /(?:export \* from |(?:module\.exports = |__exportStar\()require\()["'](\.[^"']*)/g;
    for (const [, path = ''] of (await readText(file)).matchAll(passed)) {
      const next = fileAt([posix.join(posix.dirname(file.path), path)], code);
      if (next && files.size < 20) files.add(next);
    }
  }
  return [...files];
}
