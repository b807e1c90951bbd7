import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Project } from '../project/project.ts';
import { resume, run, type RunOptions } from '../search/run.ts';
import type { RunState } from '../search/state.ts';
import { newRunId, readRun } from '../search/store.ts';
import type { Flow } from './flow.ts';
import type { FlowWorld, RunStanding } from './ports.ts';

export type AgentOptions = Pick<RunOptions, 'agent' | 'maxAttempts' | 'sandbox'>;

/** Agent steps are ordinary runs. One that this machine has no journal of never began, and is started afresh. */
export function agentRuns(
  { repo, host }: Project,
  flow: Flow,
  { agent, maxAttempts, sandbox }: AgentOptions,
): FlowWorld['pursue'] {
  return async (work, lease) => {
    const place = { repo: repo.root, env: host.env, signal: AbortSignal.any([host.signal, lease.signal]) };
    const earlier = work.run === undefined ? undefined : await readRun(repo, work.run);
    const id = earlier?.id ?? newRunId();
    if (!earlier) {
      const besideFlow = resolve(dirname(flow.file), work.task);
      const task = existsSync(besideFlow) ? besideFlow : resolve(repo.root, work.task);
      await work.remember(id);
      await run({ ...place, id, task, agent, maxAttempts, sandbox });
    } else if (!earlier.decision) await resume({ ...place, run: id });
    const { decision, end } = (await readRun(repo, id)) ?? {};
    return {
      run: id,
      commit: decision?.landed ?? end?.commit ?? undefined,
      state: decision?.decision ?? standingAt(end),
    };
  };
}

function standingAt(end: RunState['end']): RunStanding['state'] {
  const outcome = end?.commit ? end.verdict?.outcome : undefined;
  return outcome === 'green' || outcome === 'review' ? outcome : 'failed';
}
