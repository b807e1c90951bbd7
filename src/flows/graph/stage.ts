import { oncePer } from '../../base/memo.ts';
import { Recent } from '../../base/recent.ts';
import { commitPrivately } from '../../git/commits.ts';
import { mergeCommits } from '../../git/diffs.ts';
import type { Repository } from '../../git/repository.ts';
import type { Commit } from '../../git/revisions.ts';
import { defineTask, type Task, type TaskFile } from '../../project/task.ts';
import { openTree } from '../../project/tree-files.ts';
import { findHeldOut, withoutHeldOut, type HeldOut } from '../../verify/held-out/held-out.ts';
import { parseTestName } from '../../verify/tests/names.ts';
import type { GraphNode } from './load.ts';
import type { GraphState } from './state.ts';
import { buildingOn, jointTask, taskOfNode, type Standing } from './tasks.ts';

/** What a node's next run is given. */
export interface Stage {
  readonly task: Task;
  readonly unseen: HeldOut;
  /**
   * The graph's base, less the held-out tests of the nodes to come. No branch holds this commit, so the gate cannot
   * land one node's run by itself.
   */
  readonly base: Commit;
  /** The graph's work on that base. */
  readonly work: Commit;
  /** The same with the node's best work so far, where that still merges. */
  readonly from: Commit;
}

/** The whole history is packed for each commit that is a base, so nodes share theirs. */
const basesIn = oncePer((_repo: Repository) => new Recent<Commit>());

export async function stageFor(repo: Repository, standing: Standing, node: GraphNode): Promise<Stage> {
  const { state } = standing;
  const task = taskOfNode(standing, node);
  const unseen = await unseenBy(repo, standing, task);
  const baseTree = await withoutHeldOut(repo, unseen, state.base.tree);
  // An agent's git holds its base's history, which would show what was taken out.
  const parents = baseTree === state.base.tree ? [state.base] : [];
  const base = await basesIn(repo).get(`${baseTree} ${state.base.id}`, () =>
    commitOf(repo, baseTree, parents, 'The base'),
  );
  const onTopOf = async (parent: Commit, whole: string): Promise<Commit> => {
    const tree = await withoutHeldOut(repo, unseen, whole);
    return tree === parent.tree ? parent : commitOf(repo, tree, [parent], 'The work so far');
  };
  const work = await onTopOf(base, state.work.tree);
  const started = await withEarlierBest(repo, state, node);
  const from = started === undefined ? work : await onTopOf(work, started);
  return { task: buildingOn(standing, task, work.tree), unseen, base, work, from };
}

async function unseenBy(repo: Repository, standing: Standing, task: TaskFile): Promise<HeldOut> {
  const whole = jointTask(standing, standing.graph.nodes);
  const filesOf = (names: readonly string[] = []): string[] => names.map((name) => parseTestName(name).file);
  const [hidden, visible] = [filesOf(task.f2p_hidden), filesOf(task.f2p_visible)];
  const isKeptByTask = (name: string): boolean => {
    const { file } = parseTestName(name);
    return task.f2p_hidden?.includes(name) || (hidden.includes(file) && !visible.includes(file));
  };
  const others = defineTask({ ...whole, f2p_hidden: whole.f2p_hidden?.filter((name) => !isKeptByTask(name)) });
  return { ...(await findHeldOut(repo, await openTree(repo, standing.state.base.tree), others)), files: [] };
}

async function withEarlierBest(
  repo: Repository,
  { tries, work }: GraphState,
  { id }: GraphNode,
): Promise<string | undefined> {
  const best = tries.findLast((tried) => tried.node === id && tried.best)?.best;
  const merged = best && (await mergeCommits(repo, work.id, best.id));
  return merged && 'tree' in merged ? merged.tree : undefined;
}

export async function commitOf(
  repo: Repository,
  tree: string,
  parents: readonly Commit[],
  message: string,
): Promise<Commit> {
  return {
    tree,
    id: await commitPrivately(repo, { tree, parents: parents.map(({ id }) => id), message: `${message}\n` }),
  };
}
