import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitError } from './errors.ts';
import { git, gitAnswer, tryGit } from './git.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  readonly id: string;
  readonly tree: string;
}

export async function findCommit(repo: Repository, revision: string): Promise<Commit | undefined> {
  return (await findCommits(repo, [revision]))[0];
}

/** Many revisions in one call of git. */
export async function findCommits(repo: Repository, revisions: readonly string[]): Promise<(Commit | undefined)[]> {
  const askable = [...new Set(revisions)].filter((revision) => !/[\n\0]/.test(revision));
  if (askable.length === 0) return revisions.map(() => undefined);
  const asked = askable.map((revision) => `${revision}^{commit}\n${revision}^{tree}\n`).join('');
  const { stdout } = await tryGit(repo, ['cat-file', '--batch-check=%(objectname)'], asked);
  const ids = stdout
    .toString()
    .split('\n')
    .map((line) => /^[\da-f]+$/.exec(line)?.[0]);
  const found = new Map(
    askable.map((revision, index) => {
      const [id, tree] = ids.slice(2 * index, 2 * index + 2);
      return [revision, id && tree ? { id, tree } : undefined];
    }),
  );
  return revisions.map((revision) => found.get(revision));
}

export async function resolveCommit(repo: Repository, revision: string): Promise<Commit> {
  const commit = await findCommit(repo, revision);
  if (commit) return commit;
  throw gitError('unknown-revision', `there is no commit "${revision}"`, 'see `git branch --all`, or fetch it first');
}

/** The full name of the branch that is checked out; undefined on a detached HEAD. */
export function currentBranch(repo: Repository): Promise<string | undefined> {
  return gitAnswer(repo, ['symbolic-ref', '--quiet', 'HEAD']);
}

/** The full name of the local branch that `revision` names, if it names one. */
export async function branchNamed(repo: Repository, revision: string): Promise<string | undefined> {
  const found = await tryGit(repo, ['rev-parse', '--symbolic-full-name', '--verify', '--end-of-options', revision]);
  const name = found.stdout.toString().trim();
  return name.startsWith('refs/heads/') ? name : undefined;
}

export async function isAncestor(repo: Repository, ancestor: string, descendant: string): Promise<boolean> {
  return (await tryGit(repo, ['merge-base', '--is-ancestor', ancestor, descendant])).status === 0;
}

export function mergeBase(repo: Repository, one: string, other: string): Promise<string | undefined> {
  return gitAnswer(repo, ['merge-base', one, other]);
}

/** Where `head` left the default branch. In a repository with one line of work, that is `head` itself. */
export async function forkPoint(repo: Repository, head: string): Promise<Commit> {
  const refs = await defaultBranchRefs(repo);
  const hint = 'name the base with --base REF, or fetch the default branch with its history';
  if (refs.length === 0) {
    // A clone of one branch lacks the default branch; comparing its head with itself would pass anything.
    const isClone =
      (await git(repo, ['for-each-ref', '--count=1', 'refs/remotes'])) !== '' ||
      existsSync(join(repo.commonDir, 'shallow'));
    if (isClone) throw gitError('no-merge-base', 'this clone has no default branch to compare with', hint);
    return resolveCommit(repo, head);
  }
  // Given the local and the remote branch, git takes the later meeting point, so a stale one does no harm.
  const shared = await gitAnswer(repo, ['merge-base', head, ...refs]);
  if (shared) return resolveCommit(repo, shared);
  throw gitError('no-merge-base', `the candidate shares no commit with ${refs[0]}`, hint);
}

/** The default branch as this clone knows it: its local ref, its remote-tracking ref, or both. */
export async function defaultBranchRefs(repo: Repository): Promise<string[]> {
  const [listing, configured] = await Promise.all([
    git(repo, ['for-each-ref', '--format=%(refname) %(symref)', 'refs/heads', 'refs/remotes']),
    gitAnswer(repo, ['config', 'init.defaultBranch']),
  ]);
  const targets = new Map(listing.split('\n').map((line) => line.split(' ') as [string, string]));
  const remoteHead = targets.get('refs/remotes/origin/HEAD') || [...targets.values()].find(Boolean);
  const [, remote = 'origin', named] = /^refs\/remotes\/([^/]+)\/(.+)$/.exec(remoteHead ?? '') ?? [];
  const names = [named, configured, 'main', 'master', 'trunk', 'develop'].filter(Boolean);
  const refsOf = (name?: string): string[] =>
    [`refs/heads/${name}`, `refs/remotes/${remote}/${name}`].filter((ref) => targets.has(ref));
  return names.map(refsOf).find((refs) => refs.length > 0) ?? firstBranch(repo, refsOf);
}

/** With an unusual name and no remote, the default branch is the one on which the repository began. */
async function firstBranch(repo: Repository, refsOf: (name: string) => string[]): Promise<string[]> {
  const log = await tryGit(repo, ['reflog', 'show', '--format=%gs', 'HEAD', '--']);
  const left = [...log.stdout.toString().matchAll(/^checkout: moving from (\S+) to /gm)].at(-1)?.[1];
  return left ? refsOf(left) : [];
}
