import { groupBy } from '../../base/memo.ts';
import type { Item, Pull } from '../../forges/ports.ts';
import { isShipping } from '../deploy/gate/course.ts';
import { readShipping, type ShippingFacts } from '../deploy/gate/facts.ts';
import { branchOf, goneOrder, type Order } from '../orders.ts';
import { readLine, type Line, type Queue } from '../queue.ts';
import type { Chapter } from '../threads/chapter.ts';
import { requestsIn } from '../threads/mentions.ts';
import { subjectsOf } from '../threads/subjects.ts';
import { LINE_LEASE, type Failure, type Measured } from './failures.ts';
import { readConflict, readFeedback, readRetries, type Feedback, type Request, type Unanswered } from './feedback.ts';
import { readLeases, type Seen } from './leases.ts';
import { BLANK_LEDGER, type Ledger } from './ledger.ts';
import { BLANK_ROSTER, SYNC_LEASE, itemsByKey, type Roster } from './roster.ts';

/** Hosts punish many requests at once. The local board answers all that wait with one look. */
const READS_AT_ONCE = { hosted: 8, local: 64 };

const ITEM_LEASES = 'items/';

/** Every fact about one order. */
export interface Entry {
  readonly order: Order;
  /** Undefined until `sync` makes it. */
  readonly item: Item | undefined;
  readonly lease: Pick<Seen, 'commit' | 'owner'> | undefined;
  readonly ledger: Ledger;
  readonly pull: Pull | undefined;
  /** Those that have had no answer. */
  readonly requests: readonly Request[];
  readonly unanswered?: Unanswered | undefined;
  readonly shipping?: ShippingFacts | undefined;
  /** Set where the item's thread has a command. */
  readonly chapter?: Chapter | undefined;
}

export interface Observed {
  readonly line: Line;
  readonly entries: readonly Entry[];
  readonly roster: Roster;
  /** Empty also where no worker has measured this commit. */
  readonly failures: readonly Failure[];
}

export interface Look {
  /** Pays for a list of items in which absence can be trusted. */
  readonly exact?: boolean;
  /** Reads a pull request that shows no change at most once in each polling interval. */
  readonly isHasty?: boolean;
  /** The key of the order whose lease the caller holds. It is seen as free, and read in full. */
  readonly own?: string;
  /** Goes on where the plans cannot be read, with what needs none of them. */
  readonly despitePlans?: boolean;
}

export function itemLease({ key }: Pick<Order, 'key'>): string {
  return ITEM_LEASES + key;
}

/**
 * Reads, and writes nothing. The order matters: a free lease implies that its pull request can be seen, and a merged
 * pull request that the default branch holds it.
 */
export async function observe(queue: Queue, look: Look = {}): Promise<Observed> {
  const { board, host } = queue.forge;
  const [leasing, naming] = [readLeases(queue), host.defaultBranch()];
  // Where both fail, the error must not depend on which was quicker. The forge explains a refused token better than git.
  await Promise.allSettled([leasing, naming]);
  const [branch, leases] = [await naming, await leasing];
  const [items, pulls] = await Promise.all([board.items({ exact: look.exact }), host.pulls()]);
  const line = await readLine(queue, branch);
  if (line.planFault && !look.despitePlans) throw line.planFault;
  const roster = (leases.get(SYNC_LEASE)?.data as Roster | undefined) ?? BLANK_ROSTER;
  const itemOf = await itemsByKey(queue, roster, items);
  const pullsOf = groupBy(
    pulls.filter(({ isFork }) => !isFork),
    ({ branch }) => branch,
  );

  const entries: Entry[] = [];
  const ledgers = new Map(
    [...leases].flatMap(([name, { data }]) =>
      name.startsWith(ITEM_LEASES) && data ? [[name.slice(ITEM_LEASES.length), data as Ledger] as const] : [],
    ),
  );
  const maxAgeMs = look.isHasty ? line.rules.pollMs : 0;
  const around = { items, planned: itemOf, ledgers, pullsOf, own: look.own, maxAgeMs };
  const subjects = await subjectsOf(queue, line, withGone(line.orders, itemOf, roster), around);
  const batch = READS_AT_ONCE[host.kind === 'local' ? 'local' : 'hosted'];
  for (let start = 0; start < subjects.length; start += batch) {
    const reading = subjects.slice(start, start + batch).map(async (subject): Promise<Entry> => {
      const isOwn = subject.key === look.own;
      const seen = leases.get(itemLease(subject));
      const ledger = ledgers.get(subject.key) ?? BLANK_LEDGER;
      const item = isOwn && subject.item ? await board.item(subject.item.id) : subject.item;
      const pull = await pullOf(queue, pullsOf.get(branchOf(subject)) ?? [], subject, ledger, isOwn);
      const lease = seen && { ...seen, owner: isOwn ? undefined : seen.owner };
      const facts = { ...subject.describe(pull), item, ledger, pull, lease };
      const { requests, unanswered } = await feedbackOn(queue, line, facts, isOwn ? 0 : maxAgeMs);
      const shipping = await readShipping(queue, line, facts);
      return { ...facts, shipping, unanswered, requests: requests.filter(({ key }) => !ledger.answered.includes(key)) };
    });
    entries.push(...(await Promise.all(reading)));
  }
  const measured = leases.get(LINE_LEASE)?.data as Measured | undefined;
  return { line, entries, roster, failures: measured?.tree === line.base.tree ? measured.failures : [] };
}

function withGone(orders: readonly Order[], itemOf: ReadonlyMap<string, Item>, roster: Roster): Order[] {
  const keys = new Set(orders.map(({ key }) => key));
  const gone = [...itemOf].filter(([key]) => !keys.has(key));
  return [...orders, ...gone.map(([key, { title }]) => goneOrder(roster.items[key]?.slug ?? key, key, title))];
}

/** A list can lag, so the pull request that the ledger names is asked for where it is missing or must be exact. */
async function pullOf(
  { forge }: Queue,
  listed: readonly Pull[],
  order: Pick<Order, 'key'>,
  { pull: id }: Ledger,
  isExact: boolean,
): Promise<Pull | undefined> {
  const others = listed.filter((pull) => pull.id !== id);
  const direct = id !== undefined && (isExact || others.length === listed.length) && (await forge.host.pull(id));
  const pulls = direct && direct.branch === branchOf(order) ? [...others, direct] : listed;
  const having = (wanted: Pull['state']): Pull[] =>
    pulls.filter(({ state }) => state === wanted).toSorted((a, b) => a.id - b.id);
  return having('merged')[0] ?? having('open')[0] ?? having('closed').at(-1);
}

async function feedbackOn(
  queue: Queue,
  line: Line,
  { order, item, lease, ledger, pull, chapter }: Omit<Entry, 'requests'>,
  maxAgeMs: number,
): Promise<Feedback> {
  const none: Feedback = { requests: [] };
  if (item?.state !== 'open' || lease?.owner) return none;
  const recent = (key: string, read: () => Promise<Feedback>): Promise<Feedback> =>
    queue.known.feedback.get(key, read, maxAgeMs);
  const saidOn = (shown: Pull): Promise<Feedback> =>
    recent(`pull ${shown.id} ${shown.updatedMs} ${shown.head}`, () => readFeedback(queue, shown));
  if (pull?.state === 'merged') return isShipping({ ledger, pull }, line) ? { ...(await saidOn(pull)), ...none } : none;
  if (order.stage !== 'live') return none;
  const isOpen = pull?.state === 'open';
  const [retries, said, conflicts] = await Promise.all([
    ledger.hold || pull?.state === 'closed'
      ? recent(`item ${item.id} ${item.updatedMs} ${pull?.closedMs}`, async () => ({
          requests: await readRetries(queue, item, pull?.state === 'closed' ? pull.closedMs : undefined),
        }))
      : none,
    isOpen ? saidOn(pull) : none,
    isOpen ? readConflict(queue, line, pull, ledger) : [],
  ]);
  const asked = chapter ? requestsIn(chapter) : [];
  return { ...said, requests: [...retries.requests, ...said.requests, ...conflicts, ...asked] };
}
