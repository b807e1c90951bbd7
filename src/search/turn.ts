import { readFile } from 'node:fs/promises';
import { outboxPath, type Agent, type AgentEvent, type TurnResult } from '../agents/agent.ts';
import { packagePath } from '../base/assets.ts';
import { removeFolder } from '../base/files.ts';
import { commitPrivately } from '../git/commits.ts';
import { patchBetween, statBetween } from '../git/diffs.ts';
import type { Commit } from '../git/revisions.ts';
import type { Project } from '../project/project.ts';
import { writeRefs } from '../runtime/lease.ts';
import type { Workspace } from '../sandbox/workspace.ts';
import type { WorkspaceSpec } from '../sandbox/workspaces.ts';
import { withTrackedHeldOut, withoutHeldOut } from '../verify/held-out/held-out.ts';
import type { VerdictData } from '../verify/verdict.ts';
import type { Verifier } from '../verify/verifier.ts';
import { writeBriefing } from './briefing.ts';
import type { OnProgress } from './progress.ts';
import { select, spentLimit } from './schedule.ts';
import { addUsage, type Attempt, type Edit, type Spend } from './state.ts';
import { runFile, type OwnedRun } from './store.ts';

const PROCEDURE = 'prompts/attempt.md';

/** What the loop works with. */
export interface Search {
  readonly project: Project;
  readonly run: OwnedRun;
  readonly verifier: Verifier;
  readonly agent: Agent;
  readonly onProgress: OnProgress;
  /** As of now, the time since the last record included. */
  spend(): Spend;
}

type Position = Pick<Edit, 'number' | 'parent'>;

/** One fresh agent turn in a fork of the chosen attempt. Whatever ends it, its edits become a commit. */
export async function takeTurn(search: Search, baseVerdict: VerdictData): Promise<TurnResult> {
  const { run, verifier, onProgress } = search;
  const { attempts } = run.state();
  const parent = select(attempts);
  const position = { number: attempts.length + 1, parent: parent?.number ?? 0 };
  onProgress({ kind: 'turn', attempt: position.number });
  const spec = await workspaceSpec(search, position);
  await removeFolder(spec.folder);
  const workspace = await (await verifier.lab.workspaces()).open(spec);
  await run.journal.append({ type: 'turn', ...position });

  const result = await drive(search, workspace, position, await brief(search, workspace, parent, baseVerdict));
  await run.journal.append({ type: 'spent', usage: result.usage });
  const { ending, outbox } = result;
  const isCutShort = ending.kind === 'limited' || ending.kind === 'unusable' || search.project.host.signal.aborted;
  const tree = await workspace.fork.snapshot();
  if (!isCutShort || tree !== spec.tree)
    await commitEdit(search, { ...position, ending: isCutShort ? { kind: 'interrupted' } : ending, outbox }, tree);
  // Until the commit is recorded, the workspace is the only copy of the edits.
  await workspace.dispose();
  return result;
}

/** Keeps the edits of a turn that a crash cut short. */
export async function salvageTurn(search: Search, position: Position): Promise<void> {
  const spec = await workspaceSpec(search, position);
  const tree = await (await search.verifier.lab.workspaces()).salvage(spec);
  if (tree !== undefined && tree !== spec.tree) {
    await commitEdit(
      search,
      { number: position.number, parent: position.parent, ending: { kind: 'interrupted' }, outbox: { findings: [] } },
      tree,
    );
  }
}

export function workspaceFolder({ project, run }: Search): string {
  return runFile(project.repo, run.id, 'workspace');
}

function commitOf({ run }: Search, number: number): Commit {
  const { attempts, base } = run.state();
  return attempts[number - 1]?.commit ?? base;
}

async function workspaceSpec(
  search: Search,
  { parent }: Position,
): Promise<WorkspaceSpec & { readonly folder: string }> {
  const { project, verifier } = search;
  const tree = await withoutHeldOut(project.repo, verifier.heldOut, commitOf(search, parent).tree);
  // Half-done work may not install, and its agent still needs somewhere to finish it.
  const { attachments } = await verifier.lab.specOf(tree).catch(() => verifier.lab.specOf(verifier.visible.tree));
  return { tree, attachments, folder: workspaceFolder(search) };
}

async function commitEdit(search: Search, edit: Omit<Edit, 'commit'>, visibleTree: string): Promise<void> {
  const { project, run, verifier } = search;
  const tree = await withTrackedHeldOut(project.repo, verifier.heldOut, visibleTree);
  const message = `Attempt ${edit.number} of run ${run.id}\n`;
  const id = await commitPrivately(project.repo, { tree, parents: [commitOf(search, edit.parent).id], message });
  await writeRefs(run.journal.lease, [{ ref: `refs/ratchet/runs/${run.id}/${edit.number}`, to: id }]);
  await run.journal.append({ type: 'edited', edit: { ...edit, commit: { id, tree } } });
}

async function brief(
  search: Search,
  workspace: Workspace,
  parent: Attempt | undefined,
  baseVerdict: VerdictData,
): Promise<string> {
  const { project, run, verifier } = search;
  const state = run.state();
  const last = state.attempts.at(-1);
  const isWorthShowing = last && last !== parent && last.verdict.outcome !== 'cheated';
  const visibleTree = (number: number): Promise<string> =>
    withoutHeldOut(project.repo, verifier.heldOut, commitOf(search, number).tree);
  return writeBriefing({
    procedure:
      (await verifier.visible.text(`.ratchet/${PROCEDURE}`)) ??
      (await readFile(packagePath(`assets/${PROCEDURE}`), 'utf8')),
    state,
    policy: verifier.policy,
    outbox: outboxPath(workspace),
    parent,
    verdict: parent?.verdict ?? baseVerdict,
    workSoFar: parent ? await statBetween(project.repo, verifier.visible.tree, await visibleTree(parent.number)) : '',
    setAside: isWorthShowing
      ? (await patchBetween(project.repo, await visibleTree(last.parent), await visibleTree(last.number))).toString()
      : undefined,
  });
}

/** Runs the agent, and cancels it as soon as time, money or tokens run out. */
async function drive(
  search: Search,
  workspace: Workspace,
  { number }: Position,
  briefing: string,
): Promise<TurnResult> {
  const { project, run, verifier, agent, onProgress } = search;
  const { budget } = run.state();
  const before = search.spend();
  const overBudget = new AbortController();
  const timer = setTimeout(() => overBudget.abort(), Math.min(budget.minutes * 60_000 - before.ms + 1, 2 ** 31 - 1));
  const onEvent = (event: AgentEvent): void => {
    if (event.kind !== 'usage') return onProgress(event);
    const spend = { ...addUsage(before, event.usage), ms: search.spend().ms };
    onProgress({ kind: 'spend', spend });
    if (spentLimit(budget, spend)) overBudget.abort();
  };
  const { allowedHosts, mcpServers, watchdogMs } = verifier.policy;
  try {
    return await agent.takeTurn({
      workspace,
      briefing,
      attempt: number,
      hosts: [...(await verifier.lab.registries()).hosts, ...allowedHosts],
      mcpServers,
      watchdogMs,
      logFile: runFile(project.repo, run.id, `attempt-${number}.log`),
      signal: AbortSignal.any([overBudget.signal, project.host.signal, run.journal.lease.signal]),
      onEvent,
    });
  } finally {
    clearTimeout(timer);
  }
}
