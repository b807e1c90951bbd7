import { join, relative } from 'node:path';
import { digest } from '../../base/digest.ts';
import { deleteRefs, listRefs } from '../../git/ref-lists.ts';
import { branchNamed, currentBranch, resolveCommit } from '../../git/revisions.ts';
import { loadPolicy } from '../../project/policy.ts';
import { openProject, type Project, type ProjectOptions } from '../../project/project.ts';
import { defineTask } from '../../project/task.ts';
import { openTree } from '../../project/tree-files.ts';
import { systemDisk } from '../../runtime/disk.ts';
import { leaseOwner, withLease, writeRefs, type Lease } from '../../runtime/lease.ts';
import { journalInFolder, type RollingJournal } from '../../runtime/rolling-journal.ts';
import { refuseUncommitted } from '../../search/start.ts';
import { findRun } from '../../search/store.ts';
import { drive } from './drive.ts';
import { loadGraph, type Graph } from './load.ts';
import { checkTargets, isOver, openingEvents } from './opening.ts';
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

/** A graph's progress is kept by its file and by the branch that it is for. */
interface Home {
  readonly project: Project;
  readonly graph: Graph;
  readonly branch: string | undefined;
  readonly name: string;
  readonly journal: RollingJournal<GraphEvent>;
}

/** Works through a graph's nodes, or goes on where it stopped, and parks the fulfilled ones at the gate as one change. */
export async function graph(options: GraphOptions): Promise<GraphStatus> {
  const home = await openHome(options);
  const { repo } = home.project;
  return withLease(repo, home.name, async (lease) => {
    const pass = await openPass(home, lease, options);
    await drive(pass);
    return describeGraph(repo, home.graph, pass.standing().state, false);
  });
}

/** Checks the file, and says where its nodes stand. Runs nothing. */
export async function graphStatus(options: GraphFileOptions): Promise<GraphStatus> {
  const { project, graph: loaded, name, journal } = await openHome(options);
  const isRunning = (await leaseOwner(project.repo, name)) !== undefined;
  return describeGraph(project.repo, loaded, graphStateOf(await journal.read()), isRunning);
}

async function openHome(options: GraphFileOptions): Promise<Home> {
  const project = await openProject(options);
  const { repo } = project;
  const loaded = await loadGraph(options.file, repo.root);
  const branch = (await branchNamed(repo, options.base ?? 'HEAD')) ?? (await currentBranch(repo));
  const name = `graphs/${digest([relative(repo.root, loaded.file), branch]).slice(0, 12)}`;
  return { project, graph: loaded, branch, name, journal: journalInFolder(join(repo.stateDir, name), systemDisk) };
}

async function openPass(home: Home, lease: Lease, options: GraphOptions): Promise<Pass> {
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
  await checkTargets(project, base, { graph: loaded, policy });

  const refs = `refs/ratchet/${home.name}`;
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
    live: { repo: repo.root, env: host.env, signal, branch, sandbox: options.sandbox, onProgress: report },
    standing: () => ({ graph: loaded, policy, state: graphStateOf(journal.records) as GraphState }),
  };
}

/** The options with which to go on with the graph that a run, by default the latest, is a node of. */
export async function graphOfRun(
  options: ProjectOptions & { readonly run?: string | undefined },
): Promise<GraphOptions | undefined> {
  const { partOf, agents, reviewer, sandbox } = await findRun((await openProject(options)).repo, options.run);
  return partOf?.kind === 'graph' ? { ...options, file: partOf.file, agent: agents, reviewer, sandbox } : undefined;
}
