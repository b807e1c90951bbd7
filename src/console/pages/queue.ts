import { remember } from '../../base/memo.ts';
import { firstLine, plainText } from '../../base/text.ts';
import { STATES, type State } from '../../delivery/state/standing.ts';
import type { ItemStatus, QueueStatus } from '../../delivery/status.ts';
import { STATE_COLOURS, type Paint } from '../../display/style.ts';
import { tableLines } from '../../display/table.ts';
import type { RunState } from '../../search/state.ts';
import { goTo, type Model } from '../model.ts';
import { asking, listOf, textPane, type Binding, type Page, type Pane } from '../page.ts';
import { oneLine } from '../text.ts';
import { candidateText, despiteReview } from './gate.ts';
import { isPatchShown, reviewPage } from './review.ts';

/** What needs a person comes first. */
const ORDER = [...new Set<State>(['needs-human', 'in-review', ...STATES])];

interface Board {
  readonly items: readonly ItemStatus[];
  readonly keys: readonly string[];
  readonly lines: readonly string[];
}

const boards = new WeakMap<QueueStatus, Board>();

/** Every item, and the one under the cursor. In the view `item`, that one's pull request with its diff. */
export function queuePage(model: Model): Page {
  const { paint, queue: { value, problem } = {} } = model;
  const alone = (title: string, text: string): Page => ({ panes: [textPane('queue', title, [text])], bindings: [] });
  if (!value && problem) return alone('The queue cannot be read', problem);
  if (value === undefined) return alone('Queue', 'Reading the queue…');
  if (value === null)
    return alone('The queue is empty', '\nCommit a plan as plan/0001-NAME.md, then run `ratchet sync`.');
  const { status, observed } = value;
  const { items, keys, lines } = remember(boards, status, () => drawBoard(status, paint));
  const list = listOf(model, 'queue', keys);
  const item = items[list.row];
  if (!item) return alone('The queue is empty', `\n${plainText(status.idle ?? '')}.`);

  const banner = (): string[] => [
    ORDER.flatMap((state) =>
      status.counts[state] > 0 ? `${status.counts[state]} ${paint(STATE_COLOURS[state], state)}` : [],
    ).join(' · '),
    problem
      ? paint('red', `Out of date: ${firstLine(problem)}`)
      : oneLine(plainText(status.paused ?? status.idle ?? `Next: #${status.next}`)),
  ];
  const about = itemPane(model, status, item);
  const commit = status.host === 'local' && item.state !== 'done' ? item.pull?.commit : undefined;
  const chosen = { ...model.chosen, queue: keys[list.row] };
  if (model.view === 'item' && commit && model.chosen['queue'] === chosen.queue) {
    const change = { base: observed.line.base.id, commit, isBranch: true };
    const decisions = isPatchShown(model, change) ? deciding(model, status, item, commit) : [];
    return {
      ...reviewPage(model, about, change),
      banner,
      bindings: [...decisions, { key: 'escape', label: 'back', change: goTo('queue') }],
    };
  }
  const review = { ...goTo('item'), chosen };
  return {
    banner,
    panes: [{ id: 'queue', title: 'Queue', list, lines: () => lines }, about],
    bindings: [
      ...(commit
        ? [
            { key: 'enter', label: 'review', change: review },
            { key: 'a', change: review },
            { key: 'x', change: review },
          ]
        : []),
      ...(item.state === 'needs-human'
        ? asking(
            model,
            { kind: 'retry', item: nameOf(item) },
            `Send ${nameOf(item)} back to work. Any answer for the agent?`,
          )
        : []),
      ...(runOf(model, item)
        ? [{ key: 't', label: 'its run', change: { ...goTo('tree'), runId: item.run ?? undefined, isPinned: true } }]
        : []),
    ],
  };
}

function nameOf({ id, slug }: ItemStatus): string {
  return id === null ? firstLine(slug) : `#${id}`;
}

function runOf({ runs }: Model, { run }: ItemStatus): RunState | undefined {
  return runs?.runs.find(({ state }) => state.id === run)?.state;
}

function drawBoard({ items: all }: QueueStatus, paint: Paint): Board {
  const items = all.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state));
  const rows = items.map((item) => [
    item.id === null ? '' : nameOf(item),
    paint(STATE_COLOURS[item.state], item.state),
    oneLine(firstLine(item.title)),
  ]);
  return { items, keys: items.map(nameOf), lines: tableLines([], rows, paint) };
}

function itemPane(model: Model, { host }: QueueStatus, item: ItemStatus): Pane {
  const { paint } = model;
  const { title, state, reason, slug, priority, blocked_by, locks, by, pull, url } = item;
  const run = runOf(model, item);
  const facts = Object.entries({
    plan: `${slug} · ${priority} priority`,
    after: blocked_by.join(', '),
    locks: locks.join(', '),
    worker: by,
    commit: pull && `${pull.commit.slice(0, 12)} on ${pull.branch}`,
    [host === 'local' || !pull ? 'page' : 'review at']: pull?.url || url,
  }).flatMap(([name, text]) => (text ? [[paint('dim', name), oneLine(plainText(text))]] : []));
  return textPane(`item ${slug}`, `${nameOf(item)} ${oneLine(firstLine(title))}`, [
    `${paint('bold', paint(STATE_COLOURS[state], state))}${reason && `: ${plainText(reason)}`}\n${tableLines([], facts, paint).join('\n')}`,
    ...(run?.end?.commit ? [`Its last run ended ${candidateText(model, run).join('\n\n')}`] : []),
  ]);
}

function deciding(model: Model, { branch }: QueueStatus, item: ItemStatus, commit: string): Binding[] {
  const name = nameOf(item);
  if (item.state === 'in-progress') return [];
  return [
    ...asking(
      model,
      { kind: 'approve', item: name, commit },
      `Land ${name}, at ${commit.slice(0, 12)}, on ${firstLine(branch)}${despiteReview(runOf(model, item))}?`,
    ),
    ...asking(model, { kind: 'reject', item: name }, `Ask for changes to ${name}. What should the agent do?`),
  ];
}
