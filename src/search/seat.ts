import { paragraphs } from '../base/markdown.ts';
import { outboxPath, type Agent, type Turn, type TurnResult } from '../agents/agent.ts';
import type { Tools } from '../agents/tools.ts';
import type { Project } from '../project/project.ts';
import type { Workspace } from '../sandbox/workspace.ts';
import type { WorkspaceSpec } from '../sandbox/workspaces.ts';
import { withoutHeldOut } from '../verify/held-out/held-out.ts';
import type { Verifier } from '../verify/verifier.ts';

/** Where agents work: a project, and the verifier that knows its policy and what they may not see. */
export interface Site {
  readonly project: Project;
  readonly verifier: Verifier;
  readonly tools?: Tools | undefined;
}

/** The workspace in which an agent finds `tree`. */
export async function agentsView({ project, verifier }: Site, wholeTree: string): Promise<WorkspaceSpec> {
  const tree = await withoutHeldOut(project.repo, verifier.heldOut, wholeTree);
  // Half-done work may not install, and its agent still needs somewhere to finish it.
  const { attachments } = await verifier.lab.specOf(tree).catch(() => verifier.lab.specOf(verifier.visible.tree));
  return { tree, attachments };
}

/** Gives an agent one turn in a workspace, within the policy's limits. */
export async function seat(
  { project, verifier, tools }: Site,
  agent: Agent,
  workspace: Workspace,
  turn: Pick<Turn, 'briefing' | 'attempt' | 'logFile' | 'signal' | 'onEvent'>,
): Promise<TurnResult> {
  const { allowedHosts, mcpServers, watchdogMs } = verifier.policy;
  const hosts = [...(await verifier.lab.registries()).hosts, ...allowedHosts];
  const served = tools && (await (await import('../agents/tools.ts')).serveTools(tools, workspace));
  try {
    return await agent.takeTurn({
      ...turn,
      workspace,
      briefing: paragraphs(
        turn.briefing.trimEnd(),
        served?.instructions,
        `The outbox folder is ${outboxPath(workspace)} (also in RATCHET_OUTBOX).\n`,
      ),
      hosts: [...hosts, ...(served ? [served.host] : [])],
      mcpServers,
      watchdogMs,
      signal: AbortSignal.any([turn.signal, project.host.signal]),
    });
  } finally {
    served?.close();
  }
}
