import type { AgentChoice } from '../agents/agent.ts';
import type { Tools } from '../agents/tools.ts';
import { digest } from '../base/digest.ts';
import { branchNamed, currentBranch, resolveCommit } from '../git/revisions.ts';
import { openProject, type Project, type ProjectOptions } from '../project/project.ts';
import type { Budget } from '../project/policy.ts';
import { taskFrom, type Task, type TaskSource } from '../project/task.ts';
import { withLease } from '../runtime/lease.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import { openVerifier, type Verifier } from '../verify/verifier.ts';
import { choicesOf, crewFor, hire, type Crew } from './crew.ts';
import { searchError } from './errors.ts';
import { runLoop } from './loop.ts';
import { Meter } from './meter.ts';
import type { OnProgress } from './progress.ts';
import { resultOf, type RunResult } from './result.ts';
import { FAILING_TESTS_ID, earlierRejections, failingTestsTask, refuseUncommitted } from './start.ts';
import type { RunPlan, RunState, Section, Strategy, Whole } from './state.ts';
import { findRun, newRunId, ownRun, type OwnedRun } from './store.ts';

export type { RunResult };

const MAX_PARALLEL = 32;

/** What a journal cannot hold, and so is given again to resume. */
export interface LiveOptions extends ProjectOptions {
  readonly onProgress?: OnProgress | undefined;
  readonly tools?: Tools | undefined;
}

export interface OfferOptions extends LiveOptions {
  readonly task: TaskSource;
  /** Defaults to `HEAD`, and then the checkout must hold no uncommitted work. */
  readonly base?: string | undefined;
  /** A commit with earlier work on the base. */
  readonly from: string;
  /** Where an approval lands. Defaults to the branch that `base` names, or else the current one. */
  readonly branch?: string | undefined;
  readonly sandbox?: SandboxChoice | undefined;
  /** The larger work that this run serves. That work goes to the gate, and not the run. */
  readonly partOf?: Whole | undefined;
  /** The run's id, for a caller that records it first. It must be new, and fit for a ref. */
  readonly id?: string | undefined;
}

export interface RunOptions extends Omit<OfferOptions, 'task' | 'from'> {
  /** Without one, the task is to fix the tests that fail on the base. */
  readonly task?: TaskSource | undefined;
  /** A commit with earlier work on the base, which the first attempt starts from. */
  readonly from?: string | undefined;
  /** Defaults to the policy's, or else the first one installed. Forks take several in turn. */
  readonly agent?: AgentChoice | readonly AgentChoice[] | undefined;
  /** An agent that reads what passes, and can hold it back. `true` takes the policy's, or else the working one. */
  readonly reviewer?: AgentChoice | boolean | undefined;
  /** Review findings that are not to be raised again. */
  readonly settled?: readonly string[] | undefined;
  /** Reasons for review that no further turn is spent on. */
  readonly tolerated?: readonly string[] | undefined;
  readonly maxAttempts?: number | undefined;
  /** Replaces these limits of the policy and the task. */
  readonly budget?: Partial<Budget> | undefined;
  /** How many attempts go at once. By default one, and a few where the search stalls. */
  readonly parallel?: number | undefined;
  readonly strategy?: Strategy | undefined;
  /** What agents are told that the first attempt is, for a series of runs. */
  readonly firstAttempt?: number | undefined;
  /** Goes into every briefing. */
  readonly context?: readonly Section[] | undefined;
}

export interface ResumeOptions extends LiveOptions {
  /** Defaults to the latest. */
  readonly run?: string | undefined;
}

/** Searches for a green candidate within the budget, and parks the best one at the gate. */
export function run(options: RunOptions = {}): Promise<RunResult> {
  return begin(options, (project, { policy }) => crewFor(project, policy, options));
}

/** Grades finished work, and parks it at the gate: a run with no agent. */
export function offer(options: OfferOptions): Promise<RunResult> {
  return begin(options, (project) => hire(project, [], false));
}

/** Goes on with a run from its journal. One that has come to its end only gives its result again. */
export async function resume(options: ResumeOptions = {}): Promise<RunResult> {
  const project = await openProject(options);
  const found = await findRun(project.repo, options.run);
  const isOver = ({ end, decision }: RunState): boolean =>
    decision !== undefined || (end !== undefined && end.stop.reason !== 'error');
  if (isOver(found)) return resultOf(found);
  return aloneOn(project, found.task.id, found.branch, () =>
    ownRun(project, found.id, async (owned) => {
      if (isOver(owned.state())) return resultOf(owned.state());
      const [verifier, crew] = await Promise.all([
        openVerifier({ project, ...found }),
        hire(project, found.agents, found.reviewer),
      ]);
      await owned.journal.append({ type: 'resumed' });
      return proceed(project, owned, verifier, crew, options);
    }),
  );
}

/** Starts a run from a plan that another run made. */
export async function replan(
  project: Project,
  given: RunPlan,
  options: LiveOptions & Pick<RunOptions, 'agent'>,
): Promise<RunResult> {
  const verifier = await openVerifier({ project, ...given });
  const agent = options.agent ?? (given.agents.length > 0 ? given.agents : undefined);
  const crew = await crewFor(project, verifier.policy, { agent, reviewer: given.reviewer });
  const plan = { ...given, ...choicesOf(crew) };
  return aloneOn(project, plan.task.id, plan.branch, () =>
    ownRun(project, newRunId(), async (owned) => {
      await owned.journal.append({ type: 'started', plan });
      return proceed(project, owned, verifier, crew, options);
    }),
  );
}

async function begin(
  options: RunOptions,
  assemble: (project: Project, verifier: Verifier) => Promise<Crew>,
): Promise<RunResult> {
  const { sandbox = 'auto', strategy = 'tree', parallel, firstAttempt = 1, settled = [], context = [] } = options;
  if (parallel !== undefined && parallel > MAX_PARALLEL)
    throw searchError('too-parallel', `${parallel} attempts at once are too many`, `ask for at most ${MAX_PARALLEL}`);
  const project = await openProject(options);
  const { repo } = project;
  const given = options.task === undefined ? undefined : await taskFrom(options.task);
  const base = await resolveCommit(repo, options.base ?? 'HEAD');
  const root = options.from === undefined ? base : await resolveCommit(repo, options.from);
  if (options.base === undefined) await refuseUncommitted(repo, given);
  const branch =
    (await branchNamed(repo, options.branch ?? options.base ?? 'HEAD')) ?? (await currentBranch(repo)) ?? null;
  const first = await openVerifier({ project, base, task: given, sandbox });
  const crew = await assemble(project, first);

  return aloneOn(project, given?.id ?? FAILING_TESTS_ID, branch, async () => {
    await first.lab.workspaces();
    options.onProgress?.({ kind: 'baseline' });
    const task: Task = given ?? (await failingTestsTask(first));
    const verifier = given ? first : await openVerifier({ project, base, task, sandbox });
    const budget = { ...verifier.policy.budget, ...options.budget };
    const plan: RunPlan = {
      task,
      base,
      root,
      branch,
      sandbox,
      strategy,
      parallel,
      firstAttempt,
      settled,
      partOf: options.partOf,
      tolerated: options.tolerated,
      ...choicesOf(crew),
      budget: { ...budget, attempts: options.maxAttempts ?? budget.attempts },
      context: [...(await earlierRejections(repo, task)), ...context],
    };
    return ownRun(project, options.id ?? newRunId(), async (owned) => {
      await owned.journal.append({ type: 'started', plan });
      return proceed(project, owned, verifier, crew, options);
    });
  });
}

/** Starting the same task twice at once would do the work twice. */
function aloneOn<T>({ repo }: Project, task: string, branch: string | null, work: () => Promise<T>): Promise<T> {
  return withLease(repo, `task-${digest([task, branch]).slice(0, 12)}`, work);
}

async function proceed(
  project: Project,
  owned: OwnedRun,
  verifier: Verifier,
  crew: Crew,
  { tools, onProgress = () => undefined }: LiveOptions,
): Promise<RunResult> {
  const agent = [...new Set(crew.agents.map(({ name }) => name))].join(' and ') || 'no agent';
  onProgress({ kind: 'started', run: owned.id, agent, statement: owned.state().task.statement });
  const meter = new Meter(owned, onProgress);
  await runLoop({ project, run: owned, verifier, ...crew, tools, meter, onProgress }).finally(() =>
    verifier.lab.tidy(),
  );
  return resultOf(owned.state());
}
