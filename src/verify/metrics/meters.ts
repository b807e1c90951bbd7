import { posix } from 'node:path';
import type { TreeFiles } from '../../project/tree-files.ts';

const METER_NAME = /count|metric|measur|size|coverage|bench|stats|score/i;
const PRODUCT_FOLDER = /^(\.$|(src|lib|app)(\/|$))/;
/** `-f` names a program or patterns for these, and `-c` the settings of a linter. */
const NAMED_SETTINGS =
  /\b(?:[gm]?awk|jq|sed|grep|rg)\b[^|;&\n]*? -f +([\w./-]+)|lint\b[^|;&\n]*? (?:-c|--ignore-path)[ =]+([\w./-]+)/g;
const MAX_HELPERS = 50;

/** Whether a file that a metric runs is there to measure, wherever it lies. */
export function isMeter(path: string): boolean {
  return METER_NAME.test(posix.basename(path));
}

export function settingsNamedIn(text: string): string[] {
  return [...text.matchAll(NAMED_SETTINGS)].map(([, program, settings]) => posix.normalize(program ?? settings ?? ''));
}

/** The scripts, with the helpers that they import. What they import of the product is what they measure. */
export async function withHelpers(scripts: readonly string[], base: TreeFiles): Promise<Set<string>> {
  const found = new Set(scripts);
  for (const script of found) {
    const text = await base.text(script);
    if (found.size > MAX_HELPERS || !text || !/\b(import|require)\b/.test(text)) continue;
    const [{ parse }, { importedPaths }] = await Promise.all([
      import('../syntax/parse.ts'),
      import('../syntax/imports.ts'),
    ]);
    const parsed = await parse(script, text);
    if (!parsed) continue;
    const folder = posix.dirname(script);
    const imported = importedPaths(parsed, base.entries);
    const isHelper = (path: string): boolean =>
      PRODUCT_FOLDER.test(folder) ? posix.dirname(path) === folder && isMeter(path) : path.startsWith(`${folder}/`);
    for (const path of imported.filter(isHelper)) found.add(path);
  }
  return found;
}
