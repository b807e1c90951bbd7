import { digest } from '../../base/digest.ts';
import { list } from '../../base/markdown.ts';
import { firstLine } from '../../base/text.ts';
import type { Policy } from '../../project/policy.ts';
import { defineTask, type Part, type Task, type TaskFile } from '../../project/task.ts';
import type { Section } from '../../search/state.ts';
import type { Graph, GraphNode } from './load.ts';
import { nodesThat, type GraphState } from './state.ts';

/** What the tasks of a graph are made from. */
export interface Standing {
  readonly graph: Graph;
  readonly state: GraphState;
  /** The base's, with no task's keys over it. */
  readonly policy: Policy;
}

/**
 * A node is graded against the graph's own base, never against an agent's work, so the policy and the tests that judge
 * it are the user's. The tests of the fulfilled nodes are targets beside its own.
 */
export function taskOfNode(standing: Standing, node: GraphNode): TaskFile {
  const { graph, state } = standing;
  const { statement, silencing, allowed_paths, protected_paths, max_changed_lines } = node.task;
  const joint = jointTask(standing, [node, ...nodesThat('fulfilled', state, graph.nodes)]);
  return { ...joint, statement, silencing, allowed_paths, protected_paths, max_changed_lines };
}

/** The node answers only for what it changes in `tree`, which holds the work of the fulfilled nodes. */
export function buildingOn(standing: Standing, task: TaskFile, tree: string): Task {
  const fulfilled = nodesThat('fulfilled', standing.state, standing.graph.nodes);
  const { f2p_visible = [], f2p_hidden = [] } = jointTask(standing, fulfilled);
  return { ...defineTask(task), earlier: { tree, targets: [...f2p_visible, ...f2p_hidden], parts: partsOf(standing) } };
}

/** The task of the one change that goes to the gate. */
export function taskOfWhole(standing: Standing, nodes: readonly GraphNode[]): Task {
  const { graph } = standing;
  const share = nodes.length < graph.nodes.length ? ` (${nodes.length} of ${graph.nodes.length} objectives)` : '';
  const statement = `${graph.statement.replace(/$/m, share)}\n\n${list(nodes.map(oneLine))}`;
  return { ...defineTask({ ...jointTask(standing, nodes), statement }), parts: partsOf(standing) };
}

/** Each node's part of the work is held to that node's limits as they now are. */
function partsOf({ graph, state, policy }: Standing): Part[] {
  return state.parts.map(({ node, from, to }) => {
    const task = graph.nodes.find(({ id }) => id === node)?.task;
    const allowedPaths = task?.allowed_paths ?? policy.allowedPaths;
    return { from, to, allowedPaths, maxChangedLines: task?.max_changed_lines ?? policy.maxChangedLines };
  });
}

export function jointTask({ graph }: Pick<Standing, 'graph'>, nodes: readonly GraphNode[]): TaskFile {
  const all = (key: 'f2p_visible' | 'f2p_hidden' | 'may_change_tests'): string[] => [
    ...new Set(nodes.flatMap(({ task }) => task[key] ?? [])),
  ];
  return {
    ...graph.common,
    // One id for all of the graph's runs, so that the reason for a rejection reaches every node.
    task_id: `graph-${digest(graph.file).slice(0, 12)}`,
    statement: graph.statement,
    f2p_visible: all('f2p_visible'),
    f2p_hidden: all('f2p_hidden'),
    may_change_tests: all('may_change_tests'),
    proof: nodes.some(({ task }) => task.proof === 'none') ? 'none' : 'required',
  };
}

const oneLine = ({ id, task }: GraphNode): string => `${id}: ${firstLine(task.statement)}`;

/** Tells an agent where its task stands in the graph. */
export function contextOf({ graph, state }: Standing, node: GraphNode): Section[] {
  const done = nodesThat('fulfilled', state, graph.nodes);
  const others = graph.nodes.filter((other) => other !== node && !done.includes(other));
  const paragraphs = [
    `Your task is the objective "${node.id}" of: ${graph.statement}`,
    done.length > 0 &&
      `These are fulfilled. The workspace holds their work, which does not count against your limits. Their tests must keep passing:\n${list(done.map(oneLine))}`,
    others.length > 0 &&
      `These are not your task. Their tests may still fail; leave them as they are:\n${list(others.map(oneLine))}`,
  ];
  return [{ title: 'The objectives around this task', text: paragraphs.filter(Boolean).join('\n\n') }];
}
