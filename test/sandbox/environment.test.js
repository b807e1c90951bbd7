import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { agentBench } from '../support/agents.js';
import { SOUND, testFile, verdictIn } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';
import { openWorkspace } from '../support/workspaces.js';

test('tests find a terminal with colours, the user’s shell and time zone, and a name to commit under', async () => {
  const repo = makeRepo({ a: '' }, { TERM: 'dumb', SHELL: '/bin/sh', NO_COLOR: '1' });
  const { sh } = await openWorkspace(repo);
  const zone = 'realpath /etc/localtime || true';
  const commit = 'cd /tmp && git init -q own && git -C own commit -q --allow-empty -m Made && echo made';
  const { stdout } = await sh(`echo $TERM $SHELL $NO_COLOR; ${commit}; ${zone}`);
  expect(stdout).toBe(`xterm-256color /bin/sh\nmade\n${execFileSync('sh', ['-c', zone]).toString()}`);
  const own = await openWorkspace(repo, { options: { env: ['TERM'] } });
  expect((await own.sh('echo $TERM')).stdout).toBe('dumb\n');
});

test('a command on the host’s network gets the user’s proxy, unless that holds a login', async () => {
  const env = { https_proxy: 'http://127.0.0.1:1', HTTP_PROXY: 'http://me:private@127.0.0.1:1' };
  const { sh } = await openWorkspace(makeRepo({ a: '' }), { env });
  expect((await sh('echo "$https_proxy,$HTTP_PROXY"', { network: 'host' })).stdout).toBe('http://127.0.0.1:1,\n');
  expect((await sh('echo "$https_proxy,$HTTP_PROXY"')).stdout).toBe(',\n');
});

const stored = (repo) =>
  execFileSync('grep', ['-rhaoE', String.raw`dummy-[0-9]|\[redacted\]`, '.git/ratchet/results'], { cwd: repo.root });

test('secrets that the policy lets in reach no verdict or cache, whatever checks print', async () => {
  const checks = 'checks:\n  test: OTHER=$API_TOKEN node --test\n  lint: "! grep -Hn dummy .env"';
  const policy = `env: [API_TOKEN, DB_URL]\ncopy: [.env, .npmrc]\n${checks}`;
  const variables = { API_TOKEN: 'dummy-1-token', DB_URL: 'db://me:dummy-2-word@host/db' };
  const repo = makeRepo({ ...SOUND, 'ratchet.yaml': policy, '.gitignore': '.env\n.npmrc\n' }, variables);
  const told = `[process.env.API_TOKEN, process.env.DB_URL, ...['.env', '.npmrc'].map((file) => require('fs').readFileSync(file))]`;
  repo.write({
    '.env': 'STRIPE_KEY="dummy-3-key"\n',
    '.npmrc': '//registry.example.com/:_authToken=dummy-4-token\n',
    'test/tell.test.js': testFile({
      tells: `assert.fail(${told}.join(' ').replaceAll('\\n', ''));`,
      'is cut within it': `assert.fail('.'.repeat(1990) + process.env.API_TOKEN);`,
    }),
  });
  const verdict = JSON.stringify(await verdictIn(repo));
  expect(verdict).toContain('[redacted] db://me:[redacted]@host/db');
  expect(`${verdict}${stored(repo).toString()}`).not.toContain('dummy-');
});

test('a set-up that fails does not show its registry token', async () => {
  const policy = 'env: [NPM_TOKEN]\nsetup: echo "refused $NPM_TOKEN"; false\nchecks:\n  test: node --test\n';
  const repo = makeRepo({ ...SOUND, 'ratchet.yaml': policy }, { NPM_TOKEN: 'dummy-1-token' });
  expect(JSON.stringify(await verdictIn(repo))).toContain('refused [redacted]');
});

test('an agent that reads a copied .env leaves its keys in no transcript', async () => {
  const repo = makeRepo({ a: '' });
  const key = `dummy-1-${'a'.repeat(24)}`;
  repo.write({ '.env': `STRIPE_KEY=${key}\nDB_PASSWORD=postgres\n` });
  const { turn } = await agentBench({ repo, attachments: [{ path: '.env', source: `${repo.root}/.env` }] });
  const { log, keys } = await turn({ command: 'cat .env' });
  expect([log, keys]).toEqual(['STRIPE_KEY=[redacted]\nDB_PASSWORD=postgres\n', [key]]);
});
