import { resume } from '../../search/run.ts';
import type { Context } from '../context.ts';
import { reportRun, showProgress } from '../render/run.ts';
import { withStatus } from '../render/status-line.ts';

export default async function resumeCommand(context: Context, _flags: unknown, run?: string): Promise<number> {
  return reportRun(
    context,
    await withStatus((status) => resume({ ...context, run, onProgress: showProgress(status) })),
  );
}
