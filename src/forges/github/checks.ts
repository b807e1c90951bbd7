import { newestOfEachName, type HostDriver } from '../driver.ts';
import { unless } from '../hosted/refusal.ts';
import { restStatus, stateOf } from '../hosted/shapes.ts';
import type { Protection, Status } from '../ports.ts';
import type { Api } from './api.ts';

const WORST_LAST: readonly Status['state'][] = ['success', 'pending', 'failure'];

export function githubChecks(api: Api): Pick<HostDriver, 'statuses' | 'postStatus' | 'protection'> {
  return {
    statuses: (commit) => statusesOf(api, commit),
    async postStatus(sha, status) {
      await api.octokit.request('POST /repos/{owner}/{repo}/statuses/{sha}', { ...api.at, sha, ...restStatus(status) });
    },
    protection: (branch) => protectionOf(api, branch),
  };
}

async function statusesOf({ octokit, all }: Api, ref: string): Promise<Status[]> {
  const [history, runs] = await Promise.all([
    octokit.paginate('GET /repos/{owner}/{repo}/commits/{ref}/statuses', { ...all, ref }),
    octokit.paginate('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ...all, ref, filter: 'latest' }),
  ]);
  const posted = history.toReversed().map(({ context, state, description, target_url }) => ({
    name: context,
    state: stateOf(state),
    description: description ?? '',
    url: target_url ?? undefined,
  }));
  // A workflow that runs again on one commit cancels its earlier run, which stays listed in a suite of its own.
  const isReplaced = (run: (typeof runs)[number]): boolean =>
    run.conclusion === 'cancelled' && runs.some(({ name, id }) => name === run.name && id > run.id);
  const checks = runs
    .filter((run) => !isReplaced(run))
    .map(({ name, conclusion, output, html_url }) => ({
      name,
      state: stateOf(conclusion),
      description: [output.title, output.summary].filter(Boolean).join('\n'),
      url: html_url ?? undefined,
    }));
  // Two workflows can each have a job of one name, and a status can share it. None may hide another's failure.
  const rank = ({ state }: Status): number => WORST_LAST.indexOf(state);
  return newestOfEachName([...newestOfEachName(posted), ...checks].toSorted((a, b) => rank(a) - rank(b)));
}

/** Classic protection and rulesets both apply. Only an administrator can read all of the former. */
async function protectionOf({ octokit, at, all }: Api, branch: string): Promise<Protection> {
  const [{ data: repository }, { data: summary }, rules = []] = await Promise.all([
    octokit.request('GET /repos/{owner}/{repo}', at),
    octokit.request('GET /repos/{owner}/{repo}/branches/{branch}', { ...at, branch }),
    // A plan or an Enterprise Server without rulesets refuses the question.
    unless(octokit.paginate('GET /repos/{owner}/{repo}/rules/branches/{branch}', { ...all, branch }), 403, 404),
  ]);
  const required = rules.flatMap((rule) =>
    rule.type === 'required_status_checks' ? (rule.parameters?.required_status_checks ?? []) : [],
  );
  const classicNames = summary.protection.required_status_checks?.contexts ?? [];
  const requiredStatuses = [...new Set([...classicNames, ...required.map(({ context }) => context)])];
  const ruled = rules.map(
    (rule) => (rule.type === 'pull_request' && rule.parameters?.required_approving_review_count) || 0,
  );

  const route = 'GET /repos/{owner}/{repo}/branches/{branch}/protection';
  const hasClassic = summary.protection.enabled === true;
  const classic = hasClassic ? (await unless(octokit.request(route, { ...at, branch }), 403, 404))?.data : undefined;
  const classicApprovals = classic?.required_pull_request_reviews?.required_approving_review_count ?? 0;
  const rulesAsk = { requiredStatuses, requiredApprovals: Math.max(classicApprovals, ...ruled) };
  const mayBypass = repository.permissions?.admin && !classic?.enforce_admins?.enabled;
  // For the token of an App, every permission reads false.
  const isReader = repository.permissions?.pull && !repository.permissions.push;
  if (ruled.some(Boolean) || (classicApprovals > 0 && !mayBypass) || isReader) return { ...rulesAsk, canMerge: false };
  return { ...rulesAsk, canMerge: repository.permissions?.push && (classic || !hasClassic) ? true : 'unknown' };
}
