import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { inTools } from '../../scripts/install.mjs';
import { RUNNERS, gist, source, sums, verdictOn } from '../runners/projects.js';
import { makeRepo, writeFiles } from '../support/repos.js';

const PINNED = '9.14.2';
const LOCKFILE = `lockfileVersion: '9.0'
settings: { autoInstallPeers: true, excludeLinksFromLockfile: false }
importers: { .: {}, packages/0: {}, packages/a: { dependencies: { old: { specifier: 'workspace:*', version: 'link:../0' } } } }
`;

/** A registry that has the pinned pnpm and nothing else. */
async function serveRegistry() {
  const tarball = execFileSync('tar', ['-cC', inTools('pnpm-older/node_modules'), 'pnpm'], { maxBuffer: 2 ** 27 });
  const server = createServer(({ url, headers }, response) => {
    const dist = { tarball: `http://${headers.host}/pnpm.tgz` };
    const versions = { [PINNED]: { name: 'pnpm', version: PINNED, bin: { pnpm: 'bin/pnpm.cjs' }, dist } };
    const body = { '/pnpm.tgz': tarball, '/pnpm': JSON.stringify({ name: 'pnpm', 'dist-tags': {}, versions }) }[url];
    response.writeHead(body ? 200 : 404).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

test('a pnpm workspace is graded with the version that it pins, beside a read-only store, and past a failing package', async () => {
  const { base, fix, doubleFile } = sums(RUNNERS['node:test']);
  const inPackage = (files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`packages/a/${path}`, text]));
  const script = `echo $npm_config_user_agent | grep -q pnpm/${PINNED} && node --test`;
  const repo = makeRepo({
    'package.json': JSON.stringify({
      packageManager: `pnpm@${PINNED}`,
      scripts: { test: 'pnpm -r run test' },
    }),
    'ratchet.yaml': 'known_failures: packages/0/old.test.js\n',
    'packages/0/package.json': JSON.stringify({ name: 'old', version: '1.0.0', scripts: { test: 'node --test' } }),
    'packages/0/old.test.js': "require('node:test')('is broken', () => require('node:assert').fail());\n",
    'pnpm-workspace.yaml': 'packages: [packages/*]\n',
    'pnpm-lock.yaml': LOCKFILE,
    ...inPackage({
      ...base,
      'package.json': JSON.stringify({ name: 'a', dependencies: { old: 'workspace:*' }, scripts: { test: script } }),
    }),
  });
  writeFiles(repo.home, { '.local/share/pnpm/store/v10/.keep': '' });
  const env = {
    PATH: `${inTools('pnpm/node_modules/.bin')}:${repo.env.PATH}`,
    npm_config_registry: await serveRegistry(),
  };
  expect(gist(await verdictOn(repo, inPackage(fix), { env }))).toMatchObject({
    outcome: 'green',
    proof: [`packages/a/${doubleFile}::doubles`],
  });
  const broken = { 'src/sums.js': source('n').replace('a + b', 'a - b') };
  expect(gist(await verdictOn(repo, inPackage(broken), { env })).outcome).toBe('regressed');
});
