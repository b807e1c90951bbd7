import type { Policy } from '../../project/policy.ts';
import { reviseFile, type Installed } from '../checkout-files.ts';
import { GRADING_LIMIT_MINUTES, MERGE_STATUS, RUN_DIED } from '../merge-status/status.ts';
import { expression, ratchetJob, renderWorkflow, workflowPath, type Workflow, type WorkflowForge } from './render.ts';

const WORKERS = [1, 2];
/** For installing, and for the verdicts around a run's own budget. */
const SPARE_MINUTES = 30;
const MAX_JOB_MINUTES = 360;

const ON_DEFAULT_BRANCH = "github.ref == format('refs/heads/{0}', github.event.repository.default_branch)";

/** Writes the workflows that are not there yet. */
export function installWorkflows(root: string, forge: WorkflowForge, policy: Policy): Promise<Installed[]> {
  return Promise.all(
    [verifyWorkflow(forge), queueWorkflow(policy)].map((workflow) => {
      const text = renderWorkflow(workflow);
      return reviseFile(root, workflowPath(forge, workflow.name), (before = text) =>
        before.replaceAll('\r\n', '\n') === text ? before : { keep: 'it differs; delete it to get this release’s' },
      );
    }),
  );
}

function verifyWorkflow(forge: WorkflowForge): Workflow {
  // On GitHub the job's own token can be cut down to this. Gitea's cannot, and is no account that can comment.
  const token = expression(forge === 'github' ? 'github.token' : 'secrets.RATCHET_FORGE_TOKEN');
  return {
    name: 'ratchet-verify',
    about:
      `Grades every pull request and posts the status ${MERGE_STATUS}.\n` +
      'A pull request cannot change this workflow, and its code runs only in Ratchet’s sandbox, away from the token.\n' +
      'Add steps that install your toolchain, but never one that checks out or runs the pull request.',
    on: { pull_request_target: { types: ['opened', 'reopened', 'synchronize', 'edited'] } },
    concurrency: `ratchet-verify-${expression('github.event.pull_request.number')}`,
    jobs: {
      verify: {
        ...ratchetJob({
          run: 'ratchet verify --post-status || grep -qx posted=true "$GITHUB_OUTPUT"',
          minutes: GRADING_LIMIT_MINUTES + SPARE_MINUTES,
          env: { RATCHET_FORGE_TOKEN: token },
        }),
        permissions: { contents: 'read', statuses: 'write', 'pull-requests': 'write' },
      },
      'no-verdict': noVerdictJob(token),
    },
  };
}

/** It needs nothing of Ratchet's, since installing that may be what failed. */
function noVerdictJob(token: string): Workflow['jobs'][string] {
  const script = `const { GITHUB_API_URL: api, GITHUB_REPOSITORY: repo, TOKEN, COMMIT, TARGET, DEFAULT } = process.env;
const url = \`\${api}/repos/\${repo}/statuses/\${COMMIT}\`;
const context = TARGET === DEFAULT ? '${MERGE_STATUS}' : \`${MERGE_STATUS} (\${TARGET})\`;
const body = JSON.stringify({ context, state: 'failure', description: '${RUN_DIED}' });
const headers = { authorization: \`Bearer \${TOKEN}\`, 'content-type': 'application/json' };
fetch(url, { method: 'POST', headers, body }).then((reply) => reply.ok || Promise.reject(new Error(reply.statusText)));
`;
  const env = {
    TOKEN: token,
    COMMIT: expression('github.event.pull_request.head.sha'),
    TARGET: expression('github.event.pull_request.base.ref'),
    DEFAULT: expression('github.event.repository.default_branch'),
  };
  return {
    needs: 'verify',
    if: "always() && needs.verify.result != 'success'",
    'runs-on': 'ubuntu-latest',
    'timeout-minutes': 5,
    permissions: { statuses: 'write' },
    steps: [{ name: 'Fail the status', env, shell: 'node {0}', run: script }],
  };
}

function queueWorkflow(policy: Policy): Workflow {
  const minutes = Math.min(Math.ceil(policy.budget.minutes) + SPARE_MINUTES, MAX_JOB_MINUTES);
  return {
    name: 'ratchet-queue',
    about:
      'Makes the board match the plans, then has each worker take one item. It never runs for a pull request.\n' +
      'Add steps that install your toolchain to the job `work`.',
    on: { push: { branches: ['**'] }, schedule: [{ cron: '17 * * * *' }], workflow_dispatch: {} },
    jobs: {
      sync: {
        if: `github.event_name == 'schedule' || ${ON_DEFAULT_BRANCH}`,
        ...ratchetJob({ run: 'ratchet verify --fail-overdue\nratchet sync', minutes: 60, needsSandbox: false }),
      },
      work: {
        needs: 'sync',
        strategy: { 'fail-fast': false, matrix: { worker: WORKERS } },
        concurrency: `ratchet-worker-${expression('matrix.worker')}`,
        ...ratchetJob({ run: 'ratchet work --once', minutes, agentOf: policy }),
      },
    },
  };
}
