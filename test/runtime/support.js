import { join } from 'node:path';
import { openRepository } from '../../src/git/repository.ts';
import { holdLease } from '../../src/runtime/lease.ts';
import { makeRepo } from '../support/repos.js';

export async function openedRepo(files = { 'a.txt': 'a' }) {
  const made = makeRepo(files);
  return { ...made, repo: await openRepository(made.root, made.env) };
}

/** Takes the lease from its owner, as a process does whose clock says that it expired. */
export function displace({ site }, work = async () => undefined) {
  const clock = { ...site.clock, wallMs: () => Date.now() + 24 * 3_600_000 };
  return holdLease({ ...site, clock }, 60_000, work);
}

/** Gives a repository a bare `origin` with these git settings. */
export function addRemote({ git, outside }, settings = {}) {
  const folder = join(outside, 'remote.git');
  const inBare = (...args) => git('--git-dir', folder, ...args);
  git('init', '--quiet', '--bare', '--initial-branch=main', folder);
  for (const setting of Object.entries(settings)) inBare('config', ...setting);
  git('remote', 'add', 'origin', folder);
  git('push', '--quiet', 'origin', 'main');
  return { folder, git: inBare };
}
