import { counted, firstLine } from '../base/text.ts';
import type { Paint } from '../display/style.ts';
import type { Model, Prompt } from './model.ts';
import { tabsOf } from './navigation.ts';
import type { Page } from './page.ts';
import { spread, wrap } from './text.ts';

const MAX_NOTICE_LINES = 6;
const MAX_TYPED_LINES = 3;
const KEY_NAMES: Readonly<Record<string, string>> = { ' ': 'space', escape: 'esc' };

type Hint = readonly [key: string, label: string];

/** The tabs, and what needs a person in the whole repository. */
export function topLine(model: Model, width: number): string {
  const { paint, view, runs, runId, repoName } = model;
  const tabs = tabsOf(model).map(({ name, views }, index) =>
    // The brackets tell where colour cannot.
    views.includes(view)
      ? paint('bold', paint('cyan', `[${index + 1} ${name}]`))
      : ` ${paint('dim', String(index + 1))} ${name} `,
  );
  const waiting = runs?.runs.filter(({ summary }) => summary.status === 'at-gate' && summary.run !== runId).length ?? 0;
  const damaged = runs?.damaged.length ?? 0;
  const facts = [
    waiting > 0 && paint('cyan', `${counted(waiting, 'other')} at the gate`),
    damaged > 0 ? paint('red', `${damaged} damaged`) : paint('dim', firstLine(repoName, Math.max(10, width - 68))),
  ];
  return spread(`${paint('bold', 'Ratchet')}  ${tabs.join('')}`, facts.filter(Boolean).join('  '), width);
}

/** The question, or else the last notice and the page's keys. */
export function footerLines({ paint, prompt, busy, notice }: Model, page: Page, width: number): string[] {
  const rule = paint('dim', '─'.repeat(width));
  if (prompt) return [rule, ...promptLines(prompt, width, paint)];
  const said = busy ? paint('cyan', `${busy}…`) : notice && paint(notice.isFault ? 'red' : 'green', notice.text);
  const hints = page.bindings.flatMap(({ key, label }): Hint[] => (label ? [[KEY_NAMES[key] ?? key, label]] : []));
  const always: Hint[] = [
    ['?', 'help'],
    ['q', 'quit'],
  ];
  return [
    rule,
    ...(said ? wrap(said, width).slice(0, MAX_NOTICE_LINES) : []),
    spread(hintLine(hints, paint), hintLine(always, paint), width),
  ];
}

function promptLines({ question, answer, typed, action }: Prompt, width: number, paint: Paint): string[] {
  const asked = wrap(paint('bold', question), width);
  if (answer === 'yes-or-no')
    return [
      ...asked,
      hintLine(
        [
          ['y', 'yes'],
          ['n', 'no'],
        ],
        paint,
      ),
    ];
  const canSend = answer === 'optional-text' || typed.trim() !== '';
  const hints: Hint[] = [...(canSend ? [['enter', action.kind] as const] : []), ['esc', 'cancel']];
  return [...asked, ...wrap(`> ${typed}█`, width).slice(-MAX_TYPED_LINES), hintLine(hints, paint)];
}

function hintLine(hints: readonly Hint[], paint: Paint): string {
  return hints.map(([key, label]) => `${paint('cyan', key)} ${paint('dim', label)}`).join('  ');
}
