import { RatchetError } from '../base/errors.ts';
import { Recent } from '../base/recent.ts';
import { openForge } from '../forges/open.ts';
import type { Comment, Forge } from '../forges/ports.ts';
import { resolveCommit, type Commit } from '../git/revisions.ts';
import { loadPolicy, settingsAt, type Policy } from '../project/policy.ts';
import { openProject, type Project, type ProjectOptions } from '../project/project.ts';
import { openTree, type TreeFiles } from '../project/tree-files.ts';
import { queueError } from './errors.ts';
import { orderOf, type Order } from './orders.ts';
import { readPlans } from './plans/committed.ts';
import type { Feedback } from './state/feedback.ts';
import type { Failure } from './state/failures.ts';
import { Heard } from './threads/heard.ts';

export interface QueuePolicy {
  readonly maxReturns: number;
  readonly maxReworks: number;
  readonly pollMs: number;
  /** Unset, a lease has the runtime's length. */
  readonly leaseMs: number | undefined;
  /** How long a claim by `ratchet next` lasts. */
  readonly claimMs: number;
}

/** The default branch on the host, at one commit. */
export interface Line {
  /** A short name. */
  readonly branch: string;
  readonly base: Commit;
  readonly files: TreeFiles;
  readonly policy: Policy;
  readonly rules: QueuePolicy;
  readonly orders: readonly Order[];
  /** Why there are no orders. One bad plan must not keep rejected work from being reverted. */
  readonly planFault?: RatchetError | undefined;
}

/** A project's queue. It holds no state: only what spares a process from reading the same thing twice. */
export interface Queue {
  readonly project: Project;
  readonly forge: Forge;
  readonly known: {
    readonly lines: Recent<Line>;
    readonly failures: Recent<readonly Failure[]>;
    readonly writers: Recent<boolean>;
    readonly feedback: Recent<Feedback>;
    readonly conflicts: Recent<string | undefined>;
    readonly comments: Recent<readonly Comment[]>;
    readonly heard: Heard;
    readonly messages: Map<string, string>;
  };
}

export async function openQueue(options: ProjectOptions): Promise<Queue> {
  const project = await openProject(options);
  const forge = await openForge(project, { settings: await settingsAt(project.repo, 'HEAD') });
  const known = {
    lines: new Recent<Line>(2),
    failures: new Recent<readonly Failure[]>(2),
    writers: new Recent<boolean>(),
    feedback: new Recent<Feedback>(),
    conflicts: new Recent<string | undefined>(),
    comments: new Recent<readonly Comment[]>(500),
    heard: new Heard(),
    messages: new Map<string, string>(),
  };
  return { project, forge, known };
}

/** Fetches the default branch, and reads its policy and plans. */
export async function readLine({ project: { repo }, forge, known }: Queue, branch: string): Promise<Line> {
  const id = await forge.fetch(`refs/heads/${branch}`);
  if (id === undefined) {
    const hint = forge.remote ? `push it: git push ${forge.remote} ${branch}` : `create it: git branch ${branch}`;
    throw queueError('no-default-branch', `${forge.remote ?? 'this repository'} has no branch ${branch}`, hint);
  }
  return known.lines.get(`${branch} ${id}`, async () => {
    const base = await resolveCommit(repo, id);
    const files = await openTree(repo, base.tree);
    const [policy, plans] = await Promise.all([
      loadPolicy(files, repo.root),
      readPlans(files).catch((error: unknown) => (error instanceof RatchetError ? error : Promise.reject(error))),
    ]);
    const line = { branch, base, files, policy, rules: rulesOf(policy) };
    if (plans instanceof RatchetError) return { ...line, orders: [], planFault: plans };
    return { ...line, orders: plans.map((plan) => orderOf(plan, forge.board.maxBodyLength)) };
  });
}

function rulesOf({ settings: { queue = {} } }: Policy): QueuePolicy {
  return {
    maxReturns: queue.max_returns ?? 3,
    maxReworks: queue.max_reworks ?? 5,
    pollMs: (queue.poll_s ?? 30) * 1000,
    leaseMs: queue.lease_s === undefined ? undefined : queue.lease_s * 1000,
    claimMs: (queue.claim_hours ?? 8) * 3_600_000,
  };
}

/** Write access can be taken away, so an answer is not kept for long. */
const WRITER_MS = 10 * 60_000;

export function isWriter({ forge, known }: Queue, place: 'board' | 'host', person: string): Promise<boolean> {
  return known.writers.get(`${place} ${person}`, () => forge[place].canWrite(person), WRITER_MS);
}
