import { setTimeout as sleep } from 'node:timers/promises';
import { carryBoard } from '../forges/local/carry.ts';
import type { Item } from '../forges/ports.ts';
import { diffTrees } from '../git/diffs.ts';
import { uncommittedPaths } from '../git/folders.ts';
import { mergeBase } from '../git/revisions.ts';
import type { ProjectOptions } from '../project/project.ts';
import { runtimeError } from '../runtime/errors.ts';
import type { Lease } from '../runtime/lease.ts';
import { PLAN_FOLDER, planNameOf } from './plans/plan.ts';
import { openQueue, type Line, type Queue } from './queue.ts';
import { relabel } from './state/claim.ts';
import { ifFree, storeIn } from './state/leases.ts';
import { observe, type Look, type Observed } from './state/observe.ts';
import { reconcile, type Action } from './state/reconcile.ts';
import { SYNC_LEASE, type Enrolled, type Roster } from './state/roster.ts';

const MAX_WAIT_MS = 60 * 60_000;
const FIRST_PAUSE_MS = 250;

export interface SyncOptions extends ProjectOptions {
  /** Called once if another sync is under way. This one waits for it. */
  readonly onWait?: (() => void) | undefined;
  readonly onWrite?: ((done: number, total: number) => void) | undefined;
}

export interface Synced {
  readonly created: number;
  readonly updated: number;
  readonly unchanged: number;
  readonly branch: string;
  /** Plans that the checkout has changed or added. They count only once they are on the default branch. */
  readonly unpublished: readonly string[];
}

type Write = Exclude<Action, { standing: unknown }>;
type Counts = Pick<Synced, 'created' | 'updated' | 'unchanged'>;

/** Makes the board show the plans of the default branch. Where it does already, nothing at all is written. */
export async function sync(options: SyncOptions = {}): Promise<Synced> {
  const queue = await openQueue(options);
  await carryBoard(queue.forge);
  const first = await observePlans(queue);
  const { line } = first;
  const isInStep = writesFor(first).length === 0 && isSame(rosterOf(first, new Map()), first.roster);
  let counts = isInStep ? countsOf(first, []) : undefined;
  for (let waitedMs = 0; !counts;) {
    counts = await ifFree(queue, line, SYNC_LEASE, (lease) => writeDifferences(queue, lease, options));
    if (counts) break;
    if (waitedMs > MAX_WAIT_MS)
      throw runtimeError('lease-held', 'another sync has been running for an hour', 'let it finish, or end it');
    if (waitedMs === 0) options.onWait?.();
    const pauseMs = Math.min(FIRST_PAUSE_MS + waitedMs / 4, line.rules.pollMs);
    await sleep(pauseMs, undefined, { signal: queue.project.host.signal });
    waitedMs += pauseMs;
  }
  return { ...counts, branch: line.branch, unpublished: await unpublishedPlans(queue, line) };
}

async function writeDifferences(queue: Queue, lease: Lease, { onWrite }: SyncOptions): Promise<Counts> {
  const { board } = queue.forge;
  const observed = await observePlans(queue, { exact: true, isHasty: true });
  const writes = writesFor(observed);
  let { roster } = observed;
  const self = await board.self();
  // If this sync dies, the next must recognise its items, whoever runs that one.
  if (!roster.authors.includes(self))
    await storeIn(lease, (roster = { ...roster, authors: [...roster.authors, self] }));

  const created = new Map<string, Item>();
  const write = async (action: Write): Promise<void> => {
    if (action.kind === 'create') return void created.set(action.key, await board.createItem(action.item));
    const isEdited = action.kind === 'edit' && Object.keys(action.edit).length > 0;
    await Promise.all([isEdited && board.editItem(action.id, action.edit), relabel(board, action)]);
  };
  // The local board makes one commit of a whole batch. A hosted one cannot be fenced, so the lease is checked often.
  const batch = board.kind === 'local' ? writes.length : 1;
  for (let start = 0; start < writes.length; start += batch) {
    onWrite?.(start, writes.length);
    queue.project.host.signal.throwIfAborted();
    await lease.assertHeld();
    await Promise.all(writes.slice(start, start + batch).map(write));
  }
  const after = rosterOf({ ...observed, roster }, created);
  if (!isSame(after, roster)) await storeIn(lease, after);
  return countsOf(observed, writes);
}

/** Items that comments order are the workers' business. */
async function observePlans(queue: Queue, look?: Look): Promise<Observed> {
  const observed = await observe(queue, look);
  return { ...observed, entries: observed.entries.filter(({ order }) => !order.mention) };
}

function writesFor(observed: Observed): Write[] {
  return reconcile(observed, observed.line.rules, Date.now()).filter((action) => !('standing' in action)) as Write[];
}

function rosterOf({ entries, roster }: Observed, created: ReadonlyMap<string, Item>): Roster {
  const items = entries.flatMap(({ order: { key, slug, card }, item = created.get(key) }): [string, Enrolled][] => {
    const labels = card?.labels ?? roster.items[key]?.labels ?? [];
    return item ? [[key, { slug, id: item.id, createdMs: item.createdMs, labels }]] : [];
  });
  return { authors: roster.authors, items: { ...roster.items, ...Object.fromEntries(items) } };
}

function isSame(a: Roster, b: Roster): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function countsOf({ entries }: Observed, writes: readonly Write[]): Counts {
  const updated = new Set(writes.flatMap((write) => (write.kind === 'create' ? [] : write.id))).size;
  const created = writes.filter(({ kind }) => kind === 'create').length;
  return { created, updated, unchanged: entries.filter(({ item }) => item).length - updated };
}

async function unpublishedPlans({ project: { repo } }: Queue, { base }: Line): Promise<string[]> {
  const [{ changed, untracked }, shared] = await Promise.all([
    uncommittedPaths(repo, [], PLAN_FOLDER),
    mergeBase(repo, 'HEAD', base.id),
  ]);
  const committed = shared ? await diffTrees(repo, shared, 'HEAD') : [];
  const paths = [...changed, ...untracked, ...committed.map(({ path }) => path)];
  return [...new Set(paths.filter((path) => planNameOf(path) !== undefined))].toSorted();
}
