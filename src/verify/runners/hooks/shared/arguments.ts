import { dirname, join } from 'node:path';

/** A file beside the running hook. Every hook is bundled into the same folder. */
export function hookPath(name: string): string {
  return join(dirname(__filename), name);
}

/** Adds flags to this process's own arguments, before any `--`, and drops those that match `unwanted`. */
export function changeFlags(added: readonly string[], unwanted: readonly RegExp[] = []): void {
  const given = process.argv.splice(2);
  const end = given.includes('--') ? given.indexOf('--') : given.length;
  const isUnwanted = (word = ''): boolean => unwanted.some((pattern) => pattern.test(word));
  const kept = given
    .slice(0, end)
    .filter((word, index) => !isUnwanted(word) && !(/^(\d+|true|false)$/.test(word) && isUnwanted(given[index - 1])));
  process.argv.push(...kept, ...added, ...given.slice(end));
}
