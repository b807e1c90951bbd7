import { posix } from 'node:path';
import type { Examination } from '../examination.ts';
import { roleByPath } from '../roles.ts';
import { languageOf } from '../syntax/parse.ts';
import { parseTestName } from './names.ts';

/** The base's test files that most likely load these files, likeliest first, going by paths alone. */
export function testsNear({ base, task }: Examination, sources: readonly string[], limit: number): string[] {
  const wordsOf = (path: string): string[] =>
    path
      .toLowerCase()
      .replace(/\.\w+$/, '')
      .split(/[^a-z\d]+/);
  const languages = new Set(sources.map(languageOf));
  const names = new Set(sources.flatMap((path) => wordsOf(posix.basename(path))));
  const folders = new Set(sources.flatMap((path) => wordsOf(posix.dirname(path))));
  const targets = (task?.visibleTargets ?? []).map((name) => parseTestName(name).file);
  const closeness = (path: string): number =>
    (targets.includes(path) ? 100 : 0) +
    wordsOf(path).reduce((sum, word) => sum + (names.has(word) ? 5 : folders.has(word) ? 1 : 0), 0);
  return [...base.entries.keys()]
    .filter((path) => /test|spec|e2e/i.test(path) && roleByPath(path) === 'test' && languages.has(languageOf(path)))
    .map((path) => ({ path, closeness: closeness(path) }))
    .toSorted((a, b) => b.closeness - a.closeness)
    .slice(0, limit)
    .map(({ path }) => path);
}
