import { newestOfEachName, type HostDriver } from '../driver.ts';
import { collect } from '../hosted/json.ts';
import type { Status } from '../ports.ts';
import { byOffset, type Api } from './api.ts';
import type { Iteration } from './pull-threads.ts';

const POLICY_TYPES = {
  build: '0609b952-1397-4640-95ec-e00a01b2c241',
  status: 'cbdc66da-9728-4af8-aada-9a5a32e4a226',
  reviewers: 'fa4e907d-c16b-4a4c-9dfa-4906e5d171dd',
} as const;

const STATES: Readonly<Record<string, Status['state']>> = {
  succeeded: 'success',
  approved: 'success',
  notApplicable: 'success',
  notSet: 'pending',
  pending: 'pending',
  queued: 'pending',
  running: 'pending',
};

const WORDS = { success: 'succeeded', pending: 'pending', failure: 'failed' } as const;

interface RawStatus {
  readonly id: number;
  readonly iterationId?: number;
  readonly state?: string;
  readonly description?: string;
  readonly targetUrl?: string;
  readonly context: { readonly genre?: string | null; readonly name: string };
}

interface BranchPolicy {
  readonly id: number;
  readonly isEnabled: boolean;
  readonly isBlocking: boolean;
  readonly type: { readonly id: string };
  readonly settings: { displayName?: string; statusGenre?: string; statusName?: string; minimumApproverCount?: number };
}

type Checks = Pick<HostDriver, 'statuses' | 'postStatus' | 'protection'>;

/** Branch policies look at the statuses of a pull request, and not at those of its commit, so both are kept. */
export function azureChecks({ project, repository }: Api, openAt: (commit: string) => Promise<number[]>): Checks {
  const ids = (): Promise<{ id: string; project: { id: string } }> => repository.get('');
  const pushOf = async (pull: number, commit: string): Promise<number | undefined> =>
    (await repository.values<Iteration>(`pullRequests/${pull}/iterations`)).findLast(
      ({ sourceRefCommit }) => sourceRefCommit.commitId === commit,
    )?.id;

  async function onPull(pull: number, commit: string): Promise<Status[]> {
    const artifactId = `vstfs:///CodeReview/CodeReviewId/${(await ids()).project.id}/${pull}`;
    const [push, posted, evaluations] = await Promise.all([
      pushOf(pull, commit),
      repository.values<RawStatus>(`pullRequests/${pull}/statuses`),
      project.values<{ status: string; configuration: BranchPolicy }>('policy/evaluations', {
        artifactId,
        'api-version': '7.1-preview.1',
      }),
    ]);
    const builds = evaluations
      .filter(({ configuration }) => configuration.type.id === POLICY_TYPES.build)
      .map(({ status, configuration }): Status => ({
        name: nameOf(configuration),
        state: STATES[status] ?? 'failure',
        description: '',
      }));
    return [...historyOf(posted.filter(({ iterationId = push }) => iterationId === push)), ...builds];
  }

  return {
    async statuses(commit) {
      const pages = byOffset((skip) => repository.values<RawStatus>(`commits/${commit}/statuses`, { top: 1000, skip }));
      const onPulls = await Promise.all((await openAt(commit)).map((pull) => onPull(pull, commit)));
      return newestOfEachName([...historyOf(await collect(pages)), ...onPulls.flat()]);
    },
    async postStatus(commit, { name, state, description, url }) {
      const cut = name.lastIndexOf('/');
      const context = { genre: cut < 0 ? undefined : name.slice(0, cut), name: name.slice(cut + 1) };
      const json = { context, state: WORDS[state], description, targetUrl: url };
      for (const pull of await openAt(commit)) {
        const call = { json: { ...json, iterationId: await pushOf(pull, commit) }, isRepeatable: true };
        await repository.send('POST', `pullRequests/${pull}/statuses`, call);
      }
      await repository.send('POST', `commits/${commit}/statuses`, { json, isRepeatable: true });
    },
    async protection(branch) {
      const query = { repositoryId: (await ids()).id, refName: `refs/heads/${branch}`, $top: 1000 };
      const all = await project.values<BranchPolicy>('git/policy/configurations', query);
      const ofType = (id: string): BranchPolicy[] =>
        all.filter((one) => one.isEnabled && one.isBlocking && one.type.id === id);
      const counts = ofType(POLICY_TYPES.reviewers).map(({ settings }) => settings.minimumApproverCount ?? 1);
      return {
        requiredStatuses: [...ofType(POLICY_TYPES.status), ...ofType(POLICY_TYPES.build)].map(nameOf),
        requiredApprovals: Math.max(0, ...counts),
        canMerge: counts.length > 0 ? false : 'unknown',
      };
    },
  };
}

function nameOf({ id, settings: { statusGenre, statusName, displayName } }: BranchPolicy): string {
  return [statusGenre, statusName].filter(Boolean).join('/') || displayName || `build policy ${id}`;
}

function historyOf(statuses: readonly RawStatus[]): Status[] {
  return statuses
    .toSorted((a, b) => a.id - b.id)
    .map(({ context, state = 'notSet', description = '', targetUrl }) => ({
      name: [context.genre, context.name].filter(Boolean).join('/'),
      state: STATES[state] ?? 'failure',
      description,
      url: targetUrl,
    }));
}
