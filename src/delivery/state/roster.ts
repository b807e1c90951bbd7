import type { Item } from '../../forges/ports.ts';
import { planKeyIn } from '../orders.ts';
import { isWriter, type Queue } from '../queue.ts';

export const SYNC_LEASE = 'sync';

/** What `sync` has put on the board. It is kept in the lease under which that happens. */
export interface Roster {
  /** Whom the board names as the author of those items. A bot's rights cannot always be looked up. */
  readonly authors: readonly string[];
  /** By the plan's key. The time tells an item from another board's with the same number. */
  readonly items: Readonly<Record<string, Enrolled>>;
}

export interface Enrolled {
  readonly slug: string;
  readonly id: number;
  readonly createdMs: number;
  /** The labels that came from the plan. Any other is a person's. */
  readonly labels: readonly string[];
}

export const BLANK_ROSTER: Roster = { authors: [], items: {} };

/** Each plan's item by key: the enrolled one, or else the first that a writer made with its marker. */
export async function itemsByKey(queue: Queue, roster: Roster, items: readonly Item[]): Promise<Map<string, Item>> {
  const byId = new Map(items.map((item) => [item.id, item]));
  const byKey = new Map<string, Item>();
  for (const [key, { id, createdMs }] of Object.entries(roster.items)) {
    const item = byId.get(id);
    if (item?.createdMs !== createdMs) continue;
    byKey.set(key, item);
    byId.delete(id);
  }
  for (const item of byId.values()) {
    const key = planKeyIn(item.body);
    if (key === undefined || byKey.has(key)) continue;
    if (roster.authors.includes(item.author) || (await isWriter(queue, 'board', item.author))) byKey.set(key, item);
  }
  return byKey;
}
