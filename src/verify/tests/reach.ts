import { builtinModules } from 'node:module';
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

/** Whether what is new in a test file could, by itself, act on a test in another. */
export function reachesOut(change: Pick<FileChange, 'oldText' | 'newText'>, sharesBuiltins: boolean): boolean {
  const outside = sharesBuiltins ? OUTSIDE_OR_BUILTIN : OUTSIDE;
  const { newText = '' } = change;
  // The names that an import of several lines binds are not followed.
  const isUnfollowed = newText.match(/^\}.*/gm)?.some((line) => outside.test(line));
  return isUnfollowed || addedLines(change).some(drawsIn(outside, newText));
}
