import type { AgentOptions } from '../../delivery/work/job.ts';
import { work } from '../../delivery/work/work.ts';
import { EXIT, type Context } from '../context.ts';
import { report } from '../report.ts';
import { withStatus } from '../render/status-line.ts';
import { renderShift, showWork } from '../render/work.ts';
import { agentOf, type Flags as RunFlags } from './run.ts';

interface Flags extends RunFlags {
  readonly once?: boolean;
  readonly untilIdle?: boolean;
}

export default async function workCommand(context: Context, flags: Flags, item?: string): Promise<number> {
  const { once, untilIdle, parallel } = flags;
  const until = once ? 'once' : untilIdle || item !== undefined ? 'idle' : undefined;
  const result = await withStatus((status) =>
    work({ ...context, ...agentOptionsOf(flags), until, parallel, item, onEvent: showWork(status) }),
  );
  report(context, result, () => renderShift(result, item));
  return EXIT.ok;
}

export function agentOptionsOf(flags: RunFlags): AgentOptions {
  return { agent: agentOf(flags), reviewer: flags.review, maxAttempts: flags.maxAttempts, sandbox: flags.sandbox };
}
