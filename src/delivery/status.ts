import { counted, likelyMeant } from '../base/text.ts';
import type { ProjectOptions } from '../project/project.ts';
import { queueError } from './errors.ts';
import { numberOf, type Level } from './plans/plan.ts';
import { openQueue, type Line, type Queue } from './queue.ts';
import { describePause } from './state/failures.ts';
import { observe, type Entry, type Observed } from './state/observe.ts';
import { inTurn, isListed } from './state/reconcile.ts';
import { STATES, assess, type Standing, type State } from './state/standing.ts';

export interface ItemStatus {
  /** Null until `sync` puts it on the board. */
  readonly id: number | null;
  readonly slug: string;
  readonly title: string;
  readonly state: State;
  /** The slugs of all the plans that it names, finished or not. */
  readonly blocked_by: readonly string[];
  readonly reason: string;
  readonly priority: Level;
  readonly risk: Level | null;
  readonly locks: readonly string[];
  readonly url: string;
  /** Who last claimed it. */
  readonly by: string | null;
  readonly run: string | null;
  readonly pull: { readonly id: number; readonly url: string; readonly branch: string; readonly commit: string } | null;
}

export interface QueueStatus {
  readonly board: string;
  readonly host: string;
  readonly branch: string;
  readonly items: readonly ItemStatus[];
  readonly counts: Readonly<Record<State, number>>;
  /** The item that a worker would take, or else why there is none. */
  readonly next: number | null;
  readonly idle: string | null;
  /** Set where a worker has found the default branch failing. */
  readonly paused: string | null;
}

export interface ItemDetail extends ItemStatus {
  /** The comments on the item, and on its pull request, oldest first. */
  readonly thread: readonly { readonly author: string; readonly body: string; readonly createdMs: number }[];
  readonly pullBody: string | null;
  /** The commit that the default branch stands at. */
  readonly base: string;
}

/** The queue as the facts have it now. It writes nothing, and runs no test. */
export async function status(options: ProjectOptions = {}): Promise<QueueStatus> {
  const queue = await openQueue(options);
  return statusOf(queue, await observe(queue));
}

export function statusOf({ forge }: Queue, observed: Observed): QueueStatus {
  const { line, failures } = observed;
  const standings = assess(observed, line.rules, Date.now());
  const next = inTurn(standings.filter(isListed))[0]?.item.id ?? null;
  // A plan that was finished before it ever reached the board is no item.
  const items = standings.filter(({ item, state }) => item ?? state !== 'done').map(itemStatus);
  const counts = STATES.map((state) => [state, items.filter((item) => item.state === state).length]);
  return {
    board: forge.board.kind,
    host: forge.host.kind,
    branch: line.branch,
    items,
    counts: Object.fromEntries(counts) as QueueStatus['counts'],
    next,
    idle: next === null ? whyIdle(standings, line) : null,
    paused: failures.length > 0 ? describePause(line.branch, failures) : null,
  };
}

/** One item, with what was said about it. */
export async function itemDetail(options: ProjectOptions & { readonly item: string }): Promise<ItemDetail> {
  const queue = await openQueue(options);
  const { board, host } = queue.forge;
  const observed = await observe(queue);
  const standing = findStanding(assess(observed, observed.line.rules, Date.now()), options.item);
  const { item, pull } = standing;
  // So that the caller can show its commits.
  if (pull?.state === 'open') await queue.forge.fetch(pull.headRef);
  const said = await Promise.all([
    item ? board.comments(item.id) : [],
    pull ? host.comments(pull.id) : [],
    pull ? host.reviews(pull.id) : [],
  ]);
  const thread = said
    .flat()
    .filter(({ body }) => body !== '')
    .map(({ author, body, createdMs }) => ({ author, body, createdMs }))
    .toSorted((a, b) => a.createdMs - b.createdMs);
  return { ...itemStatus(standing), thread, pullBody: pull?.body ?? null, base: observed.line.base.id };
}

export function itemStatus({ order, item, state, reason, ledger, pull }: Standing): ItemStatus {
  const { slug, title, priority, locks } = order;
  return {
    id: item?.id ?? null,
    slug,
    title,
    state,
    blocked_by: order.blockedBy,
    reason,
    priority,
    risk: order.risk ?? null,
    locks,
    url: item?.url ?? '',
    by: ledger.by ?? null,
    run: ledger.rounds.at(-1)?.run ?? null,
    pull: pull ? { id: pull.id, url: pull.url, branch: pull.branch, commit: pull.head } : null,
  };
}

/** By an item's or its pull request's number, or by its plan's name, file or padded number. */
export function findStanding<Found extends Entry>(entries: readonly Found[], typed: string): Found {
  const name = typed.trim().replace(/^#|^.*\/|\.md$/g, '');
  const number = /^\d+$/.test(name) ? Number(name) : undefined;
  const found =
    entries.find(({ item }) => String(item?.id) === name) ??
    entries.find(({ order }) => order.slug === name || order.key === name) ??
    entries.find(({ pull }) => String(pull?.id) === name) ??
    entries.find(({ order }) => name.startsWith('0') && number !== undefined && numberOf(order.slug) === number);
  if (found) return found;
  const meant = likelyMeant(
    name,
    entries.map(({ order }) => order.slug),
  );
  throw queueError(
    'unknown-item',
    `there is no item "${typed}"`,
    meant ? `did you mean ${meant}?` : '`ratchet status` lists them',
  );
}

/** Why one item that was asked for cannot start. */
export function whyNotStarted({ order, state, reason }: Standing): string {
  return `${order.slug} is ${state}${reason && `: ${reason}`}`;
}

/** Why nothing can start, with what a person can do about it first. */
export function whyIdle(standings: readonly Standing[], { branch }: Pick<Line, 'branch'>): string {
  if (standings.length === 0)
    return `${branch} has no plans; commit one as plan/0001-NAME.md, then run \`ratchet sync\``;
  const waiting = (cause: Standing['waitsFor']): Standing[] => standings.filter(({ waitsFor }) => waitsFor === cause);
  const inState = (wanted: State): Standing[] => waiting(undefined).filter(({ state }) => state === wanted);
  const say = ({ length }: readonly Standing[], one: string, many: string, rest: string): string | false =>
    length > 0 && `${counted(length, 'item')} ${length === 1 ? one : many} ${rest}`;
  const drafts = inState('draft');
  const lacksCriteria = ({ order }: Standing): boolean => order.stage === 'draft' && !order.mention;
  const paused = waiting('line')[0]?.reason;
  const causes = [
    paused && `${paused}; mend them, target them in a plan, or list them under known_failures`,
    say(waiting('sync'), 'waits', 'wait', 'for `ratchet sync`'),
    say(inState('needs-human'), 'needs', 'need', 'a person'),
    say(inState('in-review'), 'waits', 'wait', 'for review'),
    say(inState('in-progress'), 'is', 'are', 'in progress'),
    say(
      standings.filter(({ next }) => next === 'finish'),
      'waits',
      'wait',
      'for a worker to finish a hand-off',
    ),
    say(waiting('lock'), 'waits', 'wait', 'for a lock'),
    say(inState('blocked'), 'is', 'are', 'blocked'),
    say(drafts.filter(lacksCriteria), 'is a draft', 'are drafts', 'with no acceptance criteria'),
    say(
      drafts.filter((draft) => !lacksCriteria(draft)),
      'has',
      'have',
      'no plan or request to work on',
    ),
  ];
  return causes.filter(Boolean).join('; ') || 'every item is done';
}
