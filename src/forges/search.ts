import { remember } from '../base/memo.ts';
import type { Forge, Item } from './ports.ts';

/** Each new author costs a request. */
const MAX_CONSIDERED = 50;

export interface Found extends Pick<Item, 'id' | 'title' | 'body' | 'url' | 'closedMs'> {
  readonly kind: 'item' | 'pull';
}

/**
 * The closed items and merged pull requests that hold most of the query's words, best first. It reads the lists that
 * a poll keeps anyway, so a query has no syntax by which to reach another repository, and no index to lag.
 */
export async function searchHistory(
  { board, host }: Pick<Forge, 'board' | 'host'>,
  query: string,
  limit = 10,
): Promise<Found[]> {
  const [items, pulls] = await Promise.all([board.items(), host.pulls()]);
  const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}_]+/gu))].slice(0, 20);
  const count = (text: string): number => words.filter((word) => text.includes(word)).length;
  const ranked = [
    ...items.filter(({ state }) => state === 'closed').map((item) => ({ ...item, kind: 'item' as const })),
    ...pulls.filter(({ state }) => state === 'merged').map((pull) => ({ ...pull, kind: 'pull' as const })),
  ]
    .map(({ kind, id, title, body, url, closedMs, author }) => ({
      author,
      found: { kind, id, title, body, url, closedMs },
      score: 2 * count(`${title}\n${body}`.toLowerCase()) + count(title.toLowerCase()),
    }))
    .filter(({ score }) => score > 0)
    .toSorted((a, b) => b.score - a.score || (b.found.closedMs ?? 0) - (a.found.closedMs ?? 0))
    .slice(0, MAX_CONSIDERED);
  const vouched = new Map<string, Promise<boolean>>();
  const kept: Found[] = [];
  // Anyone can open an item and close it, and a stranger's text must reach no agent.
  for (const { author, found } of ranked) {
    const place = found.kind === 'item' ? board : host;
    const ask = async (): Promise<boolean> => author === (await place.self()) || place.canWrite(author);
    if (kept.length < limit && (await remember(vouched, `${found.kind} ${author}`, ask))) kept.push(found);
  }
  return kept;
}
