// What git can say of a pull request, for hosts that do not say it themselves.
import { changedLines, mergeCommits } from '../git/diffs.ts';
import { fetchRef } from '../git/remotes.ts';
import type { Repository } from '../git/repository.ts';
import { findCommit, mergeBase } from '../git/revisions.ts';
import type { Pull, PullDetail } from './ports.ts';

interface GitSite {
  readonly repo: Repository;
  readonly remote: string | undefined;
}

/** The base that the pull request meets or met, and where it left it. Undefined where either is out of reach. */
async function basesOf({ repo, remote }: GitSite, pull: Pull): Promise<{ base: string; fork: string } | undefined> {
  const tip = await fetchRef(repo, remote, `refs/heads/${pull.base}`);
  const hasHead = async (): Promise<boolean> => (await findCommit(repo, pull.head)) !== undefined;
  if (!(await hasHead())) await fetchRef(repo, remote, pull.isFork ? pull.headRef : `refs/heads/${pull.branch}`);
  const base = pull.mergeCommit ? (await findCommit(repo, `${pull.mergeCommit}^`))?.id : tip;
  const fork = base && (await hasHead()) && (await mergeBase(repo, base, pull.head));
  return base && fork ? { base, fork } : undefined;
}

export async function mergeabilityOf(site: GitSite, pull: Pull): Promise<PullDetail['mergeability']> {
  const bases = pull.state === 'open' ? await basesOf(site, pull) : undefined;
  if (!bases) return 'unknown';
  return 'tree' in (await mergeCommits(site.repo, bases.base, pull.head)) ? 'clean' : 'conflicts';
}

export async function linesOfPull(site: GitSite, pull: Pull): Promise<number | undefined> {
  // A fast-forward leaves no trace of where the branch began.
  const bases = pull.mergeCommit === pull.head ? undefined : await basesOf(site, pull);
  if (!bases) return undefined;
  return [...(await changedLines(site.repo, bases.fork, pull.head)).values()].reduce((sum, count) => sum + count, 0);
}
