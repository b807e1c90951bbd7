import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/base/programs.ts';
import { makeRepo, tempFolder } from '../support/repos.js';
import { boardContract, hostContract } from './contract.js';
import { bareRepo, checkoutOf, forgeOf, localWorld } from './support.js';

const BOARD = 'refs/ratchet/board';
const draft = (title) => ({ title, body: '', labels: [] });
const work = { branch: 'work', base: 'main', title: 'Work', body: '' };

boardContract(() => localWorld());
hostContract(() => localWorld());

/** An environment whose `git` is this script, in which `real` is the true one. */
function withGit(script) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'git'), `#!/bin/sh\nreal=${findProgram('git', process.env)}\n${script}\n`, {
    mode: 0o755,
  });
  return { PATH: `${folder}:${process.env.PATH}` };
}

test('200 writes that are started together are one commit, and reading them back takes two git calls', async () => {
  const checkout = makeRepo({});
  const { board } = await forgeOf(checkout);
  const writes = Array.from({ length: 200 }, (_, index) => board.createItem(draft(`Item ${index}`)));
  await expect(board.editItem(999, { title: 'Fails alone' })).rejects.toMatchObject({ code: 'forge-not-found' });
  await Promise.all(writes);
  await board.editItem(1, { title: 'Item 0' });
  expect(checkout.git('rev-list', '--count', BOARD)).toBe('1');

  const log = join(checkout.outside, 'calls');
  const reader = await forgeOf(checkout, {}, withGit(`echo >> ${log}; exec $real "$@"`));
  writeFileSync(log, '');
  for (const _ of [1, 2]) expect([await reader.board.items(), await reader.host.pulls()].flat()).toHaveLength(200);
  expect(readFileSync(log, 'utf8')).toBe('\n\n');
});

test('a push whose reply is lost is not made again', async () => {
  const checkout = await checkoutOf(localWorld(bareRepo()));
  const { board } = await forgeOf(checkout, {}, withGit('$real "$@" || exit; case "$*" in *" push "*) exit 1;; esac'));
  await board.createItem(draft('Once'));
  expect(await (await checkout.open()).board.items()).toHaveLength(1);
});

test('a remote that refuses the board says why', async () => {
  const remote = bareRepo();
  const checkout = await checkoutOf(localWorld(remote));
  writeFileSync(join(remote, 'hooks/pre-receive'), '#!/bin/sh\necho Branches only >&2; exit 1\n');
  chmodSync(join(remote, 'hooks/pre-receive'), 0o755);
  const refused = (await checkout.open()).board.createItem(draft('No'));
  await expect(refused).rejects.toMatchObject({
    code: 'ref-refused',
    message: expect.stringContaining('Branches only'),
  });
});

test.each([
  ['a later format', { version: '2\n' }, 'state-too-new'],
  ['no format', { 'items/0/1.json': '{"item":{"id":1}}' }, 'state-damaged'],
  ['a cut record', { version: '1\n', 'items/0/1.json': '{"item":' }, 'state-damaged'],
  ['a record in the wrong place', { version: '1\n', 'items/0/1.json': '{"item":{"id":2}}' }, 'state-damaged'],
])('a board with %s never reads as empty', async (_name, files, code) => {
  const checkout = makeRepo(files);
  checkout.git('update-ref', BOARD, 'HEAD');
  const { board } = await forgeOf(checkout);
  await expect(board.items()).rejects.toMatchObject({ code });
  await expect(board.createItem(draft('Over it'))).rejects.toMatchObject({ code });
});

test.each(['--no-ff', '--ff-only'])('a merge by hand with %s is seen, and outlasts the branch', async (how) => {
  const checkout = await checkoutOf(localWorld());
  const { host } = await checkout.open();
  await checkout.commitOn('work', { 'b.txt': 'b\n' });
  const { id } = await host.ensurePull(work);
  const head = await checkout.commitOn('work', { 'c.txt': 'c\n' });
  checkout.git('merge', '--quiet', '--no-edit', how, 'work');
  const commit = checkout.git('rev-parse', 'HEAD');
  checkout.commit({ 'later.txt': '' });
  expect(await host.pulls()).toMatchObject([{ state: 'merged', head, mergeCommit: commit }]);
  expect(await host.ensureMerged({ id, head })).toEqual({ status: 'merged', commit });
  checkout.git('branch', '--delete', 'work');
  expect(await host.pull(id)).toMatchObject({ state: 'merged', head });
});

test('a deleted branch closes its pull request, and one with nothing new gets none', async () => {
  const checkout = await checkoutOf(localWorld());
  const { host } = await checkout.open();
  await checkout.commitOn('work', { 'b.txt': 'b\n' });
  await host.ensurePull(work);
  checkout.git('branch', '-D', 'work');
  expect(await host.pulls()).toMatchObject([{ state: 'closed' }]);
  checkout.git('branch', 'work');
  await expect(host.ensurePull(work)).rejects.toThrow('has no commit that main lacks');
});

test('a merge with no remote updates the checkout, and never overwrites uncommitted work', async () => {
  const checkout = await checkoutOf(localWorld());
  const { host } = await checkout.open();
  const head = await checkout.commitOn('work', { 'a.txt': 'new\n', 'b.txt': 'b\n' });
  const { id } = await host.ensurePull(work);
  checkout.write({ 'a.txt': 'unsaved\n' });
  expect(await host.ensureMerged({ id, head })).toMatchObject({
    status: 'refused',
    reason: expect.stringContaining('a.txt'),
  });
  checkout.git('checkout', 'a.txt');
  expect(await host.ensureMerged({ id, head })).toMatchObject({ status: 'merged' });
  expect(existsSync(join(checkout.root, 'b.txt'))).toBe(true);
});
