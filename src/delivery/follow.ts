import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { systemClock } from '../base/clock.ts';
import { ifPresent } from '../base/files.ts';
import { listRefs } from '../git/ref-lists.ts';
import { findEntries, listFolders } from '../git/trees.ts';
import { POLICY_FILE, settingsAt } from '../project/policy.ts';
import { optionsOf, type Project } from '../project/project.ts';
import { DONE_FOLDER, PLAN_FOLDER, planNameOf } from './plans/plan.ts';
import { openQueue, type Queue } from './queue.ts';
import { observe, type Observed } from './state/observe.ts';
import { statusOf, type QueueStatus } from './status.ts';

/** A look that failed, or found no queue, is repeated after this long. */
const RETRY_MS = 30_000;

/** Git renames each new value of a ref into place, which changes the time of its folder. */
const REF_PLACES = [
  'HEAD',
  'packed-refs',
  'reftable',
  'refs/heads',
  'refs/heads/ratchet',
  'refs/ratchet',
  'refs/ratchet/leases/queue/items',
];

/** What a local board, or a look at a hosted one, leaves in a clone. */
const TRACES = ['refs/ratchet/board', 'refs/ratchet/copies'];

export interface Sighting {
  readonly queue: Queue;
  readonly observed: Observed;
  readonly status: QueueStatus;
}

/**
 * Returns a function that gives the queue, or null where the project has none. It looks again when this clone's refs
 * change, at the queue's own pace, and where the caller knows of a change. Until then it gives the same object.
 */
export function followQueue(project: Project): (hasChanged?: boolean) => Promise<Sighting | null> {
  let last: { stamp: string; dueMs: number; isSettled: boolean; sighting: Promise<Sighting | null> } | undefined;
  let open: { policy: string | undefined; queue: Queue | undefined } | undefined;
  const look = async (): Promise<Sighting | null> => {
    const [policy] = await findEntries(project.repo, 'HEAD', [POLICY_FILE]);
    if (!open?.queue || open.policy !== policy?.id)
      open = { policy: policy?.id, queue: (await hasQueue(project)) ? await openQueue(optionsOf(project)) : undefined };
    const { queue } = open;
    if (!queue) return null;
    const observed = await observe(queue, { isHasty: true });
    return { queue, observed, status: statusOf(queue, observed) };
  };
  return async (hasChanged = false) => {
    const stamp = await stampOf(project);
    const isCurrent = !hasChanged && last?.stamp === stamp && systemClock.elapsedMs() < last.dueMs;
    if (last && (isCurrent || !last.isSettled)) return last.sighting;
    const next = (last = { stamp, dueMs: 0, isSettled: false as boolean, sighting: look() });
    let restMs = RETRY_MS;
    try {
      restMs = (await next.sighting)?.observed.line.rules.pollMs ?? RETRY_MS;
      return await next.sighting;
    } finally {
      [next.isSettled, next.dueMs] = [true, systemClock.elapsedMs() + restMs];
    }
  };
}

/** A project with no queue is not to have its forge asked, or its token demanded. */
async function hasQueue({ repo }: Project): Promise<boolean> {
  if ((await listFolders(repo, 'HEAD', [PLAN_FOLDER, DONE_FOLDER])).some(({ path }) => planNameOf(path))) return true;
  const { forge, board, queue } = await settingsAt(repo, 'HEAD');
  return (forge ?? board ?? queue) !== undefined || (await listRefs(repo, TRACES)).length > 0;
}

async function stampOf({ repo }: Project): Promise<string> {
  const found = await Promise.all(REF_PLACES.map((place) => ifPresent(stat(join(repo.commonDir, place)))));
  return found.map((stats) => stats?.mtimeMs).join();
}
