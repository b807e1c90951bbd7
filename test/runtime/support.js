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
