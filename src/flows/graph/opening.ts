import { RatchetError } from '../../base/errors.ts';
import { mergeCommits } from '../../git/diffs.ts';
import type { Repository } from '../../git/repository.ts';
import { isAncestor, type Commit } from '../../git/revisions.ts';
import type { Project } from '../../project/project.ts';
import { defineTask } from '../../project/task.ts';
import { readRun } from '../../search/store.ts';
import { openVerifier } from '../../verify/verifier.ts';
import { graphError } from './errors.ts';
import type { Graph, GraphNode } from './load.ts';
import { commitOf } from './stage.ts';
import { nodesThat, type GraphEvent, type GraphState } from './state.ts';
import { jointTask, type Standing } from './tasks.ts';

/** A pass goes on until a person has decided on its change, or the branch no longer holds its base. */
export async function isOver(repo: Repository, state: GraphState, head: Commit): Promise<boolean> {
  return (await isDecided(repo, state)) || !(await isAncestor(repo, state.base.id, head.id));
}

export async function isDecided(repo: Repository, { offer }: GraphState): Promise<boolean> {
  return offer !== undefined && (await readRun(repo, offer.run))?.decision !== undefined;
}

/** What starts the work: a new pass on `head`, or another try at the nodes that are left. An open run keeps its base. */
export async function openingEvents(
  repo: Repository,
  graph: Graph,
  state: GraphState | undefined,
  head: Commit,
): Promise<GraphEvent[]> {
  if (!state) return [{ type: 'based', base: head, work: head }];
  const isComplete = nodesThat('fulfilled', state, graph.nodes).length === graph.nodes.length;
  const hasWork = state.work.tree !== state.base.tree;
  const isInRun = state.open !== undefined && (await readRun(repo, state.open.run)) !== undefined;
  if (isInRun || (isComplete && hasWork)) return [];
  if (head.id === state.base.id) return state.hasEnded ? [{ type: 'retried' }] : [];
  // What was committed since may be what a failed node lacked: a mended test, a dependency or an agent.
  const merged = await mergeCommits(repo, head.id, state.work.id);
  if ('problem' in merged) {
    const message = `the branch has moved, and conflicts with the graph’s work in ${merged.problem}`;
    throw graphError(
      'graph-conflict',
      message,
      `pass --base ${state.base.id.slice(0, 12)} to go on from the old base, or --restart`,
    );
  }
  const work = await commitOf(repo, merged.tree, [head, state.work], 'The work so far, on a later base');
  return [{ type: 'based', base: head, work }, { type: 'retried' }];
}

/** Finds a misnamed test before any agent is paid for, and names its node. */
export async function checkTargets(project: Project, base: Commit, standing: Pick<Standing, 'graph'>): Promise<void> {
  const check = (nodes: readonly GraphNode[]): Promise<unknown> =>
    openVerifier({ project, base, task: defineTask(jointTask(standing, nodes)) });
  const { nodes } = standing.graph;
  await check(nodes).catch(async (ofWhole: unknown) => {
    for (const node of nodes) {
      await check([node]).catch((error: unknown) => {
        if (!(error instanceof RatchetError)) throw error;
        throw new RatchetError(error.code, `${node.at} node "${node.id}": ${error.message}`, error.hint);
      });
    }
    throw ofWhole;
  });
}
