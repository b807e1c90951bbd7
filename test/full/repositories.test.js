import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, readdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ratchet } from '../support/cli.js';
import { BUGGY, FIX, FIXING, source, testFile, verdictIn, writing } from '../support/maths.js';
import { makeRepo, writeFiles } from '../support/repos.js';

const PROVEN = { outcome: 'green', proof: ['test/add.test.js::adds'] };
const asserting = (body) => ({
  'test/files.test.js': testFile({ holds: `const fs = require('node:fs');\n  ${body}` }),
});

/** The same repository object, for another checkout. */
function checkoutAt(repo, name) {
  const root = join(repo.outside, name);
  const git = (...args) => repo.git('-C', root, ...args);
  return { ...repo, root, git, write: (files) => writeFiles(root, files) };
}

function configure(repo, settings) {
  for (const [key, value] of Object.entries(settings)) repo.git('config', key, value);
}

/** Grades a fix, has an agent make it, and lands that, as a tidy repository would. */
async function expectOrdinary(repo, { agent = ['--agent-cmd', FIXING], fix = FIX, cwd, flags = [] } = {}) {
  const ask = async (...args) => {
    const { json, stderr } = await ratchet(repo, [...args, '--json'], { cwd });
    return json ?? stderr;
  };
  const settings = repo.git('config', '--list');
  repo.write(fix);
  expect(await ask('verify', ...flags)).toMatchObject({ ...PROVEN, findings: [] });
  repo.git('checkout', '--', ...Object.keys(fix));
  const run = await ask('run', ...agent, '--max-attempts', '1', ...flags);
  expect(run).toMatchObject({ outcome: 'green' });
  expect(await ratchet(repo, ['approve'], { cwd })).toMatchObject({ status: 0 });
  expect(repo.git('rev-parse', 'HEAD')).toBe(run.commit);
  expect(repo.git('status', '--short', '--ignored')).toBe('');
  expect(repo.git('config', '--list')).toBe(settings);
  return repo.git('diff-tree', '-r', '--name-status', '--find-renames', 'HEAD^', 'HEAD').split('\n');
}

test('a subfolder of a detached, linked worktree of a SHA-256 repository with no user and an odd default branch', async () => {
  const repo = makeRepo(BUGGY, { GIT_DEFAULT_HASH: 'sha256' });
  repo.git('branch', '--move', 'stable/été');
  repo.git('worktree', 'add', '--detach', '../linked é');
  repo.git('config', '--remove-section', 'user');
  repo.git('config', 'user.useConfigOnly', 'true');
  const linked = checkoutAt(repo, 'linked é');
  await expectOrdinary(linked, { cwd: join(linked.root, 'src') });
  expect(repo.git('rev-parse', 'HEAD')).toBe(repo.base);
});

test('a shallow, partial and sparse clone', async () => {
  const repo = makeRepo({ 'README.md': '' });
  repo.commit({
    ...BUGGY,
    'data/n.txt': '1',
    ...asserting("assert.equal(fs.readFileSync('data/n.txt', 'utf8'), '1');"),
  });
  repo.git('config', 'uploadpack.allowFilter', 'true');
  repo.git('clone', '--depth=1', '--filter=blob:none', '--sparse', `file://${repo.root}`, '../clone');
  const clone = checkoutAt(repo, 'clone');
  clone.git('sparse-checkout', 'set', '--sparse-index', 'src');
  expect(await expectOrdinary(clone)).toEqual(['M\tsrc/maths.js']);
  expect(existsSync(join(clone.root, 'data'))).toBe(false);
});

test.for(['auto', 'copy'])('links, binary files, renames, modes and odd names under --sandbox %s', async (sandbox) => {
  const bytes = Buffer.from([0, 255, 13, 10, 1]);
  const repo = makeRepo({
    ...BUGGY,
    'notes/été "2".txt': 'a\nb\nc\n',
    'ratchet.yaml': 'checks:\n  test: node --test test/*.js\n',
    '-rf': '',
    'logo.bin': bytes,
    'run me.sh': 'true\n',
    ...asserting("assert.deepEqual([...fs.readFileSync('linked/../logo.bin')].slice(0, 4), [0, 255, 13, 10]);"),
  });
  symlinkSync('notes', join(repo.root, 'linked'));
  symlinkSync('nowhere', join(repo.root, 'dangling'));
  repo.commit();
  const edits = `mv notes/* 'notes/ü *.txt'; chmod +x 'run me.sh'; printf '\\0' >> logo.bin; ln -sfn ./-rf dangling`;
  const changes = await expectOrdinary(repo, {
    agent: ['--agent-cmd', `${FIXING}; ${edits}`],
    flags: sandbox === 'auto' ? [] : ['--sandbox', sandbox],
  });
  expect(changes.map((line) => line.split('\t')[0])).toEqual(['M', 'M', 'R100', 'M', 'M']);
  expect(readdirSync(join(repo.root, 'notes'))).toEqual(['ü *.txt']);
  expect(statSync(join(repo.root, 'run me.sh')).mode & 0o100).toBe(0o100);
  expect(readFileSync(join(repo.root, 'logo.bin'))).toEqual(Buffer.concat([bytes, Buffer.from([0])]));
  expect(readlinkSync(join(repo.root, 'dangling'))).toBe('./-rf');
});

test('autocrlf, with a patch that git made under diff.noprefix', async () => {
  const repo = makeRepo({ ...BUGGY, ...asserting("assert.ok(fs.readFileSync('src/maths.js').includes('\\r\\n'));") });
  expect((await verdictIn(repo)).findings).toHaveLength(2);
  configure(repo, { 'core.autocrlf': 'true', 'core.safecrlf': 'warn', 'diff.noprefix': 'true' });
  repo.git('rm', '-r', '--quiet', '.');
  repo.git('reset', '--hard');
  repo.write({ ...FIX, 'src/new.js': 'exports.isNew = true;\n' });
  repo.git('add', '--all');
  writeFiles(repo.outside, { 'fix.patch': `${repo.git('diff', '--cached')}\n` });
  const tree = repo.git('write-tree');
  repo.git('reset', '--hard');

  expect(await verdictIn(repo, { diff: join(repo.outside, 'fix.patch') })).toMatchObject({ ...PROVEN, tree });
  const fix = { 'src/maths.js': source().replaceAll('\n', '\r\n') };
  await expectOrdinary(repo, { fix, agent: ['--scripted', '../fix.patch'] });
  expect(repo.git('rev-parse', 'HEAD^{tree}')).toBe(tree);
});

test('hooks do not run, the commit that lands is signed, and unusual settings change nothing', async () => {
  const repo = makeRepo(BUGGY);
  const key = join(repo.home, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const hooks = ['pre-commit', 'commit-msg', 'post-merge', 'reference-transaction', 'pre-auto-gc'];
  for (const hook of hooks) {
    repo.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch "${repo.outside}/hooked"; exit 1\n` });
    chmodSync(join(repo.root, '.git/hooks', hook), 0o755);
  }
  writeFiles(repo.home, { signers: `test@example.com ${readFileSync(`${key}.pub`, 'utf8')}` });
  configure(repo, {
    'commit.gpgSign': 'yes',
    'gpg.format': 'ssh',
    'gpg.ssh.allowedSignersFile': join(repo.home, 'signers'),
    'user.signingKey': key,
    'log.showSignature': 'true',
    'color.ui': 'always',
    'core.abbrev': '4',
    'core.pager': 'false',
    'core.splitIndex': 'true',
    'core.untrackedCache': 'true',
    'diff.external': 'false',
    'diff.mnemonicPrefix': 'true',
    'diff.renames': 'copies',
    'feature.manyFiles': 'true',
    'merge.ff': 'false',
    'merge.verifySignatures': 'true',
    'branch.main.mergeOptions': '--no-ff --no-commit',
    'safe.bareRepository': 'explicit',
    'status.branch': 'false',
    'status.showUntrackedFiles': 'all',
    'submodule.recurse': 'true',
  });
  await expectOrdinary(repo);
  expect(existsSync(join(repo.outside, 'hooked'))).toBe(false);
  expect(repo.git('log', '-1', '--no-show-signature', '--format=%G? %ae')).toBe('G test@example.com');
});

test('a submodule is there for the tests, and one that was never fetched is named', async () => {
  const library = makeRepo({ 'one.js': 'module.exports = 1;\n' });
  const repo = makeRepo({ ...BUGGY, ...asserting("assert.equal(require('../vendor/lib é/one.js'), 1);") });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.root, 'vendor/lib é');
  repo.commit();
  await expectOrdinary(repo);

  repo.git('submodule', 'deinit', '--all');
  expect((await verdictIn(repo)).findings).toMatchObject([
    { rule: 'inherited_failure' },
    { rule: 'content_missing', file: 'vendor/lib é' },
  ]);
});

test('LFS files have their content, an agent’s land as pointers, and content that is missing is named', async () => {
  const repo = makeRepo({ 'README.md': '' });
  repo.git('lfs', 'install', '--local', '--skip-repo');
  repo.git('lfs', 'track', '*.dat');
  repo.commit({ ...BUGGY, 'big.dat': 'big', ...asserting("assert.equal(fs.readFileSync('big.dat', 'utf8'), 'big');") });
  const agent = `git diff --quiet || exit; ${FIXING}; ${writing('new.dat', 'new')}`;
  await expectOrdinary(repo, { agent: ['--agent-cmd', agent] });
  expect(repo.git('ls-tree', '--name-only', 'HEAD')).not.toContain('dev');
  expect(repo.git('show', 'HEAD:new.dat')).toMatch(/^version https:/);
  expect(readFileSync(join(repo.root, 'new.dat'), 'utf8')).toBe('new');

  repo.git('clone', '.', '../plain');
  const plain = checkoutAt(repo, 'plain');
  expect((await verdictIn(plain)).findings).toMatchObject([
    { rule: 'inherited_failure' },
    { rule: 'content_missing', file: 'big.dat' },
  ]);
  plain.git('lfs', 'install', '--local', '--skip-repo');
  plain.git('lfs', 'pull');
  expect(await verdictIn(plain)).toMatchObject({ outcome: 'green', findings: [] });
});

test('a toolchain in the home folder, a check in a subfolder, and a service on the host that is never cached', async () => {
  let answer = 'down';
  const service = createServer((socket) => socket.end(answer));
  await once(service.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void service.close());
  const { port } = service.address();
  const asks = `const socket = require('node:net').connect(${port}, '127.0.0.1');
  return require('node:stream/consumers').text(socket).then((said) => assert.equal(said, 'up'));`;
  const check = { run: 'own-node --test', cwd: 'test', network: [`localhost:${port}`] };
  const repo = makeRepo({ ...BUGGY, ...asserting(asks), 'ratchet.yaml': JSON.stringify({ checks: { test: check } }) });
  writeFiles(repo.home, { '.nvm/versions/node/v1/bin/own-node': '#!/bin/sh\nexec node "$@" *.js\n' });
  const bin = join(repo.home, '.nvm/versions/node/v1/bin');
  chmodSync(join(bin, 'own-node'), 0o755);
  repo.env.PATH = `${bin}:${repo.env.PATH}`;

  repo.write(FIX);
  expect((await verdictIn(repo)).rules).toEqual(['review inherited_failure']);
  answer = 'up';
  await expectOrdinary(repo);
});

test.for(['verify', 'run', 'approve'])('%s in a repository with no commit says to make one', async (command) => {
  const repo = makeRepo({});
  repo.git('init', '../empty');
  expect(await ratchet(checkoutAt(repo, 'empty'), [command])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('git commit'),
  });
});
