import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Env } from './host.ts';

/** The folders of `PATH`. Relative ones are left out, since they would follow the working directory. */
export function searchPath(env: Env): string[] {
  return [...new Set((env['PATH'] ?? '').split(delimiter).filter((folder) => isAbsolute(folder)))];
}

export function findProgram(name: string, env: Env): string | undefined {
  return (isAbsolute(name) ? [name] : searchPath(env).map((folder) => join(folder, name))).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
