import { frameOf, type Viewport } from './layout.ts';
import type { Model, Order, Prompt } from './model.ts';
import { clamp } from './text.ts';

const MAX_TYPED_LENGTH = 4000;

/** What keys come to. */
export interface Reaction {
  readonly model: Model;
  readonly action?: Order;
  readonly quits?: boolean;
}

/** Keys that arrived together, each a character or a name such as `enter`. Many at once are a paste, or a held key. */
export function react(start: Model, keys: readonly string[]): Reaction {
  if (keys.includes('ctrl-c')) return { model: start, quits: true };
  if (start.prompt && frameOf(start).moved) return answer(start, start.prompt, keys);
  let model: Model = { ...start, notice: undefined };
  for (const key of keys) {
    if (key === 'q') return { model, quits: true };
    const { page, moved } = frameOf(model);
    if (!moved) break;
    model = { ...model, ...(page.bindings.find((binding) => binding.key === key)?.change ?? move(model, moved, key)) };
    // What came with the key that asks was sent before the question was seen, and is no answer to it.
    if (model.prompt) break;
  }
  return { model };
}

function answer(model: Model, prompt: Prompt, keys: readonly string[]): Reaction {
  const closed = { ...model, prompt: undefined };
  if (prompt.answer === 'yes-or-no')
    return keys.join('').toLowerCase() === 'y'
      ? { model: closed, action: { ...prompt.action, typed: '' } }
      : { model: closed };
  if (keys.includes('escape')) return { model: closed };
  const isSent = keys.at(-1) === 'enter';
  const typed = (isSent ? keys.slice(0, -1) : keys).reduce(edit, prompt.typed);
  if (isSent && (prompt.answer === 'optional-text' || typed.trim() !== ''))
    return { model: closed, action: { ...prompt.action, typed: typed.trim() } };
  return { model: { ...model, prompt: { ...prompt, typed } } };
}

function edit(typed: string, key: string): string {
  if (key === 'backspace') return typed.replace(/.$/u, '');
  if (key === 'ctrl-w') return typed.trimEnd().replace(/\S*$/, '');
  if (key === 'ctrl-u') return '';
  if (typed.length >= MAX_TYPED_LENGTH) return typed;
  if (key === 'enter' || key === 'tab') return `${typed} `;
  return /^\P{C}$/u.test(key) ? typed + key : typed;
}

function move(
  { chosen, scrolled }: Model,
  { pane: { id, list }, top, room, count }: Viewport,
  key: string,
): Partial<Model> {
  const steps = {
    up: -1,
    k: -1,
    down: 1,
    j: 1,
    'page-up': -room,
    'page-down': room,
    ' ': room,
    home: -count,
    g: -count,
    end: count,
    G: count,
  };
  const by = (steps as Record<string, number>)[key];
  if (by === undefined) return {};
  if (list) return { chosen: { ...chosen, [id]: list.keys[clamp(list.row + by, 0, count - 1)] } };
  return { scrolled: { ...scrolled, [id]: clamp(top + by, 0, count - room) } };
}
