import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A file that ships in the package. Source and bundle both lie two folders below its root. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}

/** Changes whenever Ratchet's own code does. */
export function buildId(): string {
  return readFileSync(packagePath('dist/build-id'), 'utf8');
}

/** In a workspace, holds the packages and compiled dependencies that toolchains would keep in the home folder. */
export const CACHE_FOLDER = '.ratchet-cache';
