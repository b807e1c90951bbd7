import { remember } from '../../base/memo.ts';
import { arrivalOf, heldBy } from '../../git/ancestry.ts';
import { advanceBranch, commitAsUser } from '../../git/commits.ts';
import { mergeCommits } from '../../git/diffs.ts';
import { remoteRefs } from '../../git/remote-refs.ts';
import { fetchRef, listBranches } from '../../git/remotes.ts';
import type { Pull } from '../ports.ts';
import type { Site } from './threads.ts';

export function tipOf({ repo, remote }: Site, branch: string): Promise<string | undefined> {
  return fetchRef(repo, remote, `refs/heads/${branch}`);
}

/**
 * Brings stored pull requests up to date with git. An open one follows its branch, is merged once its base holds its
 * head, whoever merged it, and is closed when its branch is gone.
 */
export function branchFollower(site: Site): (pulls: readonly Pull[]) => Promise<Pull[]> {
  const { repo, remote } = site;
  let arrivals = new Map<string, Promise<Map<string, string>>>();
  const findArrivals = async (base: string, heads: readonly string[]): Promise<Map<string, string>> => {
    const found = new Map<string, string>();
    const tip = await tipOf(site, base);
    if (tip) for (const head of await heldBy(repo, tip, heads)) found.set(head, await arrivalOf(repo, head, tip));
    return found;
  };
  return async (pulls) => {
    const open = pulls.filter(({ state }) => state === 'open');
    if (open.length === 0) return [...pulls];
    const branches = await listBranches(repo, remote);
    const headOf = (pull: Pull): string => branches.get(pull.branch) ?? pull.head;
    const [earlier, byBase] = [arrivals, new Map<string, Map<string, string>>()];
    const asked: typeof arrivals = new Map();
    for (const base of new Set(open.map((pull) => pull.base))) {
      const heads = open.filter((pull) => pull.base === base).map(headOf);
      const key = [branches.get(base), ...heads].join();
      byBase.set(base, await remember(asked, key, () => earlier.get(key) ?? findArrivals(base, heads)));
    }
    arrivals = asked;
    return pulls.map((pull) => {
      if (pull.state !== 'open') return pull;
      const head = headOf(pull);
      const mergeCommit = byBase.get(pull.base)?.get(head);
      if (!mergeCommit && branches.has(pull.branch)) return { ...pull, head };
      return { ...pull, head, state: mergeCommit ? 'merged' : 'closed', mergeCommit, closedMs: pull.updatedMs };
    });
  };
}

/** Always makes a merge commit, so that one revert undoes the whole change. Gives the reason where it cannot. */
export async function mergeBranch(site: Site, pull: Pull): Promise<string | undefined> {
  const { repo, remote } = site;
  const from = await tipOf(site, pull.base);
  if (!from) return `the branch ${pull.base} is gone`;
  const merged = await mergeCommits(repo, from, pull.head);
  if ('problem' in merged) return `it conflicts in ${merged.problem}`;
  const message = `Merge pull request #${pull.id}: ${pull.title}\n`;
  const to = await commitAsUser(repo, { tree: merged.tree, parents: [from, pull.head], message });
  const advance = { ref: `refs/heads/${pull.base}`, from, to };
  if (!remote) return advanceBranch(repo, advance);
  const reply = await remoteRefs(repo, remote).swap([advance]);
  return reply.status === 'unsure' ? reply.reason : undefined;
}
