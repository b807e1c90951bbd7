import { git } from './git.ts';
import type { Repository } from './repository.ts';

/** The full names of the refs below these prefixes. */
export async function listRefs(repo: Repository, prefixes: readonly string[]): Promise<string[]> {
  return (await git(repo, ['for-each-ref', '--format=%(refname)', ...prefixes])).split('\n').filter(Boolean);
}

export async function deleteRefs(repo: Repository, refs: readonly string[]): Promise<void> {
  if (refs.length > 0) await git(repo, ['update-ref', '--stdin'], refs.map((ref) => `delete ${ref}\n`).join(''));
}
