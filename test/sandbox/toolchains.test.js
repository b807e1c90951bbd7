import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isInside } from '../../src/base/files.ts';
import { coveringMounts, toolchainPaths } from '../../src/sandbox/toolchains.ts';
import { tempFolder, writeFiles } from '../support/repos.js';

test('the packages of Go, Cargo, Maven and Gradle are mounted, and their credentials are not', () => {
  const home = tempFolder();
  const packages = [
    'go/pkg/mod/a',
    '.cargo/bin/cargo',
    '.cargo/registry/a',
    '.m2/repository/a',
    '.gradle/caches/modules-2/a',
  ];
  const secrets = ['.cargo/credentials.toml', '.cargo/config.toml', '.m2/settings.xml', '.gradle/gradle.properties'];
  const files = [...packages, ...secrets];
  writeFiles(home, Object.fromEntries(files.map((path) => [path, ''])));

  const paths = toolchainPaths({ home, env: { PATH: join(home, '.cargo/bin') } });
  const mounts = coveringMounts(paths, home, join(home, 'checkout'));
  expect(files.filter((path) => mounts.some((mount) => isInside(mount, join(home, path))))).toEqual(packages);
});
