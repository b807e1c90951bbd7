import { improve, type ImproveOptions } from '../../campaigns/improve.ts';
import type { Context } from '../context.ts';
import { reportCampaign, showCampaign } from '../render/campaign.ts';
import { withStatus } from '../render/status-line.ts';
import { agentOf, type Flags } from './run.ts';

interface ImproveFlags extends Flags, Pick<ImproveOptions, 'metric' | 'target' | 'maxPasses' | 'branch' | 'finish'> {
  readonly pr?: boolean;
}

export default async function improveCommand(context: Context, flags: ImproveFlags, axis: string): Promise<number> {
  const asked = { ...flags, axis, agent: agentOf(flags), reviewer: flags.review, pullRequest: flags.pr };
  const result = await withStatus((status) => improve({ ...asked, ...context, onProgress: showCampaign(status) }));
  return reportCampaign(context, result);
}
