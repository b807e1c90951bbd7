import { expect, test, vi } from 'vitest';
import { docs } from '../../src/index.ts';
import { parse } from '../../src/verify/syntax/parse.ts';
import { makeRepo } from '../support/repos.js';
import { WITH_SHAPES } from './support.js';

vi.mock('../../src/verify/syntax/parse.ts', { spy: true });

test('a package’s files are parsed once for its exports and its declarations', async () => {
  const { root, env } = makeRepo(WITH_SHAPES);
  expect((await docs({ repo: root, env, package: 'shapes', symbol: 'createCircle' })).text).toContain('Makes a circle');
  expect(parse.mock.calls.map(([path]) => path)).toEqual(['lib/index.d.ts', 'lib/circle.d.ts']);
});
