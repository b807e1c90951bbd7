import { rewind } from '../../search/nodes.ts';
import type { Context } from '../context.ts';
import { reportRun, showProgress } from '../render/run.ts';
import { withStatus } from '../render/status-line.ts';
import { agentOf, type Flags } from './run.ts';

export default async function rewindCommand(
  context: Context,
  flags: Flags & { readonly hint?: string },
  node: string,
  hint = flags.hint,
): Promise<number> {
  const { maxAttempts, parallel, sandbox } = flags;
  const options = { ...context, node, hint, maxAttempts, parallel, sandbox, agent: agentOf(flags) };
  return reportRun(context, await withStatus((status) => rewind({ ...options, onProgress: showProgress(status) })));
}
