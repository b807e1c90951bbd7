import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { ifPresent } from '../../base/files.ts';
import type { Change } from '../../git/diffs.ts';
import { readTexts } from '../../git/blobs.ts';
import type { Project } from '../../project/project.ts';
import { parsePackageJson, requiredPackages } from '../../project/stacks/package-json.ts';

/** A candidate's manifest may hold any text, and only a real name may become a path. */
const PACKAGE_NAME = /^(@[\w.~-]{1,214}\/)?[\w~-][\w.~-]{0,213}$/;

/** How the checkout's packages fall short of what a candidate's changed manifests ask for. */
export type Shortfall = 'missing' | 'outdated' | undefined;

export async function shortfallOf({ repo }: Project, changed: readonly Change[]): Promise<Shortfall> {
  let shortfall: Shortfall;
  for (const { path, before, after } of changed.filter((change) => posix.basename(change.path) === 'package.json')) {
    const [old = {}, now = {}] = (await readTexts(repo, [before?.id ?? '', after?.id ?? '']))
      .map(parsePackageJson)
      .map(requiredPackages);
    for (const [name, wanted = ''] of Object.entries(now).filter(([key, range]) => old[key] !== range)) {
      const version = await installedVersion([join(repo.root, posix.dirname(path)), repo.root], name);
      if (version === undefined && !old[name]) return 'missing';
      if (version && isOlder(version, wanted)) shortfall = 'outdated';
    }
  }
  return shortfall;
}

async function installedVersion(folders: readonly string[], name: string): Promise<string | undefined> {
  if (!PACKAGE_NAME.test(name)) return undefined;
  for (const folder of folders) {
    const text = await ifPresent(readFile(join(folder, 'node_modules', name, 'package.json'), 'utf8'));
    if (text === undefined) continue;
    const version = parsePackageJson(text)?.['version'];
    return typeof version === 'string' ? version : '';
  }
  return undefined;
}

/** The first version that a range names is the least that it accepts. */
export function isOlder(version: string, range: string): boolean {
  const least = /\d+(\.\d+){0,2}/.exec(range)?.[0] ?? '';
  return version.localeCompare(least, 'en', { numeric: true }) < 0;
}
