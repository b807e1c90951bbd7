import type { Connection } from '../adapter.ts';
import { storeEvidence } from '../evidence.ts';
import { collect } from '../hosted/json.ts';
import { mirrorOf } from '../hosted/mirror.ts';
import { Refusal, orRefusal, unless } from '../hosted/refusal.ts';
import { isoSecond, issueComments, itemOf, type RestIssue } from '../hosted/shapes.ts';
import type { Board, Item, Threads } from '../ports.ts';
import { LAG_MS, dataOf, type Api } from './api.ts';

/** Discussions take numbers from the same series, so one missing number is not yet the end. */
const MISSES_AT_END = 3;

export function githubBoard({ octokit, at, all }: Api, threads: Threads, { url, repo, git }: Connection): Board {
  let highest = 0;
  const itemsOf = (issues: readonly RestIssue[]): Item[] => {
    for (const { number } of issues) highest = Math.max(highest, number);
    return issues.filter((raw) => !raw.pull_request).map(itemOf);
  };
  // The address never changes, so each page can be asked for conditionally. What changed comes first.
  const mirror = mirrorOf(async (sinceMs = 0) => {
    const query = { ...all, state: 'all', sort: 'updated', direction: 'desc' } as const;
    const pages = dataOf(octokit.paginate.iterator('GET /repos/{owner}/{repo}/issues', query));
    return itemsOf(await collect(pages, (raw) => Date.parse(raw.updated_at) < sinceMs));
  }, LAG_MS);
  const noted = (raw: RestIssue): Item => mirror.note(raw.number, itemOf(raw));

  /** `taken`: a pull request has the number, or an issue that was deleted or moved to another repository. */
  async function read(issue_number: number): Promise<Item | 'taken' | undefined> {
    const route = 'GET /repos/{owner}/{repo}/issues/{issue_number}';
    const found = await orRefusal(octokit.request(route, { ...at, issue_number }), 404, 410);
    const isGone = found instanceof Refusal;
    if (!isGone && !found.data.pull_request && found.data.number === issue_number) return noted(found.data);
    mirror.note(issue_number, undefined);
    return isGone && found.status === 404 ? undefined : 'taken';
  }

  return {
    ...threads,
    async items({ exact = false } = {}) {
      const listed = await mirror.all();
      if (!exact) return listed;
      for (let id = highest + 1, misses = 0; misses < MISSES_AT_END; id++) misses = (await read(id)) ? 0 : misses + 1;
      return mirror.all();
    },
    async item(id) {
      const found = await read(id);
      return found === 'taken' ? undefined : found;
    },
    async createItem({ title, body, labels }) {
      const issue = { ...at, title, body, labels: [...labels] };
      return noted((await octokit.request('POST /repos/{owner}/{repo}/issues', issue)).data);
    },
    async editItem(issue_number, edit) {
      const route = 'PATCH /repos/{owner}/{repo}/issues/{issue_number}';
      noted((await octokit.request(route, { ...at, issue_number, ...edit })).data);
    },
    async ensureLabel(issue_number, label) {
      const route = 'POST /repos/{owner}/{repo}/issues/{issue_number}/labels';
      await octokit.request(route, { ...at, issue_number, labels: [label] });
    },
    async ensureNoLabel(issue_number, name) {
      const route = 'DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}';
      await unless(octokit.request(route, { ...at, issue_number, name }), 404);
    },
    async commentsSince(sinceMs) {
      // A time that creeps forward with each poll would make a new address, which no ETag answers.
      const since = isoSecond(sinceMs - (sinceMs % 3_600_000));
      const query = { ...all, since, sort: 'updated', direction: 'desc' } as const;
      const pages = dataOf(octokit.paginate.iterator('GET /repos/{owner}/{repo}/issues/comments', query));
      const isOld = (raw: { updated_at: string }): boolean => raw.updated_at < isoSecond(sinceMs);
      return issueComments((await collect(pages, isOld)).filter((raw) => !isOld(raw)));
    },
    async ensureAttachment(_id, file) {
      const { commit, path } = await storeEvidence(git.repo, git.remote, file);
      return `${url}/${repo}/raw/${commit}/${path}`;
    },
  };
}
