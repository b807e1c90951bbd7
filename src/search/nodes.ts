import { RatchetError } from '../base/errors.ts';
import type { Repository } from '../git/repository.ts';
import { findCommit, type Commit } from '../git/revisions.ts';
import { openProject, type ProjectOptions } from '../project/project.ts';
import { withoutParts } from '../project/task.ts';
import type { VerdictData } from '../verify/verdict.ts';
import { searchError } from './errors.ts';
import { editNumbered, nodeViewOf, type NodeView } from './node-record.ts';
import type { RunResult } from './result.ts';
import { replan, type LiveOptions, type RunOptions } from './run.ts';
import { attemptNumbered, type Edit, type RunState } from './state.ts';
import { findRun, runFile } from './store.ts';
import { treeOf, type TreeNode } from './tree.ts';

export interface NodeOptions extends ProjectOptions {
  /** A number in the latest run, or `RUN-NUMBER`. */
  readonly node: string;
}

export interface FoundNode {
  readonly run: RunState;
  readonly number: number;
  readonly commit: Commit;
  /** Undefined for the root. */
  readonly edit: Edit | undefined;
  /** Undefined for an attempt that was cancelled. */
  readonly verdict: VerdictData | undefined;
}

export interface NodeDetail extends TreeNode, NodeView {
  readonly run: string;
  /** The file that holds the agent's transcript. */
  readonly transcript: string | null;
}

export interface RewindOptions
  extends NodeOptions, LiveOptions, Pick<RunOptions, 'agent' | 'maxAttempts' | 'parallel' | 'sandbox'> {
  /** Goes into every briefing. */
  readonly hint?: string | undefined;
}

/** Undefined where the name is no node's, as a run's name may look like one. */
export async function nodeNamed(repo: Repository, name: string): Promise<FoundNode | undefined> {
  const [, runName, digits] = /^(?:(.+)[-/:#]|#)?(0|[1-9]\d*)$/.exec(name.trim()) ?? [];
  if (digits === undefined) return undefined;
  const run = await findRun(repo, runName?.replace(/^refs\/ratchet\/\w+\//, '')).catch((error: unknown) => {
    if (!(error instanceof RatchetError && error.code === 'unknown-run')) throw error;
  });
  if (!run) return undefined;
  const number = Number(digits);
  if (number === 0) return { run, number, commit: run.root, edit: undefined, verdict: run.rootVerdict };
  const edit = editNumbered(run, number);
  return edit && { run, number, commit: edit.commit, edit, verdict: attemptNumbered(run, number)?.verdict };
}

async function findNode(repo: Repository, name: string): Promise<FoundNode> {
  const found = await nodeNamed(repo, name);
  if (found) return found;
  throw searchError(
    'unknown-node',
    `there is no node "${name}"`,
    'give a number that `ratchet tree` shows, or RUN-NUMBER',
  );
}

export async function keptCommit(repo: Repository, name: string, commit: Commit): Promise<Commit> {
  if (await findCommit(repo, commit.id)) return commit;
  throw searchError(
    'unknown-node',
    `\`ratchet gc\` let go of the commit of node ${name}`,
    '`ratchet tree` still shows its verdict',
  );
}

/** All that is recorded of one node. */
export async function show(options: NodeOptions): Promise<NodeDetail> {
  const { repo } = await openProject(options);
  const { run, number, commit, edit } = await findNode(repo, options.node);
  await keptCommit(repo, options.node, commit);
  return {
    ...(treeOf(run).find((node) => node.number === number) as TreeNode),
    run: run.id,
    ...(await nodeViewOf(repo, run, number)),
    transcript: edit ? runFile(repo, run.id, `attempt-${number}.log`) : null,
  };
}

/** Goes on from a node, in a new run with the same task and a fresh budget. The first run and the checkout stay as they are. */
export async function rewind(options: RewindOptions): Promise<RunResult> {
  const project = await openProject(options);
  const { run, number, commit, verdict } = await findNode(project.repo, options.node);
  const name = `${run.id}-${number}`;
  if (verdict?.outcome === 'cheated')
    throw searchError('node-cheated', `node ${name} cheated`, 'rewind to its parent, which `ratchet tree` shows');
  if (run.partOf)
    throw searchError(
      'part-of-more',
      `node ${name} belongs to a ${run.partOf.kind}, which alone can build on it`,
      'go on with `ratchet resume`, or start anew with `ratchet run`',
    );
  const { hint, maxAttempts, parallel = run.parallel, sandbox = run.sandbox } = options;
  const plan = {
    ...run.plan,
    task: withoutParts(run.task),
    root: await keptCommit(project.repo, name, commit),
    rewoundFrom: name,
    parallel,
    sandbox,
    budget: { ...run.budget, attempts: maxAttempts ?? run.budget.attempts },
    context: [...run.context, ...(hint ? [{ title: 'A hint from a person', text: hint }] : [])],
  };
  return replan(project, plan, options);
}
