import { relative } from 'node:path';
import { digest } from '../../base/digest.ts';
import { deleteRefs, listRefs } from '../../git/ref-lists.ts';
import { branchNamed, currentBranch, resolveCommit } from '../../git/revisions.ts';
import { loadPolicy } from '../../project/policy.ts';
import { openProject, optionsOf, type Project, type ProjectOptions } from '../../project/project.ts';
import { defineTask } from '../../project/task.ts';
import { openTree } from '../../project/tree-files.ts';
import { homeAt, type Home } from '../../runtime/home.ts';
import { holdLease, ownerAt, writeRefs, type Lease } from '../../runtime/lease.ts';
import { refuseUncommitted } from '../../search/start.ts';
import { findRun } from '../../search/store.ts';
import { drive } from './drive.ts';
import { loadGraph, type Graph } from './load.ts';
import { checkTargets, isDecided, isOver, openingEvents } from './opening.ts';
import type { GraphProgress, GraphRunOptions, Pass } from './pass.ts';
import { graphStateOf, type GraphEvent, type GraphState } from './state.ts';
import { describeGraph, type GraphStatus } from './status.ts';

export interface GraphFileOptions extends ProjectOptions {
  readonly file: string;
  /** Defaults to `HEAD`, and then the checkout must hold no uncommitted work. */
  readonly base?: string | undefined;
}

export interface GraphOptions extends GraphFileOptions, GraphRunOptions {
  /** Forgets what was done, and begins again from the base. */
  readonly restart?: boolean | undefined;
  readonly onProgress?: ((progress: GraphProgress) => void) | undefined;
}

export interface ResumeGraphOptions extends ProjectOptions, Pick<GraphOptions, 'onProgress'> {
  /** A node's run. By default, the latest run. */
  readonly run?: string | undefined;
}

/** A graph's progress is kept by its file and by the branch that it is for. */
interface GraphHome extends Home<GraphEvent> {
  readonly project: Project;
  readonly graph: Graph;
  readonly branch: string | undefined;
}

/** Works through a graph's nodes, or goes on where it stopped, and parks the fulfilled ones at the gate as one change. */
export async function graph(options: GraphOptions): Promise<GraphStatus> {
  return workThrough(await openHome(options), options);
}

/**
 * Goes on with the graph that a run is a node of, as it was asked for and whatever is checked out now. Undefined where
 * the run belongs to no graph that can go on, and an ordinary run is meant.
 */
export async function resumeGraph(options: ResumeGraphOptions = {}): Promise<GraphStatus | undefined> {
  const project = await openProject(options);
  const { id, partOf, branch, agents, reviewer, sandbox } = await findRun(project.repo, options.run);
  if (partOf?.kind !== 'graph') return undefined;
  const home = await homeOf(project, partOf.file, branch ?? undefined);
  const state = graphStateOf(await home.journal.read());
  const isCurrent = state && [state.open, ...state.tries].some((tried) => tried?.run === id);
  if (!isCurrent || (await isDecided(project.repo, state))) return undefined;
  const asked = { ...state.asked, file: partOf.file, base: state.base.id, agent: agents, reviewer, sandbox };
  return workThrough(home, { ...asked, onProgress: options.onProgress });
}

/** Checks the file, and says where its nodes stand. Runs nothing. */
export async function graphStatus(options: GraphFileOptions): Promise<GraphStatus> {
  const { project, graph: loaded, site, journal } = await openHome(options);
  const isRunning = (await ownerAt(site)) !== undefined;
  return describeGraph(project.repo, loaded, graphStateOf(await journal.read()), isRunning);
}

function workThrough(home: GraphHome, options: GraphOptions): Promise<GraphStatus> {
  return holdLease(home.site, undefined, async (lease) => {
    const pass = await openPass(home, lease, options);
    await drive(pass);
    return describeGraph(home.project.repo, home.graph, pass.standing().state, false);
  });
}

async function openHome(options: GraphFileOptions): Promise<GraphHome> {
  const project = await openProject(options);
  const branch = (await branchNamed(project.repo, options.base ?? 'HEAD')) ?? (await currentBranch(project.repo));
  return homeOf(project, options.file, branch);
}

async function homeOf(project: Project, file: string, branch: string | undefined): Promise<GraphHome> {
  const { repo } = project;
  const loaded = await loadGraph(file, repo.root);
  const path = `graphs/${digest([relative(repo.root, loaded.file), branch]).slice(0, 12)}`;
  return { project, graph: loaded, branch, ...homeAt(repo, path) };
}

async function openPass(home: GraphHome, lease: Lease, options: GraphOptions): Promise<Pass> {
  const { graph: loaded, branch } = home;
  const { repo, host } = home.project;
  const signal = AbortSignal.any([host.signal, lease.signal]);
  const project = { repo, host: { ...host, signal } };
  const head = await resolveCommit(repo, options.base ?? 'HEAD');
  const found = graphStateOf(await home.journal.read());
  const earlier = found && !options.restart && !(await isOver(repo, found, head)) ? found : undefined;
  const opening = await openingEvents(repo, loaded, earlier, head);
  if (opening.length > 0 && options.base === undefined)
    await refuseUncommitted(repo, defineTask({ ...loaded.common, statement: '' }, loaded.file));
  const base = earlier && opening.length === 0 ? earlier.base : head;
  const policy = await loadPolicy(await openTree(repo, base.tree), repo.root);
  await checkTargets(project, base, { graph: loaded });

  const refs = `refs/ratchet/${home.site.name}`;
  const journal = await home.journal.roll(lease, (records) => (earlier ? records : []));
  if (!earlier) await deleteRefs(repo, await listRefs(repo, [refs]));
  for (const event of opening) {
    if (event.type === 'based') await writeRefs(lease, [{ ref: `${refs}/work`, to: event.work.id }]);
    await journal.append(event);
  }
  const report = options.onProgress ?? ((): void => undefined);
  return {
    project,
    journal,
    options,
    refs,
    report,
    live: { ...optionsOf(project), branch, sandbox: options.sandbox, onProgress: report },
    standing: () => ({ graph: loaded, policy, state: graphStateOf(journal.records) as GraphState }),
  };
}
