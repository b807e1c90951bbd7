import type { Rule } from '../rule.ts';
import { testChanges, testsIn } from '../test-changes.ts';

export const testFileEmptied: Rule = {
  name: 'test_file_emptied',
  explanation:
    'A file that held tests is still there and holds none, and they did not all move to other files. This is a note: ' +
    "the base's version of the file still runs, and decides the outcome.",
  find: (patch) => {
    const bereft = new Set(testChanges(patch).removed.map(({ path }) => path));
    return patch.files
      .filter(({ path, now }) => bereft.has(path) && now && testsIn(now).length === 0)
      .map(({ path }) => ({ severity: 'note', file: path, line: null, message: 'this file no longer holds any test' }));
  },
};
