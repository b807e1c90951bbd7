import { posix } from 'node:path';
import type { Check } from '../../project/checks.ts';
import { parsePackageJson, tableOf } from '../../project/stacks/package-json.ts';
import type { TreeFiles } from '../../project/tree-files.ts';

const PACKAGE_SCRIPT = /^(?:npm|pnpm|yarn|bun) (?:run )?([\w:.-]+)$/;
const QUOTED = /'[^']*'|"[^"]*"/g;
const MAX_LINKS = 8;

/**
 * For a check that is `a && b`, or a package script that is, a check for each link. Each runs the earlier ones in
 * silence first, since they may change its folder or make its input. Empty for any other command.
 */
export async function linksOf(check: Check, base: TreeFiles): Promise<Check[]> {
  const scripts = tableOf(parsePackageJson(await base.text(posix.join(check.cwd, 'package.json'))), 'scripts');
  const name = PACKAGE_SCRIPT.exec(check.run)?.[1];
  const script = name && !(`pre${name}` in scripts) && Object.hasOwn(scripts, name) && scripts[name];
  const links = (script || check.run).trim().split(/\s*&&\s*/);
  const isPlain = (link: string): boolean => !/['"`;()\n#]|\|\||\[\[|^(set|exec|exit)\b/.test(link.replace(QUOTED, ''));
  if (links.length < 2 || links.length > MAX_LINKS || !links.every(isPlain)) return [];
  return links.map((link, index) => ({
    ...check,
    run: [...links.slice(0, index).map((earlier) => `{ ${earlier}; } >/dev/null 2>&1`), link].join('\n'),
  }));
}
