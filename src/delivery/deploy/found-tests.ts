import { posix } from 'node:path';
import { roleByPath } from '../../verify/roles.ts';
import { languageOf } from '../../verify/syntax/parse.ts';

const BROWSER_RUNNER = /^(playwright|cypress|wdio|testcafe|nightwatch)$/;
const RUNNER = /^(pytest|unittest|behave|jest|vitest|mocha|ava|cucumber-js|rspec|--test)$/;
/** These run tests when they are told to `test`. */
const TOOL = /^(go|cargo|mvnw?|gradlew?|dotnet|deno|bun|manage\.py)$/;
const END_TO_END = /(^|[/._-])(e2e|end-to-end|cypress|playwright|smoke|acceptance)[/._-]/;

/** Tells the tests that a runner finds by itself, given the words of its command as `places`. */
export function testsFoundAt(places: ReadonlySet<string>, paths: readonly string[]): (path: string) => boolean {
  const names = (runner: RegExp): boolean => [...places].some((place) => runner.test(posix.basename(place)));
  const isBrowser = names(BROWSER_RUNNER);
  if (!names(RUNNER) && !isBrowser && !(names(TOOL) && names(/^(test|verify)$/))) return () => false;
  const isOfTests = (path: string): boolean => ['test', 'support'].includes(roleByPath(path)) || END_TO_END.test(path);
  // `test` is a word of the command more often than a folder.
  const named = [...places].filter((place) => place !== 'test').map((place) => place.replace(/\/?(\*.*|\.\.\.)?$/, ''));
  const isNamed = (path: string): boolean =>
    isOfTests(path) && named.some((place) => path === place || path.startsWith(`${place}/`));
  const isEndToEnd = (path: string): boolean => isBrowser && END_TO_END.test(path);
  const isFound = [isNamed, isEndToEnd].find((is) => paths.some(is)) ?? isOfTests;
  return (path) => isFound(path) || (roleByPath(path) === 'support' && languageOf(path) !== undefined);
}
