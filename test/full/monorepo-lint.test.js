import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inTools } from '../../scripts/install.mjs';
import { gist, verdictOn } from '../runners/projects.js';
import { makeRepo } from '../support/repos.js';

const [CLEAN, FAULTY] = ['// done\n', '// TODO\n'];
const scripts = { lint: '! grep -Hn TODO src/index.js >&2' };

/** `b` comes after `a`, which has a complaint on the base. */
function monorepo(tool, lint) {
  const manifest = (name, more) => JSON.stringify({ name, version: '1.0.0', scripts, ...more });
  const files = {
    '.gitignore': 'node_modules\n.turbo\n',
    'ratchet.yaml': `setup: 'true'\nchecks:\n  test: printf 'ok 1 a\\n1..1\\n'\n  lint: ${lint}\n`,
    'package.json': JSON.stringify({
      workspaces: ['a', 'b'],
      scripts: { own: '! grep -Hn TODO b/src/index.js #', all: 'pnpm -r lint' },
      ...(tool === 'turbo' && { packageManager: 'npm@10.0.0' }),
    }),
    'pnpm-workspace.yaml': 'packages: [a, b]\n',
    'turbo.json': JSON.stringify({ tasks: { lint: { dependsOn: ['^lint'] } } }),
    'a/package.json': manifest('a'),
    'b/package.json': manifest('b', { dependencies: { a: tool === 'pnpm' ? 'workspace:*' : '*' } }),
    'a/src/index.js': FAULTY,
    'b/src/index.js': CLEAN,
  };
  const repo = makeRepo(files, { PATH: `${inTools(`${tool}/node_modules/.bin`)}:${process.env.PATH}` });
  // A package script finds the project's own pnpm before any other.
  if (lint === 'npm run all') symlinkSync(inTools('pnpm/node_modules'), join(repo.root, 'node_modules'));
  return repo;
}

test.for([
  ['turbo', 'turbo run lint'],
  ['pnpm', 'pnpm -r lint'],
  ['pnpm', 'npm run all'],
  ['npm', 'npm run lint --workspaces'],
])('with %s, `%s` lets no complaint hide behind another package’s', async ([tool, lint]) => {
  const repo = monorepo(tool, lint);
  const inB = { outcome: 'red', reasons: expect.stringMatching(/^check_failed src\/index.js:1 lint \(b\b[^\n]*$/) };
  expect(gist(await verdictOn(repo, { 'a/src/index.js': CLEAN, 'b/src/index.js': FAULTY }))).toMatchObject(inB);
  expect(gist(await verdictOn(repo, { 'b/src/index.js': FAULTY }))).toMatchObject(inB);
  expect(gist(await verdictOn(repo, { 'a/src/index.js': `\n${FAULTY}` }))).toMatchObject({ outcome: 'green' });
});

test.for(['pnpm run own --filter lint', 'pnpm --filter b lint'])('`%s` keeps its exit status', async (lint) => {
  const verdict = await verdictOn(monorepo('pnpm', lint), { 'b/src/index.js': FAULTY });
  expect(gist(verdict)).toMatchObject({ outcome: 'red', reasons: expect.stringContaining('src/index.js:1') });
});
