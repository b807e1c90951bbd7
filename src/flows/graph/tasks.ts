import { digest } from '../../base/digest.ts';
import { list } from '../../base/markdown.ts';
import { firstLine } from '../../base/text.ts';
import { pathMatcher } from '../../project/patterns.ts';
import type { Policy } from '../../project/policy.ts';
import type { TaskFile } from '../../project/task.ts';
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
export function taskOfNode(standing: Standing, node: GraphNode, changedSoFar: readonly string[]): TaskFile {
  const { graph, state, policy } = standing;
  const scope = scopeOf(node, policy);
  const { protected_paths: own = [], statement, silencing } = node.task;
  const [isOwn, isPolicys] = [pathMatcher(own), pathMatcher(policy.protectedPaths)];
  return {
    ...jointTask(standing, [node, ...nodesThat('fulfilled', state, graph.nodes)]),
    statement,
    silencing,
    allowed_paths: scope.length > 0 ? [...scope, ...changedInScope(state)] : [],
    // What earlier nodes changed is not held against this one.
    protected_paths: [
      ...own,
      ...changedSoFar.filter((path) => isOwn(path) && !isPolicys(path)).map((path) => `!${path}`),
    ],
  };
}

/** The task of the one change that goes to the gate. */
export function taskOfWhole(standing: Standing, nodes: readonly GraphNode[]): TaskFile {
  const { graph, state, policy } = standing;
  const scopes = nodes.flatMap((node) => scopeOf(node, policy));
  const changed = changedInScope(state);
  const share = nodes.length < graph.nodes.length ? ` (${nodes.length} of ${graph.nodes.length} objectives)` : '';
  return {
    ...jointTask(standing, nodes),
    statement: `${graph.statement.replace(/$/m, share)}\n\n${list(nodes.map(oneLine))}`,
    allowed_paths: scopes.length > 0 && changed.length > 0 ? changed : scopes,
  };
}

export function jointTask(
  { graph, policy }: Pick<Standing, 'graph' | 'policy'>,
  nodes: readonly GraphNode[],
): TaskFile {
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
    max_changed_lines: nodes.reduce((sum, { task }) => sum + (task.max_changed_lines ?? policy.maxChangedLines), 0),
  };
}

/** Empty allows every path. */
export function scopeOf({ task }: GraphNode, policy: Policy): readonly string[] {
  return task.allowed_paths ?? policy.allowedPaths;
}

function changedInScope({ tries }: GraphState): string[] {
  return [...new Set(tries.flatMap(({ standing, changed }) => (standing === 'fulfilled' ? changed : [])))];
}

const oneLine = ({ id, task }: GraphNode): string => `${id}: ${firstLine(task.statement)}`;

/** Tells an agent where its task stands in the graph. */
export function contextOf({ graph, state }: Standing, node: GraphNode): Section[] {
  const done = nodesThat('fulfilled', state, graph.nodes);
  const others = graph.nodes.filter((other) => other !== node && !done.includes(other));
  const paragraphs = [
    `Your task is the objective "${node.id}" of: ${graph.statement}`,
    done.length > 0 &&
      `These are fulfilled. The workspace holds their work, and their tests must keep passing:\n${list(done.map(oneLine))}`,
    others.length > 0 &&
      `These are not your task. Their tests may still fail; leave them as they are:\n${list(others.map(oneLine))}`,
  ];
  return [{ title: 'The objectives around this task', text: paragraphs.filter(Boolean).join('\n\n') }];
}
