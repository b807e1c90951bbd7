import { readdirSync, utimesSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { evict } from '../../src/base/folders.ts';
import { tempFolder, writeFiles } from '../support/repos.js';

vi.mock('node:fs/promises', { spy: true });

test('a cache loses only idle entries beyond those that it keeps, and looks once at one in use', async () => {
  const folder = tempFolder();
  writeFiles(folder, { a: '', b: '', idle: '', older: '' });
  utimesSync(join(folder, 'idle'), 2, 2);
  utimesSync(join(folder, 'older'), 1, 1);
  await evict(folder, 3);
  expect(readdirSync(folder)).toEqual(['a', 'b', 'idle']);
  stat.mockClear();
  await evict(folder, 0);
  expect(readdirSync(folder)).toEqual(['a', 'b']);
  expect(stat.mock.calls.filter(([path]) => path === join(folder, 'a'))).toHaveLength(1);
});
