import { tmpdir } from 'node:os';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { chooseAgent, installedAgents } from '../agents/choose.ts';
import { RatchetError } from '../base/errors.ts';
import { removeFolder } from '../base/files.ts';
import { describeHost, type Host } from '../base/host.ts';
import { gateOf } from '../delivery/deploy/shipment.ts';
import { checkMergeStatus } from '../delivery/merge-status/doctor.ts';
import { openForge } from '../forges/open.ts';
import { uncommittedPaths } from '../git/folders.ts';
import { gitVersion } from '../git/repository.ts';
import { POLICY_FILE, type AgentSetting } from '../project/policy.ts';
import { openProject, type Project } from '../project/project.ts';
import { openSandbox } from '../sandbox/open.ts';
import type { Verifier } from '../verify/verifier.ts';
import { tryChecks, verifierOfHead, type Trial, type TrialOptions } from './trial.ts';

const MIN_GIT = '2.38';
const STATUS_OF_TRIAL = {
  passing: 'ok',
  failing: 'ok',
  unreported: 'warning',
  unused: 'warning',
  broken: 'problem',
} as const;
const POLICY_SOURCES = {
  base: POLICY_FILE,
  checkout: `${POLICY_FILE}, which is not committed yet`,
  detected: 'detected checks',
};

export interface Diagnosis {
  readonly name: string;
  readonly status: 'ok' | 'warning' | 'problem';
  readonly message: string;
  readonly remedy?: string | undefined;
  readonly output?: string | undefined;
}

export interface DoctorOptions extends TrialOptions {
  /** Tries the token by posting a status on the default branch. Without it, nothing is written to the forge. */
  readonly postStatus?: boolean | undefined;
}

type Finding = Omit<Diagnosis, 'name'>;

/** Looks at git, the repository, the sandbox, the agent, the checks and the forge. It starts no agent. */
export async function doctor(
  options: DoctorOptions = {},
): Promise<{ readonly ok: boolean; readonly checks: readonly Diagnosis[] }> {
  const host = describeHost(options);
  const checks: Diagnosis[] = [];
  const look = async (name: string, examine: () => Promise<Finding>): Promise<boolean> => {
    const found = await examine().catch(asProblem);
    checks.push({ name, ...found });
    return found.status !== 'problem';
  };
  const opened: { project?: Project; verifier?: Verifier } = {};

  await look('git', () => lookAtGit(host));
  await look('repository', async () => {
    opened.project = await openProject(options);
    opened.verifier = await verifierOfHead(opened.project, options);
    return lookAtPolicy(opened.project, opened.verifier);
  });
  const { project, verifier } = opened;
  const isConfined = await look('sandbox', () => lookAtSandbox(host, project, options));
  await look('agent', () => lookAtAgent(host, verifier?.policy.agents ?? []));
  if (verifier && isConfined) {
    const trials = await tryChecks(verifier, options);
    checks.push(...trials.map(diagnoseTrial));
    if (!trials.some(({ kind }) => kind === 'test')) {
      checks.push({
        name: 'test',
        status: 'problem',
        message: 'no test command was found',
        remedy: 'name it in ratchet.yaml, as checks.test',
      });
    }
  }
  if (project && verifier) checks.push(...(await lookAtForge(project, verifier, options)));
  return { ok: checks.every(({ status }) => status !== 'problem'), checks };
}

/** Only the queue and the merge status need a forge, so one that is merely detected gives warnings at most. */
async function lookAtForge(
  project: Project,
  { policy }: Verifier,
  { postStatus = false }: DoctorOptions,
): Promise<Diagnosis[]> {
  const diagnose = async (): Promise<Diagnosis[]> => {
    const forge = await openForge(project, policy);
    return forge.host.kind === 'local' ? [] : checkMergeStatus(forge, postStatus, gateOf(policy));
  };
  const found = await diagnose().catch((error: unknown) => [{ name: 'forge', ...asProblem(error) }]);
  if (policy.settings.forge || postStatus) return found;
  return found.map((check) => (check.status === 'problem' ? { ...check, status: 'warning' } : check));
}

function asProblem(error: unknown): Finding {
  if (!(error instanceof RatchetError)) throw error;
  return { status: 'problem', message: error.message, remedy: error.hint };
}

async function lookAtGit({ env }: Host): Promise<Finding> {
  const version = await gitVersion({ cwd: '/', env });
  if (version.localeCompare(MIN_GIT, 'en', { numeric: true }) >= 0) return { status: 'ok', message: version };
  return {
    status: 'problem',
    message: `${version} cannot merge without a checkout`,
    remedy: `install git ${MIN_GIT} or later`,
  };
}

async function lookAtPolicy({ repo }: Project, { policy }: Verifier): Promise<Finding> {
  const message = `${repo.root}, with ${POLICY_SOURCES[policy.source]}`;
  const isEdited = policy.source === 'base' && (await uncommittedPaths(repo, [], POLICY_FILE)).changed.length > 0;
  if (!isEdited) return { status: 'ok', message };
  return {
    status: 'warning',
    message: `${message} as it is committed`,
    remedy: 'commit your edits to it, to have them count',
  };
}

async function lookAtSandbox(
  { env }: Host,
  project: Project | undefined,
  { sandbox = 'auto' }: TrialOptions,
): Promise<Finding> {
  const temporary = await mkdtemp(join(tmpdir(), 'ratchet-'));
  const { kind, forks } = await openSandbox(sandbox, project?.repo.stateDir ?? temporary, env).finally(() =>
    removeFolder(temporary),
  );
  if (kind === 'none')
    return { status: 'warning', message: 'none', remedy: 'use --sandbox none only on a disposable machine' };
  if (forks === 'overlay' || sandbox === 'copy' || kind === 'seatbelt')
    return { status: 'ok', message: `${kind}, with ${forks} forks` };
  return {
    status: 'warning',
    message: `${kind}, with copy forks, which are slower in a large repository`,
    remedy: 'install bubblewrap 0.11 or later',
  };
}

async function lookAtAgent(host: Host, configured: readonly AgentSetting[]): Promise<Finding> {
  const { name } = await chooseAgent(configured, host);
  const known = installedAgents(host).find((agent) => agent.name === name);
  if (known?.hasLogin === false)
    return { status: 'problem', message: `${name} has no login that a sandbox can use`, remedy: known.loginHint };
  return { status: 'ok', message: known ? `${name}, at ${known.program}` : `the ${name} in ratchet.yaml` };
}

function diagnoseTrial({ name, run, state, summary, output, remedy }: Trial): Diagnosis {
  return { name, status: STATUS_OF_TRIAL[state], message: `${run}: ${summary}`, output, remedy };
}
