import type { Rule } from '../rule.ts';
import { aboutTest, testChanges } from '../test-changes.ts';

export const testDeleted: Rule = {
  name: 'test_deleted',
  explanation:
    'A test of the base is in none of the changed files, under any name. This is a note, since tests are also merged, ' +
    "and removed with their feature. The base's version of the test still runs, and decides the outcome.",
  find: (patch) => testChanges(patch).removed.map((test) => aboutTest(test, 'note', 'is gone', null)),
};
