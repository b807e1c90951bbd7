import { resumeCampaign } from '../../campaigns/improve.ts';
import { resumeGraph } from '../../flows/graph/graph.ts';
import { openProject } from '../../project/project.ts';
import { resume } from '../../search/run.ts';
import { findRun } from '../../search/store.ts';
import type { Context } from '../context.ts';
import { reportCampaign, showCampaign } from '../render/campaign.ts';
import { reportGraph, showGraphProgress } from '../render/graph.ts';
import { reportRun, showProgress } from '../render/run.ts';
import { withStatus } from '../render/status-line.ts';

export default async function resumeCommand(context: Context, _flags: unknown, run?: string): Promise<number> {
  const campaign = await withStatus((status) => resumeCampaign({ ...context, run, onProgress: showCampaign(status) }));
  if (campaign) return reportCampaign(context, campaign);
  const graph = await withStatus((status) => resumeGraph({ ...context, run, onProgress: showGraphProgress(status) }));
  if (graph) return reportGraph(context, graph);
  const result = await withStatus((status) => resume({ ...context, run, onProgress: showProgress(status) }));
  const { decision } = await findRun((await openProject(context)).repo, result.run);
  return reportRun(context, result, decision);
}
