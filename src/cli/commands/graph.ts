import { graph, graphStatus } from '../../flows/graph/graph.ts';
import { EXIT, EXIT_BY_OUTCOME, report, type Context } from '../context.ts';
import { renderGraph, showGraphProgress } from '../render/graph.ts';
import { withStatus } from '../render/status-line.ts';
import { agentOf, type Flags } from './run.ts';

interface GraphFlags extends Flags {
  readonly status?: boolean;
  readonly restart?: boolean;
}

export default async function graphCommand(context: Context, flags: GraphFlags, file: string): Promise<number> {
  const options = { ...flags, ...context, file, agent: agentOf(flags), reviewer: flags.review };
  const found = flags.status
    ? await graphStatus(options)
    : await withStatus((status) => graph({ ...options, onProgress: showGraphProgress(status) }));
  report(context, found, () => renderGraph(found));
  return flags.status ? EXIT.ok : EXIT_BY_OUTCOME[found.outcome];
}
