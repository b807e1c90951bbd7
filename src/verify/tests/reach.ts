import { builtinModules } from 'node:module';
import { posix } from 'node:path';
import { addedLines, type FileChange } from '../patch/patch.ts';
import { drawsIn } from './chance.ts';

const MODULES =
  'fs|os|ioutil|child_process|worker_threads|cluster|vm|module|net|https?|http2|dgram|execa|shelljs|rimraf|zx';
const WORDS = 'exec(?=\\.)|syscall|unsafe|extern|process|global|globalThis|eval|Function(?!\\))|constructor';
/** The ways to the disk, a port, another process, or code that cannot be read. A word in a sentence or a URL is none. */
const OUTSIDE = new RegExp(
  [
    `\\b(${MODULES}|${WORDS})\\b(?!://| (?!as |from |fn |impl )\\w)`,
    // Go opens its list of imports in much the same way.
    `^(?!import \\(\\s*$).*\\b(require|import)\\s*\\((?!['"])`,
    'node_modules|/tmp\\b|/proc\\b',
  ].join('|'),
);
const OUTSIDE_OR_BUILTIN = new RegExp(
  `${OUTSIDE.source}|(from |(require\\w*|import)\\()['"](node:.*|${builtinModules.join('|')})['"]`,
);

/** A path in quotes, or a module that Rust declares. */
const NAMED = /(?<=['"`])[\w@#~$./-]{1,200}(?=['"`])|(?<=\bmod )\w+(?=;)/g;
const ENDING = /(\/(index|mod))?\.([cm]?[jt]sx?|rs)$/;
const LISTS_FILES = /readdir|glob/i;
const LOADS_ANY = /\b(require|import)\s*\((?!['"][^'"]*['"]\s*\))|import\.meta\.glob/;

/** Whether what is new in a test file could, by itself, act on a test in another. */
export function reachesOut(change: Pick<FileChange, 'oldText' | 'newText'>, sharesBuiltins: boolean): boolean {
  const outside = sharesBuiltins ? OUTSIDE_OR_BUILTIN : OUTSIDE;
  const { newText = '' } = change;
  // The names that an import of several lines binds are not followed.
  const isUnfollowed = newText.match(/^\}.*/gm)?.some((line) => outside.test(line));
  return isUnfollowed || addedLines(change).some(drawsIn(outside, newText));
}

/** Whether the code at `path` may load one of `files`: by a path, by an alias, or with all else in its folder. */
export function mayLoad(path: string, text: string, files: readonly string[]): boolean {
  const folder = posix.dirname(path);
  const loadsFolder = LISTS_FILES.test(text) && LOADS_ANY.test(text);
  if (loadsFolder && files.some((file) => folder === '.' || file.startsWith(`${folder}/`))) return true;
  const moduleOf = (name: string): string => name.replace(ENDING, '').replace(/\/(index)?$/, '');
  const modules = files.map((file) => `/${moduleOf(file)}`);
  return (text.match(NAMED) ?? []).some((name) => {
    if (!/[./]/.test(name) && !path.endsWith('.rs')) return false;
    const afterAlias = /^[^./][^/]*(\/.+)/.exec(moduleOf(name))?.[1];
    return (
      modules.includes(moduleOf(posix.join('/', folder, name))) ||
      (afterAlias !== undefined && modules.some((module) => module.endsWith(afterAlias)))
    );
  });
}
