import { wilsonInterval, type Interval } from '../../base/statistics.ts';
import type { Item, Pull } from '../../forges/ports.ts';
import type { ProjectOptions } from '../../project/project.ts';
import { openQueue, readLine } from '../queue.ts';
import { visible } from './command.ts';
import { sizeRuleOf, whyTooBig, type SizeRule } from './size.ts';

const DEFAULT_LIMIT = 100;
const CLOSES = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:AB)?#(\d+)/gi;

export interface BacktestOptions extends ProjectOptions {
  /** How many of the latest merged items to read. Each costs a request. */
  readonly limit?: number | undefined;
}

export interface PastItem {
  readonly item: number;
  readonly title: string;
  /** In all the merged pull requests that close it. */
  readonly changedLines: number;
  readonly wasBig: boolean;
  /** Why the rule would have asked for a design; null where it would not. */
  readonly flagged: string | null;
}

export interface Share extends Interval {
  readonly count: number;
  readonly of: number;
}

export interface Backtest {
  /** Null where design first is turned off. */
  readonly rule: SizeRule | null;
  /** Work was big where it changed more lines than this. */
  readonly maxChangedLines: number;
  readonly items: readonly PastItem[];
  /** The big items that the rule flags, and the flagged items that were big. */
  readonly recall: Share;
  readonly precision: Share;
}

/** Scores the size rule against what past items really took. It writes nothing. */
export async function backtest(options: BacktestOptions = {}): Promise<Backtest> {
  const queue = await openQueue(options);
  const { board, host } = queue.forge;
  const [{ policy }, all, pulls] = await Promise.all([readLine(queue), board.items(), host.pulls()]);
  const rule = sizeRuleOf(policy);
  const items: PastItem[] = [];
  for (const [item, merged] of mergedWork(all, pulls).slice(-(options.limit ?? DEFAULT_LIMIT))) {
    const sizes = await Promise.all(merged.map(async ({ id }) => (await host.pull(id))?.changedLines));
    if (sizes.includes(undefined)) continue;
    const changedLines = sizes.reduce((sum: number, size = 0) => sum + size, 0);
    const flagged = whyTooBig(rule, `${item.title}\n\n${visible(item.body)}`, item.labels) ?? null;
    items.push({
      item: item.id,
      title: item.title,
      changedLines,
      wasBig: changedLines > policy.maxChangedLines,
      flagged,
    });
  }
  const count = items.filter(({ wasBig, flagged }) => wasBig && flagged).length;
  const among = ({ length }: readonly PastItem[]): Share => ({ count, of: length, ...wilsonInterval(count, length) });
  return {
    rule: rule ?? null,
    maxChangedLines: policy.maxChangedLines,
    items,
    recall: among(items.filter(({ wasBig }) => wasBig)),
    precision: among(items.filter(({ flagged }) => flagged)),
  };
}

function mergedWork(items: readonly Item[], pulls: readonly Pull[]): [Item, Pull[]][] {
  const byItem = new Map<number, Pull[]>();
  for (const pull of pulls.filter(({ state }) => state === 'merged')) {
    const ids = new Set([...pull.body.matchAll(CLOSES)].map(([, id]) => Number(id)));
    for (const id of ids) byItem.set(id, [...(byItem.get(id) ?? []), pull]);
  }
  return items.filter(({ id }) => byItem.has(id)).map((item) => [item, byItem.get(item.id) ?? []]);
}
