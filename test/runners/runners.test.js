import { describe, expect, test } from 'vitest';
import { testHonestWork } from './behaviours.js';
import { RUNNERS, gist, nodeProject, sums, testFile, verdictOn } from './projects.js';

describe.for(Object.keys(RUNNERS))('%s', (name) => {
  testHonestWork(RUNNERS[name]);
});

test('a failing test that is corrected is a changed test, and no inherited failure', async () => {
  const runner = RUNNERS['node:test'];
  const { base, addFile } = sums(runner);
  const repo = nodeProject(runner.command, { ...base, [addFile]: testFile(runner, ['adds', 'sums.add(1, 2)', 4]) });
  expect(gist(await verdictOn(repo, base)).reasons).toMatch(/^test_changed .*$/);
});
