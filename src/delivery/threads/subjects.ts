import type { Item, Pull } from '../../forges/ports.ts';
import { isShipping } from '../deploy/gate/course.ts';
import { branchOf, type Order } from '../orders.ts';
import type { Line, Queue } from '../queue.ts';
import { BLANK_LEDGER, type Ledger } from '../state/ledger.ts';
import { chapterOf, type Chapter } from './chapter.ts';
import { currentWork, itemInKey, mentionOrder } from './mentions.ts';
import { readThreads } from './read.ts';
import { sizeRuleOf } from './size.ts';

export interface Surroundings {
  readonly items: readonly Item[];
  /** The plans' items, and the ledgers, by their order's key. */
  readonly planned: ReadonlyMap<string, Item>;
  readonly ledgers: ReadonlyMap<string, Ledger>;
  readonly pullsOf: ReadonlyMap<string, readonly Pull[]>;
  /** The key of the order whose thread must be read afresh, and how old the other readings may be. */
  readonly own: string | undefined;
  readonly maxAgeMs: number;
}

/** Something that the queue keeps an entry for. */
export interface Subject {
  readonly key: string;
  readonly item: Item | undefined;
  /** What a thread orders depends on how far its work has come. */
  describe(pull: Pull | undefined): { readonly order: Order; readonly chapter: Chapter | undefined };
}

/** The plans, and every other item that a writer has given a command on. */
export async function subjectsOf(
  queue: Queue,
  line: Line,
  orders: readonly Order[],
  around: Surroundings,
): Promise<Subject[]> {
  const { items, planned, ledgers, pullsOf, own } = around;
  const itemFor = (key: string): number | undefined => planned.get(key)?.id ?? itemInKey(key);
  const having = (test: (ledger: Ledger, key: string) => boolean): Set<number> =>
    new Set([...ledgers].flatMap(([key, ledger]) => (test(ledger, key) && itemFor(key)) || []));
  const mentioned = having((_ledger, key) => itemInKey(key) !== undefined);
  // A closed item is read until its status comment says so.
  const unfinished = having(({ told }) => told !== undefined && !told.isFinal);
  const plannedIds = new Set([...planned.values()].map(({ id }) => id));
  const threads = await readThreads(queue, line, {
    items: items.filter(({ id, state }) => state === 'open' || unfinished.has(id)),
    known: new Set([...mentioned, ...unfinished]),
    planned: plannedIds,
    maxAgeMs: ({ id }) => (own !== undefined && id === itemFor(own) ? 0 : around.maxAgeMs),
  });
  const ledgerOf = (key: string): Ledger => ledgers.get(key) ?? BLANK_LEDGER;
  // What a deployment has answered is no command for later work.
  const decided = new Set(
    [...ledgers].flatMap(([key, { shipment }]) => (shipment?.heard ?? []).map((id) => `${itemFor(key)} ${id}`)),
  );
  const chapterIn = (key: string, item: Item | undefined, pull: Pull | undefined, sinceMs = 0): Chapter | undefined => {
    const thread = item && threads.get(item.id);
    const facts = {
      pull,
      sinceMs,
      isPlan: planned.has(key),
      rule: sizeRuleOf(line.policy),
      splitAt: ledgerOf(key).splitAt,
    };
    if (!thread) return undefined;
    const commands = thread.commands.filter(({ id }) => !decided.has(`${item.id} ${id}`));
    return chapterOf({ ...thread, commands }, { item, ...facts });
  };

  const plans = orders.map((order): Subject => {
    const item = planned.get(order.key);
    return { key: order.key, item, describe: (pull) => ({ order, chapter: chapterIn(order.key, item, pull) }) };
  });
  const finishedMs = (key: string): number | undefined => {
    const pull = pullsOf.get(branchOf({ key }))?.find(({ state }) => state === 'merged');
    return isShipping({ ledger: ledgerOf(key), pull }, line) ? undefined : pull?.closedMs;
  };
  const mentions = items
    .filter(({ id }) => !plannedIds.has(id) && (threads.has(id) || mentioned.has(id)))
    .map((item): Subject => {
      const { key, sinceMs } = currentWork(item, threads.get(item.id), (earlier) => ({
        isKnown: ledgers.has(earlier),
        finishedMs: finishedMs(earlier),
      }));
      const describe: Subject['describe'] = (pull) => {
        const chapter = chapterIn(key, item, pull, sinceMs);
        return { chapter, order: mentionOrder(key, item, chapter, ledgerOf(key), pull) };
      };
      return { key, item, describe };
    });
  return [...plans, ...mentions];
}
