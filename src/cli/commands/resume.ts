import { resumeCampaign } from '../../campaigns/improve.ts';
import { graphOfRun } from '../../flows/graph/graph.ts';
import { resume } from '../../search/run.ts';
import type { Context } from '../context.ts';
import { reportCampaign, showCampaign } from '../render/campaign.ts';
import { reportRun, showProgress } from '../render/run.ts';
import { withStatus } from '../render/status-line.ts';
import { workThrough } from './graph.ts';

export default async function resumeCommand(context: Context, _flags: unknown, run?: string): Promise<number> {
  const campaign = await withStatus((status) => resumeCampaign({ ...context, run, onProgress: showCampaign(status) }));
  if (campaign) return reportCampaign(context, campaign);
  const graph = await graphOfRun({ ...context, run });
  if (graph) return workThrough(context, graph);
  return reportRun(
    context,
    await withStatus((status) => resume({ ...context, run, onProgress: showProgress(status) })),
  );
}
