import type { Action, Model, Prompt } from './model.ts';
import type { Change } from './patch.ts';
import { wrap } from './text.ts';

/** From this width on, panes stand side by side. */
const WIDE_COLUMNS = 120;

export interface Pane {
  /** Its cursor or its scrolling is remembered under this. */
  readonly id: string;
  readonly title: string;
  lines(width: number): readonly string[];
  /** Makes it a list, with a key for each line. */
  readonly list?: List;
}

export interface List {
  readonly keys: readonly string[];
  readonly row: number;
  readonly heading?: string | undefined;
}

export interface Binding {
  readonly key: string;
  /** Without one, the footer leaves it out. */
  readonly label?: string;
  readonly change: Partial<Model>;
}

/** One view: what it shows, and what its keys do. */
export interface Page {
  readonly banner?: (width: number) => readonly string[];
  /** The arrow keys move the first. */
  readonly panes: readonly [Pane] | readonly [Pane, Pane];
  /** The first pane's share of the width, side by side. */
  readonly share?: number;
  readonly bindings: readonly Binding[];
  /** The patch that it needs. */
  readonly change?: Change | undefined;
}

export function isWide({ size }: Model): boolean {
  return size.columns >= WIDE_COLUMNS;
}

type Paragraph = string | false | null | undefined;

export function textPane(id: string, title: string, paragraphs: readonly Paragraph[]): Pane {
  return { id, title, lines: (width) => wrap(paragraphs.filter(Boolean).join('\n\n'), width) };
}

/** The cursor stays on its row's key while rows come and go. Until a person moves it, it is on `otherwise`. */
export function listOf({ chosen }: Model, id: string, keys: readonly string[], otherwise?: string): List {
  const rowOf = (key: string | undefined): number => (key === undefined ? -1 : keys.indexOf(key));
  return { keys, row: [rowOf(chosen[id]), rowOf(otherwise)].find((row) => row >= 0) ?? 0 };
}

const ASKED = {
  approve: { key: 'a', answer: 'yes-or-no' },
  reject: { key: 'x', answer: 'text' },
  retry: { key: 'r', answer: 'optional-text' },
  rewind: { key: 'r', answer: 'optional-text' },
} as const satisfies Record<Action['kind'], { key: string; answer: Prompt['answer'] }>;

/** The key that asks before an action. There is none in a replay, or while another action is under way. */
export function asking({ replay, busy }: Model, action: Action, question: string): Binding[] {
  const { key, answer } = ASKED[action.kind];
  return replay || busy
    ? []
    : [{ key, label: action.kind, change: { prompt: { action, question, answer, typed: '' } } }];
}
