import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { holdLease, leaseOwner, leaseSite, withLease, writeRefs } from '../../src/runtime/lease.ts';
import { serve } from '../support/deploy.js';
import { addRemote, displace, openedRepo } from './support.js';

const BRANCH = 'refs/heads/work';
const remote = 'origin';

async function repoWithRemote(settings) {
  const made = await openedRepo();
  return { ...made, bare: addRemote(made, settings) };
}

describe.each([
  ['with atomic pushes', {}],
  ['without atomic pushes', { 'receive.advertiseAtomic': 'false' }],
])('on a host %s', (_name, settings) => {
  test('the owner pushes, and a displaced owner cannot', async () => {
    const { repo, bare, base, commit } = await repoWithRemote(settings);
    const [second, third] = [commit(), commit()];
    const work = async (lease) => {
      await writeRefs(lease, [{ ref: BRANCH, from: null, to: second }]);
      await writeRefs(lease, [{ ref: BRANCH, to: base }]);
      await displace(lease);
      await writeRefs(lease, [{ ref: BRANCH, to: third }]);
    };
    await expect(withLease(repo, 'job', work, { remote })).rejects.toMatchObject({ code: 'lease-lost' });
    expect(bare.git('rev-parse', BRANCH)).toBe(base);
  });

  test('a push to a branch that has moved is refused, and the lease stays', async () => {
    const { repo, bare, git, base, commit } = await repoWithRemote(settings);
    const [theirs, ours] = [commit(), commit()];
    git('push', remote, `${theirs}:${BRANCH}`);
    const work = async (lease) => {
      const refused = writeRefs(lease, [{ ref: BRANCH, from: base, to: ours }]);
      await expect(refused).rejects.toMatchObject({ code: 'ref-refused' });
      await lease.assertHeld();
    };
    await withLease(repo, 'job', work, { remote });
    expect(bare.git('rev-parse', BRANCH)).toBe(theirs);
  });

  test('a push whose reply was lost counts as made', async () => {
    const { repo, bare, base } = await repoWithRemote(settings);
    const site = leaseSite(repo, 'job', { remote });
    const swap = async (updates) => {
      const reply = await site.refs.swap(updates);
      return reply.status === 'done' ? { status: 'unsure', reason: 'the remote end hung up' } : reply;
    };
    const lossy = { ...site, refs: { ...site.refs, swap } };
    await holdLease(lossy, undefined, (lease) => writeRefs(lease, [{ ref: BRANCH, to: base }]));
    expect(bare.git('rev-parse', BRANCH)).toBe(base);
    expect(await leaseOwner(repo, 'job', { remote })).toBeUndefined();
  });
});

test('a host that hides other refs holds the lease as a branch', async () => {
  const { repo } = await repoWithRemote({ 'receive.hideRefs': 'refs/ratchet' });
  const epochOf = async (lease) => lease.epoch;
  await expect(withLease(repo, 'job', epochOf, { remote })).rejects.toMatchObject({ code: 'ref-refused' });
  expect(await withLease(repo, 'job', epochOf, { remote, asBranch: true })).toBe(1);
  expect(await withLease(repo, 'job', epochOf, { remote, asBranch: true })).toBe(2);
});

test('a remote that is out of reach is an error, not a free lease', async () => {
  const { repo, git, outside } = await openedRepo();
  git('remote', 'add', remote, join(outside, 'missing.git'));
  await expect(leaseOwner(repo, 'job', { remote })).rejects.toMatchObject({ code: 'git-failed' });
  git('remote', 'set-url', remote, await serve((_request, response) => response.writeHead(503).end()));
  await expect(leaseOwner(repo, 'job', { remote })).rejects.toMatchObject({ code: 'remote-unreachable' });
});

test('the lock of a killed push does not block a remote that is a folder', async () => {
  const { repo, bare } = await repoWithRemote();
  mkdirSync(join(bare.folder, 'refs/ratchet/leases'), { recursive: true });
  writeFileSync(join(bare.folder, 'refs/ratchet/leases/job.lock'), '');
  expect(await withLease(repo, 'job', async (lease) => lease.epoch, { remote })).toBe(1);
});
