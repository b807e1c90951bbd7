import { openProject, type ProjectOptions } from '../project/project.ts';
import { ownerAt } from '../runtime/lease.ts';
import { agentRuns, type AgentOptions } from './agent-runs.ts';
import { commandsIn } from './commands.ts';
import { homeOf } from './home.ts';
import { loadFlow } from './load.ts';
import { drivePass } from './pass.ts';
import type { FlowProgress, FlowWorld } from './ports.ts';
import { settleStep, type Settlement } from './settle.ts';
import { describeFlow, type FlowStatus } from './status.ts';

export interface FlowOptions extends ProjectOptions {
  readonly file: string;
}

export interface RunFlowOptions extends FlowOptions, AgentOptions {
  /** Gives up an unfinished pass and begins a new one. */
  readonly restart?: boolean | undefined;
  readonly onProgress?: (progress: FlowProgress) => void;
}

/** Resumes the flow's unfinished pass, or begins a new one. Only the state `complete` means that all was done. */
export async function runFlow(options: RunFlowOptions): Promise<FlowStatus> {
  const project = await openProject(options);
  const flow = await loadFlow(options.file, project.repo.root);
  const report = options.onProgress ?? ((): void => undefined);
  const world: FlowWorld = {
    ...(await homeOf(project, flow)),
    execute: commandsIn(project, report),
    pursue: agentRuns(project, flow, options),
    report,
  };
  return drivePass(flow, world, options.restart ?? false);
}

export async function flowStatus(options: FlowOptions): Promise<FlowStatus> {
  const project = await openProject(options);
  const flow = await loadFlow(options.file, project.repo.root);
  const { site, journal } = await homeOf(project, flow);
  const owner = await ownerAt(site);
  return describeFlow(flow, await journal.read(), owner);
}

/** Says whether an effect landed, or answers a human step. */
export async function settleFlow(options: FlowOptions & Settlement): Promise<FlowStatus> {
  const project = await openProject(options);
  const flow = await loadFlow(options.file, project.repo.root);
  await settleStep(flow, await homeOf(project, flow), options);
  return flowStatus(options);
}
