import { missing } from '../driver.ts';
import { nameByContent } from '../evidence.ts';
import { mirrorOf } from '../hosted/mirror.ts';
import { unless } from '../hosted/refusal.ts';
import type { Board, Comment, Item, ItemEdit } from '../ports.ts';
import type { Api } from './api.ts';
import { azureDiscussion } from './discussion.ts';
import type { People } from './people.ts';
import { escaped } from './text.ts';
import { changedWorkItems, itemOf, readWorkItem, stateNamed, stateOf, tagsOf } from './work-items.ts';
import type { WorkItem, WorkItemType } from './work-items.ts';

const LAG_MS = 60_000;
const MAX_TITLE_LENGTH = 255;
const EDIT_TRIES = 8;
const JSON_PATCH = { 'content-type': 'application/json-patch+json' };

interface Operation {
  readonly op: 'add' | 'replace' | 'test';
  readonly path: string;
  readonly value: unknown;
}

export function azureBoard(api: Api, people: People): Board {
  const { project } = api;
  const threads = azureDiscussion(api, people);
  let [knownTypes, backlogType]: [WorkItemType[]?, string?] = [];
  const types = async (): Promise<WorkItemType[]> => (knownTypes ??= await project.values('wit/workitemtypes'));
  const read = async (raw: WorkItem): Promise<Item> => itemOf(raw, await types(), await people.namer(), api.projectUrl);
  const mirror = mirrorOf(async (sinceMs) => {
    const listed = await changedWorkItems(api, sinceMs);
    return listed.map((raw) => ({ id: raw.id, updatedMs: Date.parse(raw.fields['System.ChangedDate']), raw }));
  }, LAG_MS);
  const discussions = new Map<number, { rev: number; comments: Comment[] }>();
  const setTags = (tags: readonly string[]): Operation[] => [{ ...set('Tags', tags.join('; ')), op: 'replace' }];

  return {
    ...threads,
    async items() {
      const [listed, allTypes, nameOf] = await Promise.all([mirror.all(), types(), people.namer()]);
      return listed.map(({ raw }) => itemOf(raw, allTypes, nameOf, api.projectUrl));
    },
    async item(id) {
      const raw = await readWorkItem(api, id);
      return raw ? read(raw) : mirror.note(id, undefined);
    },
    async createItem({ labels, ...text }) {
      const category = 'wit/workitemtypecategories/Microsoft.RequirementCategory';
      backlogType ??= (await project.get<{ defaultWorkItemType: { name: string } }>(category)).defaultWorkItemType.name;
      const json = [...setText(text), set('Tags', labels.join('; '))];
      return read(
        await project.send('POST', `wit/workitems/$${encodeURIComponent(backlogType)}`, { json, headers: JSON_PATCH }),
      );
    },
    async editItem(id, { state, ...text }) {
      const allTypes = await types();
      await change(api, id, (raw) => [
        ...setText(text),
        ...(state && state !== stateOf(raw, allTypes) ? [set('State', stateNamed(state, raw, allTypes))] : []),
      ]);
    },
    // `add` joins a tag to those that are there, and only `replace` can take one away.
    ensureLabel: (id, label) =>
      change(api, id, (raw) => (tagsOf(raw).includes(label) ? [] : [set('Tags', [...tagsOf(raw), label].join('; '))])),
    ensureNoLabel: (id, label) =>
      change(api, id, (raw) =>
        tagsOf(raw).includes(label) ? setTags(tagsOf(raw).filter((tag) => tag !== label)) : [],
      ),
    // There is no list of a project's comments. Each comment is a revision of its item, which tells where to look.
    async commentsSince(sinceMs) {
      const found: Comment[] = [];
      for (const { id, updatedMs, raw } of await mirror.all()) {
        if (updatedMs < sinceMs - LAG_MS || !raw.fields['System.CommentCount']) continue;
        if (discussions.get(id)?.rev !== raw.rev) {
          discussions.set(id, { rev: raw.rev, comments: (await unless(threads.comments(id), 404)) ?? [] });
        }
        found.push(...(discussions.get(id)?.comments ?? []));
      }
      return found
        .filter((one) => (one.editedMs ?? one.createdMs) >= sinceMs)
        .toSorted((a, b) => a.createdMs - b.createdMs);
    },
    async ensureAttachment(id, file) {
      const fileName = nameByContent(file);
      let url = (await readWorkItem(api, id))?.relations?.find(({ attributes }) => attributes?.name === fileName)?.url;
      if (!url) {
        const upload = {
          body: file.content,
          query: { fileName },
          headers: { 'content-type': 'application/octet-stream' },
        };
        ({ url } = await project.send<{ url: string }>('POST', 'wit/attachments', upload));
        const value = { rel: 'AttachedFile', url, attributes: { name: fileName } };
        await change(api, id, () => [{ op: 'add', path: '/relations/-', value }]);
      }
      return `${url.split('?')[0]}?fileName=${fileName}`;
    },
  };
}

function set(field: string, value: string): Operation {
  return { op: 'add', path: `/fields/System.${field}`, value };
}

function setText({ title, body }: ItemEdit): Operation[] {
  const markdown: Operation = { op: 'add', path: '/multilineFieldsFormat/System.Description', value: 'Markdown' };
  return [
    ...(title === undefined ? [] : [set('Title', title.slice(0, MAX_TITLE_LENGTH))]),
    ...(body === undefined ? [] : [set('Description', escaped(body)), ...(body ? [markdown] : [])]),
  ];
}

/** Tags are one field, so an edit holds only for the revision that it was made from, and never undoes a person's. */
async function change(api: Api, id: number, plan: (raw: WorkItem) => Operation[]): Promise<void> {
  for (let tries = 1; ; tries++) {
    const raw = (await readWorkItem(api, id)) ?? missing(`item ${id}`);
    const operations = plan(raw);
    if (operations.length === 0) return;
    const json = [{ op: 'test', path: '/rev', value: raw.rev }, ...operations];
    const patch = api.project.send('PATCH', `wit/workitems/${id}`, { json, headers: JSON_PATCH });
    if (await (tries < EDIT_TRIES ? unless(patch, 409, 412) : patch)) return;
  }
}
