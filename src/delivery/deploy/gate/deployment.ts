import { paragraphs } from '../../../base/markdown.ts';
import type { DeploySetting } from '../../../project/sections/deploy.ts';
import { performEffect, type Presence } from '../../../runtime/effects.ts';
import { SetupFailure } from '../../../verify/lab/dependencies.ts';
import { fenced } from '../../markup.ts';
import { attest } from '../evidence.ts';
import type { Deployment } from '../shipment.ts';
import { runStep, type Tried } from '../steps/run.ts';
import { timeoutMsOf, withSite } from '../steps/site.ts';
import { describeBad } from '../texts.ts';
import { pollUntil, readyMsOf } from '../waiting.ts';
import { undoFor, type Voyage } from './voyage.ts';

type Sighting = Presence | 'failed';

/** Runs the deployment or waits for it: that of the merge, or of its revert. */
export async function deploy(voyage: Voyage): Promise<void> {
  const setting = voyage.claim.line.policy.settings.deploy;
  if (!setting) return voyage.callPerson('it is merged, and the policy has no `deploy`');
  if (setting.run === undefined) return awaitOthers(voyage, setting);
  // The default branch's head holds the merge, and deploying anything older could take back somebody's work.
  const { line, owned } = voyage.claim;
  const deployment = voyage.shipment.deployment ?? {
    commit: line.base.id,
    key: `deploy ${line.base.id} ${owned.epoch} ${voyage.shipment.heard.length}`,
  };
  if (!voyage.shipment.deployment) await voyage.save({ deployment });
  if (!(await runOnce(voyage, setting, deployment))) return;
  const seen = isObservable(setting) ? await waitFor(voyage, setting, () => [deployment.commit]) : undefined;
  await conclude(voyage, setting, seen ?? { sighting: 'present', commit: deployment.commit });
}

/** True once the deploy command has done its part. Otherwise the shipment has been told what follows. */
async function runOnce(voyage: Voyage, setting: DeploySetting, deployment: Deployment): Promise<boolean> {
  const { claim, sandbox } = voyage;
  const { commit, key } = deployment;
  const run = await voyage.run();
  let tried: Tried | undefined;
  const outcome = await performEffect(voyage.journal, {
    key,
    signal: claim.queue.project.host.signal,
    async observe() {
      if (!isObservable(setting)) return 'unknown';
      const look = (): Promise<Sighting> => sight(voyage, setting, commit);
      const seen = await pollUntil(claim, readyMsOf(setting), look, (found) => found !== 'unknown');
      // A deployment that failed has happened all the same, and the wait that follows reports it.
      return seen === 'failed' ? 'present' : seen;
    },
    async act() {
      if ((await claim.queue.forge.fetch(`refs/heads/${claim.line.branch}`)) !== commit) return 'the branch has moved';
      const step = { name: 'deploy', status: 'not-run', reason: '' } as const;
      tried = await withSite(claim, { commit, sandbox, isDeployed: true }, (site) =>
        runStep({ claim, site, run }, step, { ...setting, isEffect: true }),
      );
      await attest(claim, run, commit, [tried.step]);
      return tried.step.status === 'passed' ? undefined : tried.ending;
    },
    check: () => Promise.resolve(undefined),
  });
  if (outcome.status === 'done') {
    if (tried) await voyage.save({ deployment: { ...deployment, result: tried.step } });
    return true;
  }
  if (outcome.status === 'unknown')
    await voyage.callPerson(`a worker ended while it deployed ${commit}, and nothing tells whether that went through`);
  else if (!tried) await voyage.save({ deployment: undefined });
  else if (tried.step.status === 'unknown') await voyage.callPerson(describeBad(tried));
  else await fail(voyage, describeBad(tried));
  return false;
}

/** A later push can cancel the merge's own deployment, so that of the branch's head serves too. */
async function awaitOthers(voyage: Voyage, setting: DeploySetting): Promise<void> {
  const { queue, line, shipping } = voyage.claim;
  const merged = (shipping?.revert ?? voyage.pull).mergeCommit ?? line.base.id;
  const commits = async (): Promise<string[]> => [
    ...new Set([(await queue.forge.fetch(`refs/heads/${line.branch}`)) ?? merged, merged]),
  ];
  await conclude(voyage, setting, await waitFor(voyage, setting, commits));
}

interface Seen {
  readonly sighting: Sighting;
  readonly commit: string;
}

/** `commits` are those that will do, newest first. Where there are two, a failure may be the other's doing. */
function waitFor(voyage: Voyage, setting: DeploySetting, commits: () => Promise<string[]> | string[]): Promise<Seen> {
  const look = async (): Promise<Seen> => {
    const all: Seen[] = [];
    for (const commit of await commits()) all.push({ commit, sighting: await sight(voyage, setting, commit) });
    const oldest = all.at(-1) as Seen;
    const otherwise: Seen = all.length === 1 ? oldest : { ...oldest, sighting: 'unknown' };
    return all.find(({ sighting }) => sighting === 'present') ?? otherwise;
  };
  return pollUntil(
    voyage.claim,
    timeoutMsOf(setting),
    look,
    ({ sighting }) => sighting === 'present' || sighting === 'failed',
  );
}

function conclude(voyage: Voyage, setting: DeploySetting, { sighting, commit }: Seen): Promise<void> {
  if (sighting === 'present')
    return voyage.save({ deployment: { key: '', ...voyage.shipment.deployment, commit, isLive: true } });
  if (sighting === 'failed')
    return fail(voyage, `the deployment of ${commit} failed, says the status ${setting.status}`);
  return voyage.callPerson(
    `${commit} was not seen deployed within ${timeoutMsOf(setting) / 1000} s (deploy.timeout_s)`,
  );
}

function fail(voyage: Voyage, reason: string): Promise<void> {
  if (voyage.shipment.undo) return voyage.callPerson(`its revert is merged, and ${reason}`);
  const text = paragraphs('The deployment failed, so the change is being reverted.', fenced(reason));
  return voyage.announce('failed', text, undoFor(reason));
}

function isObservable({ observe, status }: DeploySetting): boolean {
  return observe !== undefined || status !== undefined;
}

async function sight({ claim, sandbox }: Voyage, setting: DeploySetting, commit: string): Promise<Sighting> {
  const { observe } = setting;
  if (observe === undefined) {
    const found = (await claim.queue.forge.host.statuses(commit)).find(({ name }) => name === setting.status);
    return found ? ({ success: 'present', failure: 'failed', pending: 'unknown' } as const)[found.state] : 'absent';
  }
  const said = await withSite(claim, { commit, sandbox, isDeployed: true }, (site) =>
    site.run({ ...setting, text: () => observe }, ({ result }) =>
      Promise.resolve(result.status === 0 ? result.stdout.trim() : ''),
    ),
  ).catch((error: unknown) => {
    if (error instanceof SetupFailure) return '';
    throw error;
  });
  return said === 'present' || said === 'absent' ? said : 'unknown';
}
