import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/base/assets.ts';
import { cleanEnv, tempFolder, writeFiles } from '../support/repos.js';

/** What a command prints in a project of these files. */
export function outputIn(files, command, ...args) {
  const cwd = tempFolder();
  writeFiles(cwd, { 'package.json': '{}', ...files });
  symlinkSync(packagePath('node_modules'), join(cwd, 'node_modules'));
  return spawnSync(command, args, { cwd, env: cleanEnv(cwd), encoding: 'utf8' }).stdout;
}
