import { resolve } from 'node:path';
import type { Agent, AgentChoice } from '../agents/agent.ts';
import { chooseAgent } from '../agents/choose.ts';
import { digest } from '../base/digest.ts';
import { branchNamed, currentBranch, resolveCommit } from '../git/revisions.ts';
import { openProject, type Project, type ProjectOptions } from '../project/project.ts';
import { taskFrom, type TaskSource } from '../project/task.ts';
import { withLease } from '../runtime/lease.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import type { Outcome, VerdictData } from '../verify/verdict.ts';
import { openVerifier, type Verifier } from '../verify/verifier.ts';
import { searchError } from './errors.ts';
import { runLoop } from './loop.ts';
import type { OnProgress } from './progress.ts';
import { countedAttempts } from './schedule.ts';
import { FAILING_TESTS_ID, earlierRejections, failingTestsTask, refuseUncommitted } from './start.ts';
import type { RunState, Spend, Stop, StopReason } from './state.ts';
import { findRun, newRunId, ownRun, type OwnedRun } from './store.ts';

export interface RunOptions extends ProjectOptions {
  /** Without one, the task is to fix the tests that fail on the base. */
  readonly task?: TaskSource | undefined;
  /** Defaults to `HEAD`, and then the checkout must hold no uncommitted work. */
  readonly base?: string | undefined;
  /** Defaults to the policy's, or else the first one installed. */
  readonly agent?: AgentChoice | undefined;
  readonly maxAttempts?: number | undefined;
  readonly sandbox?: SandboxChoice | undefined;
  /** The run's id, for a caller that records it first. It must be new, and fit for a ref. */
  readonly id?: string | undefined;
  readonly onProgress?: OnProgress | undefined;
}

export interface ResumeOptions extends ProjectOptions {
  /** Defaults to the latest. */
  readonly run?: string | undefined;
  readonly onProgress?: OnProgress | undefined;
}

export interface RunResult {
  readonly run: string;
  readonly outcome: Outcome;
  /** The best candidate, squashed on the base. Null where there is none to offer. */
  readonly commit: string | null;
  readonly attempts: number;
  readonly stopped: StopReason;
  readonly message: string;
  readonly problem: Stop['problem'] | null;
  readonly verdict: VerdictData | null;
  readonly spend: Spend;
  /** What the agent noticed and left. Its word, never evidence. */
  readonly findings: readonly string[];
}

/** Searches for a green candidate within the budget, and parks the best one at the gate. */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  const { sandbox = 'auto', onProgress = () => undefined } = options;
  const project = await openProject(options);
  const { repo, host } = project;
  const given = options.task === undefined ? undefined : await taskFrom(options.task);
  const base = await resolveCommit(repo, options.base ?? 'HEAD');
  if (options.base === undefined) await refuseUncommitted(repo, given);
  const branch = (await branchNamed(repo, options.base ?? 'HEAD')) ?? (await currentBranch(repo)) ?? null;
  const first = await openVerifier({ project, base, task: given, sandbox });
  const agent = await chooseAgent(options.agent ? [absolute(options.agent)] : first.policy.agents, host);

  return aloneOn(project, given?.id ?? FAILING_TESTS_ID, branch, async () => {
    await first.lab.workspaces();
    onProgress({ kind: 'baseline' });
    const task = given ?? (await failingTestsTask(first));
    const verifier = given ? first : await openVerifier({ project, base, task, sandbox });
    const budget = { ...verifier.policy.budget, attempts: options.maxAttempts ?? verifier.policy.budget.attempts };
    const plan = {
      task,
      base,
      branch,
      agent: agent.choice,
      budget,
      sandbox,
      rejections: await earlierRejections(repo, task),
    };
    return ownRun(project, options.id ?? newRunId(), async (owned) => {
      await owned.journal.append({ type: 'started', plan });
      return proceed(project, owned, verifier, agent, onProgress);
    });
  });
}

/** Goes on with a run from its journal. One that has come to its end only gives its result again. */
export async function resume(options: ResumeOptions = {}): Promise<RunResult> {
  const project = await openProject(options);
  const found = await findRun(project.repo, options.run);
  const isOver = ({ end, decision }: RunState): boolean =>
    decision !== undefined || (end !== undefined && end.stop.reason !== 'error');
  if (isOver(found)) return resultOf(found);
  const { base, task, sandbox, branch } = found;
  return aloneOn(project, task.id, branch, () =>
    ownRun(project, found.id, async (owned) => {
      if (isOver(owned.state())) return resultOf(owned.state());
      const [verifier, agent] = await Promise.all([
        openVerifier({ project, base, task, sandbox }),
        chooseAgent([found.agent], project.host),
      ]);
      await owned.journal.append({ type: 'resumed' });
      return proceed(project, owned, verifier, agent, options.onProgress ?? (() => undefined));
    }),
  );
}

/** Starting the same task twice at once would do the work twice. */
function aloneOn<T>({ repo }: Project, task: string, branch: string | null, work: () => Promise<T>): Promise<T> {
  return withLease(repo, `task-${digest([task, branch]).slice(0, 12)}`, work);
}

function absolute(choice: AgentChoice): AgentChoice {
  return typeof choice === 'object' && 'scripted' in choice ? { scripted: resolve(choice.scripted) } : choice;
}

async function proceed(
  project: Project,
  owned: OwnedRun,
  verifier: Verifier,
  agent: Agent,
  onProgress: OnProgress,
): Promise<RunResult> {
  const [earlierMs, startedMs] = [owned.state().spend.ms, performance.now()];
  const spend = (): Spend => ({ ...owned.state().spend, ms: earlierMs + performance.now() - startedMs });
  onProgress({ kind: 'started', run: owned.id, agent: agent.name, statement: owned.state().task.statement });
  await runLoop({ project, run: owned, verifier, agent, onProgress, spend }).finally(() => verifier.lab.tidy());
  return resultOf(owned.state());
}

function resultOf({ id, end, attempts, spend }: RunState): RunResult {
  if (!end)
    throw searchError('unknown-run', `the run ${id} was rejected before its end`, 'start another with `ratchet run`');
  const { stop, commit, verdict } = end;
  return {
    run: id,
    outcome: attempts.length > 0 && verdict ? verdict.outcome : 'unknown',
    commit,
    attempts: countedAttempts(attempts).length,
    stopped: stop.reason,
    message: stop.message,
    problem: stop.problem ?? null,
    verdict,
    spend,
    findings: [...new Set(attempts.flatMap(({ outbox }) => outbox.findings))],
  };
}
