import { resolve } from 'node:path';
import type { AgentOptions } from '../../flows/agent-runs.ts';
import type { FlowStatus } from '../../flows/status.ts';
import { defaultBranchRefs } from '../../git/revisions.ts';
import type { ScheduleEntry } from '../../project/sections/schedule.ts';
import { passes } from '../../verify/verdict.ts';
import type { Schedule } from './entries.ts';
import type { Ending } from './ticks.ts';

const FLOW_ENDINGS: Partial<Record<FlowStatus['state'], Ending['status']>> = { complete: 'ran', waiting: 'ran' };

/** Each job's code loads only when it is due, since cron asks every minute. */
export async function runJob(
  schedule: Schedule,
  entry: ScheduleEntry,
  options: AgentOptions & { readonly signal: AbortSignal },
): Promise<Ending> {
  const { repo, host } = schedule.project;
  const place = { ...options, repo: repo.root, env: host.env };
  if (entry.improve !== undefined) {
    const { improve } = await import('../improve.ts');
    const { improve: axis, metric, target, max_passes: maxPasses, pull_request: pullRequest } = entry;
    // Nobody is there to see which branch the checkout happens to be on.
    const base = entry.base ?? (await defaultBranchRefs(repo))[0] ?? 'HEAD';
    const result = await improve({ ...place, axis, metric, target, maxPasses, pullRequest, base });
    const where = result.pullRequest ? `pull request ${result.pullRequest.id}` : `run ${result.run}`;
    const hasFailed = result.stopped === 'error' || (result.outcome !== null && !passes(result.outcome));
    const reason = `banked ${result.banked} of ${result.passes.length} (${where}); ${result.message}`;
    return { status: hasFailed ? 'failed' : 'ran', reason };
  }
  if (entry.flow !== undefined) {
    const { runFlow } = await import('../../flows/flows.ts');
    const { state } = await runFlow({ ...place, file: resolve(repo.root, entry.flow) });
    return { status: FLOW_ENDINGS[state] ?? 'failed', reason: `the flow is ${state}` };
  }
  return { status: 'failed', reason: 'this Ratchet has no queue to work on' };
}
