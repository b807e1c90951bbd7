import { posix } from 'node:path';
import { once } from '../../base/memo.ts';
import { IMPORT_STATEMENTS, type Imported, importsIn, stringValue } from './import-names.ts';
import { callOf, field, find, parts } from './nodes.ts';
import type { Language, Parsed } from './parse.ts';

export interface Paths {
  has(path: string): boolean;
  keys(): Iterable<string>;
}

interface Files {
  readonly has: (path: string) => boolean;
  readonly all: () => readonly string[];
}

type Resolver = (parsed: Parsed, imports: readonly Imported[], files: Files) => (string | undefined)[];

const SCRIPT_ENDINGS = ['.js', '.ts', '.tsx', '.jsx', '.mjs', '.mts', '.cjs', '.cts'];

/** The folders around a path, innermost first, ending with `.`. */
function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' || folder === path ? ['.'] : [folder, ...foldersAbove(folder)];
}

function firstPresent(stems: readonly string[], endings: readonly string[], files: Files): string | undefined {
  return stems.flatMap((stem) => endings.map((ending) => posix.normalize(stem + ending))).find(files.has);
}

const javascript: Resolver = ({ path, root }, imports, files) => {
  const loaded = find(root, ['call_expression', 'export_statement']).map((node) => {
    const call = callOf(node);
    return stringValue(/^(require|import)$/.test(call?.name ?? '') ? call?.args[0] : field(node, 'source'));
  });
  const endings = ['', ...SCRIPT_ENDINGS, ...SCRIPT_ENDINGS.map((ending) => `/index${ending}`)];
  return [...imports.map(({ module }) => module), ...loaded].map((module = '') => {
    if (/^[@~]\//.test(module))
      return firstPresent(
        foldersAbove(path).map((folder) => `${folder}/src/${module.slice(2)}`),
        endings,
        files,
      );
    if (!/^\.\.?(\/|$)/.test(module)) return undefined;
    const target = posix.join(posix.dirname(path), module).replace(/\/$/, '');
    const stem = target.replace(/\.[cm]?jsx?$/, '');
    // A package's main file is named in a manifest that is not read here, so its usual places stand in.
    const guesses = [`${target}/src`, `${target}/lib`, stem.replace(/(^|\/)(dist|build|lib)(?=\/|$)/, '$1src')];
    return firstPresent([target, stem, ...guesses], endings, files);
  });
};

const python: Resolver = ({ path }, imports, files) => {
  const folders = foldersAbove(path);
  // A package's own folder is not on the import path.
  const roots = folders.flatMap((folder) => [
    ...(folder !== '.' && files.has(`${folder}/__init__.py`) ? [] : [folder]),
    `${folder}/src`,
    `${folder}/lib`,
  ]);
  return imports.flatMap(({ module, name }) => {
    const dots = /^\.*/.exec(module)?.[0].length ?? 0;
    const starts = dots > 0 ? folders.slice(dots - 1, dots) : roots;
    const inner = module.slice(dots).replaceAll('.', '/');
    return [inner, ...(name ? [`${inner}/${name}`] : [])].map((target) =>
      firstPresent(
        starts.map((start) => posix.join(start, target)),
        ['.py', '/__init__.py'],
        files,
      ),
    );
  });
};

const go: Resolver = ({ path }, imports, files) => {
  const root = foldersAbove(path).find((folder) => files.has(posix.join(folder, 'go.mod'))) ?? '.';
  const sources = files.all().filter((file) => file.endsWith('.go') && !file.endsWith('_test.go'));
  const packages = new Set(sources.map((file) => posix.dirname(file)));
  const imported = imports.map(({ module }) => {
    const segments = module.split('/');
    const tails = segments.slice(1).map((_, index) => posix.join(root, ...segments.slice(index + 1)));
    return tails.find((folder) => packages.has(folder));
  });
  return [posix.dirname(path), ...imported].flatMap((folder) =>
    sources.filter((file) => posix.dirname(file) === folder),
  );
};

const rust: Resolver = ({ path, root }, imports, files) => {
  const crate = foldersAbove(path).find((folder) => files.has(posix.join(folder, 'Cargo.toml'))) ?? '.';
  const own = path.replace(/(\/(mod|lib|main))?\.rs$/, '');
  const endings = ['.rs', '/mod.rs', '/lib.rs', '/main.rs'];
  const declared = find(root, 'mod_item')
    .filter((item) => !field(item, 'body'))
    .map((item) => field(item, 'name')?.text)
    .map((name) => firstPresent([`${own}/${name}`, `${posix.dirname(path)}/${name}`], endings, files));
  const used = imports.map(({ module, name }) => {
    const [first = '', ...rest] = `${module}::${name}`.split('::');
    if (/^(std|core|alloc)$/.test(first)) return undefined;
    const start = first === 'self' ? own : first === 'super' ? posix.dirname(own) : `${crate}/src`;
    const stems = [...rest.map((_, index) => posix.join(start, ...rest.slice(0, rest.length - index))), start];
    return firstPresent(stems, endings, files);
  });
  return [...declared, ...used];
};

const java: Resolver = ({ root }, imports, files) => {
  const own = parts(find(root, 'package_declaration')[0]).at(-1)?.text ?? '';
  const mentioned = new Set(find(root, ['identifier', 'type_identifier']).map(({ text }) => text));
  const classes = new Set([
    ...imports.flatMap(({ module, name }) => [module, `${module}.${name}`]),
    ...[own, ...imports.filter(({ name }) => name === '*').map(({ module }) => module)].flatMap((module) =>
      [...mentioned].map((name) => (module ? `${module}.${name}` : name)),
    ),
  ]);
  return files.all().filter((file) => {
    const segments = file.slice(0, -'.java'.length).split('/');
    return file.endsWith('.java') && segments.some((_, index) => classes.has(segments.slice(index).join('.')));
  });
};

const RESOLVERS: Readonly<Record<Language, Resolver>> = { javascript, python, go, rust, java };

/** The repository's files that a file imports, as far as its text and their paths tell. */
export function importedPaths(parsed: Parsed, paths: Paths): string[] {
  const imports = find(parsed.root, IMPORT_STATEMENTS).flatMap(importsIn);
  const files: Files = { has: (path) => paths.has(path), all: once(() => [...paths.keys()]) };
  const found = RESOLVERS[parsed.language](parsed, imports, files);
  return [...new Set(found)].filter((path): path is string => path !== undefined && path !== parsed.path);
}
