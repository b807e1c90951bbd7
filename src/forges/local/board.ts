import { storeEvidence } from '../evidence.ts';
import type { Board, Item } from '../ports.ts';
import { edited, type Records } from './records.ts';
import { localThreads, write, type Site } from './threads.ts';

export function localBoard(site: Site): Board {
  const { store } = site;
  const edit = (id: number, change: (item: Item) => Partial<Item>): Promise<void> =>
    write(site, (records, _author, nowMs) => editItem(records, id, change(records.get('items', id).item), nowMs));
  return {
    ...localThreads(site, 'items'),
    items: async () => (await store.read()).all('items').map(({ item }) => item),
    item: async (id) => (await store.read()).find('items', id)?.item,
    createItem: ({ title, body, labels }) =>
      write(site, (records, author, nowMs) => {
        const id = records.nextId();
        const times = { createdMs: nowMs, updatedMs: nowMs, closedMs: undefined };
        const item: Item = { id, title, body, state: 'open', labels: [...new Set(labels)], author, ...times, url: '' };
        records.set('items', id, { item, comments: [] });
        return item;
      }),
    editItem: (id, change) => edit(id, () => change),
    ensureLabel: (id, label) =>
      edit(id, ({ labels }) => (labels.includes(label) ? {} : { labels: [...labels, label] })),
    ensureNoLabel: (id, label) =>
      edit(id, ({ labels }) => (labels.includes(label) ? { labels: labels.filter((name) => name !== label) } : {})),
    commentsSince: async (sinceMs) =>
      (await store.read())
        .all('items')
        .flatMap(({ comments }) => comments)
        .filter(({ createdMs, editedMs }) => (editedMs ?? createdMs) >= sinceMs)
        .toSorted((a, b) => a.createdMs - b.createdMs),
    async ensureAttachment(_id, file) {
      const { ref, path } = await storeEvidence(site.repo, site.remote, file);
      return `${ref}:${path}`;
    },
  };
}

export function editItem(records: Records, id: number, change: Partial<Item>, nowMs: number): void {
  const record = records.get('items', id);
  const item = edited(record.item, change, nowMs);
  if (item) records.set('items', id, { ...record, item });
}
