import type { AgentChoice } from '../../agents/agent.ts';
import { run, type RunOptions } from '../../search/run.ts';
import type { Context } from '../context.ts';
import { usageError } from '../errors.ts';
import { reportRun, showProgress } from '../render/run.ts';
import { withStatus } from '../render/status-line.ts';

export interface Flags extends Pick<RunOptions, 'base' | 'maxAttempts' | 'sandbox' | 'parallel'> {
  readonly review?: string | true;
  readonly task?: string;
  readonly agent?: string;
  readonly agentCmd?: string;
  readonly scripted?: string;
}

export default async function runCommand(context: Context, flags: Flags, goal?: string): Promise<number> {
  if (goal !== undefined && flags.task !== undefined)
    throw usageError('usage', 'a run takes a goal or --task, not both', 'put the goal in the task file’s statement');
  const { base, maxAttempts, sandbox, parallel, review: reviewer } = flags;
  const task = goal === undefined ? flags.task : { statement: goal };
  const result = await withStatus((status) =>
    run({
      ...context,
      task,
      base,
      maxAttempts,
      sandbox,
      parallel,
      reviewer,
      agent: agentOf(flags),
      onProgress: showProgress(status),
    }),
  );
  return reportRun(context, result);
}

export function agentOf({ agent, agentCmd, scripted }: Flags): AgentChoice | undefined {
  if (agentCmd !== undefined) return { command: agentCmd };
  return scripted === undefined ? agent : { scripted };
}
