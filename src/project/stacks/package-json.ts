import { posix } from 'node:path';
import type { TreeFiles } from '../tree-files.ts';

export type PackageJson = Readonly<Record<string, unknown>>;

/** Undefined where the text is not a JSON object. */
export function parsePackageJson(source: string | undefined): PackageJson | undefined {
  try {
    const value: unknown = JSON.parse(source ?? '');
    return typeof value === 'object' && value !== null ? (value as PackageJson) : undefined;
  } catch {
    return undefined;
  }
}

/** A table of text values, such as `scripts`. */
export function tableOf(manifest: PackageJson | undefined, key: string): Record<string, string> {
  const entries = Object.entries((manifest?.[key] ?? {}) as object);
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

export function requiredPackages(manifest: PackageJson | undefined): Record<string, string> {
  return { ...tableOf(manifest, 'dependencies'), ...tableOf(manifest, 'devDependencies') };
}

const RUNS_SCRIPTS = /\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all|concurrently|turbo|nx|lerna|wireit)\b|--run\b/;
const MAX_PATTERNS = 100;

export async function scriptsIn(files: TreeFiles, folder: string): Promise<Record<string, string>> {
  return tableOf(parsePackageJson(await files.text(posix.join(folder, 'package.json'))), 'scripts');
}

export function runsScripts(command: string): boolean {
  return RUNS_SCRIPTS.test(command);
}

/** The scripts that a command may run, directly or through one another. */
export function reachableScripts(command: string, scripts: Readonly<Record<string, string>>): Set<string> {
  const reached = new Set<string>();
  const patterns = new Set<string>();
  const namedBy = (word: string): string[] => {
    if (!word.endsWith('*')) return [word];
    // Past the limit, every script counts as reached, which only makes more of them settings.
    const start = patterns.size < MAX_PATTERNS ? word.slice(0, word.indexOf('*')) : '';
    if (patterns.has(start)) return [];
    patterns.add(start);
    return Object.keys(scripts).filter((name) => name.startsWith(start));
  };
  const texts = [command];
  for (const text of texts) {
    if (!runsScripts(text)) continue;
    const words = text.split(/[\s"';&|()]+/).map((word) => word.replace(/^npm:/, '').replace(/^t$/, 'test'));
    for (const name of words.flatMap(namedBy).flatMap((word) => [`pre${word}`, word, `post${word}`])) {
      if (reached.has(name) || !Object.hasOwn(scripts, name)) continue;
      reached.add(name);
      texts.push(scripts[name] ?? '');
    }
  }
  return reached;
}
