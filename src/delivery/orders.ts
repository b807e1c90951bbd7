import { digest } from '../base/digest.ts';
import { oncePer } from '../base/memo.ts';
import { clip } from '../base/text.ts';
import type { NewItem } from '../forges/ports.ts';
import type { TaskFile } from '../project/task.ts';
import type { Section } from '../search/state.ts';
import { markerOf, withMarker } from './markers.ts';
import { code, fitted } from './markup.ts';
import { taskOf, type Level, type Plan } from './plans/plan.ts';

/** Forges take 255, and a pull request's title can grow a little. */
export const MAX_TITLE_LENGTH = 200;
const MAX_LABEL_LENGTH = 50;
const FOOTER_LENGTH = 1000;

/** What people want done for one item, in words that they reviewed. The queue works from nothing else. */
export interface Order {
  /** Its identity, and the same in a form that fits refs and markers. */
  readonly slug: string;
  readonly key: string;
  /** `gone`: the plan was deleted, and its item remains. */
  readonly stage: 'draft' | 'live' | 'done' | 'gone';
  readonly title: string;
  readonly priority: Level;
  readonly blockedBy: readonly string[];
  readonly locks: readonly string[];
  readonly risk: Level | undefined;
  readonly estimatedLines: number | undefined;
  readonly criteria: readonly string[];
  readonly task: TaskFile;
  /** What its item is to show, apart from the state. Undefined where people own the item's text. */
  readonly card: NewItem | undefined;
  /** Set where comments on the item order it. `design` is an accepted one, which is to become plans. */
  readonly mention?: { readonly context: readonly Section[]; readonly design?: string | undefined };
}

export function orderOf(plan: Plan, maxBodyLength: number): Order {
  const { name, title, priority, blockedBy, locks, risk, estimatedLines, criteria } = plan;
  const key = keyOf(name);
  const stage = plan.isDone ? 'done' : plan.isDraft ? 'draft' : 'live';
  const card = stage === 'done' ? undefined : cardOf(plan, key, maxBodyLength);
  const facts = { title, priority, blockedBy, locks, risk, estimatedLines, criteria };
  return { slug: name, key, stage, ...facts, task: taskOf(plan), card };
}

export function goneOrder(slug: string, key: string, title: string): Order {
  const none = { blockedBy: [], locks: [], criteria: [], risk: undefined, estimatedLines: undefined, card: undefined };
  return { slug, key, stage: 'gone', title, priority: 'medium', task: { statement: title }, ...none };
}

/** Changes when the task does, and so tells whether earlier failures still say anything about it. */
export const versionOf = oncePer(({ task }: Order): string => digest(task).slice(0, 16));

export function branchOf({ key }: Pick<Order, 'key'>): string {
  return `ratchet/${key}`;
}

/** The key of the plan that an item's body claims to show. */
export function planKeyIn(body: string): string | undefined {
  return /^plan:(.+)$/.exec(markerOf(body) ?? '')?.[1];
}

function keyOf(name: string): string {
  if (/^\d[a-z\d_-]{0,79}$/.test(name)) return name;
  const plain = name.toLowerCase().replace(/[^a-z\d]+/g, '-');
  return `plan-${plain.slice(0, 60)}-${digest(name).slice(0, 8)}`.replace(/-+/g, '-');
}

function cardOf(plan: Plan, key: string, maxBodyLength: number): NewItem {
  const { file, title, body, priority, risk, blockedBy, labels } = plan;
  // Blockers go by name, since a number is known only once its item exists, and would cost a second write.
  const waits = blockedBy.length > 0 ? ` It waits for ${blockedBy.map(code).join(', ')}.` : '';
  const footer = clip(
    `This item shows ${code(file)}. Change that file: edits here reach no agent.${waits}`,
    FOOTER_LENGTH - 200,
  );
  const own = labels.filter((label) => !/^state:/i.test(label)).map((label) => clip(label, MAX_LABEL_LENGTH));
  return {
    title: clip(title, MAX_TITLE_LENGTH),
    body: withMarker(`${fitted(body, maxBodyLength - FOOTER_LENGTH)}\n\n---\n\n${footer}`, `plan:${key}`),
    labels: [...new Set([...own, `priority:${priority}`, ...(risk ? [`risk:${risk}`] : [])])],
  };
}
