import { goTo, shownRun, type Model, type View } from './model.ts';
import type { Binding, Page } from './page.ts';
import { gatePage } from './pages/gate.ts';
import { helpPage } from './pages/help.ts';
import { queuePage } from './pages/queue.ts';
import { noRunPage, runsPage } from './pages/runs.ts';
import { attemptPage, treePage } from './pages/tree.ts';
import { atSpeed, isOver, seek, type Replay } from './replay.ts';

export interface Tab {
  readonly name: string;
  /** The first is the one that it opens. */
  readonly views: readonly [View, ...View[]];
}

const RUN_TABS: readonly Tab[] = [
  { name: 'Tree', views: ['tree', 'attempt'] },
  { name: 'Gate', views: ['gate'] },
];

const TABS: readonly Tab[] = [
  ...RUN_TABS,
  { name: 'Runs', views: ['runs'] },
  { name: 'Queue', views: ['queue', 'item'] },
];

export function tabsOf({ replay }: Model): readonly Tab[] {
  return replay ? RUN_TABS : TABS;
}

/** The page on the screen, with the keys that work on every page after its own. */
export function pageOf(model: Model): Page {
  const page = ownPage(model);
  const tabs = tabsOf(model);
  const at = tabs.findIndex(({ views }) => views.includes(model.view));
  const toTab = (key: string, index: number): Binding => ({
    key,
    change: goTo(tabs.at(index % tabs.length)?.views[0] ?? 'tree'),
  });
  const bindings = [
    ...(model.replay ? replayBindings(model.replay) : []),
    ...page.bindings,
    ...(page.panes.length > 1 ? [{ key: 'tab', label: 'other pane', change: { isAside: !model.isAside } }] : []),
    ...tabs.map((_, index) => toTab(String(index + 1), index)),
    toTab('left', at - 1),
    toTab('right', at + 1),
    { key: '?', change: goTo(model.view === 'help' ? 'tree' : 'help') },
  ];
  return { ...page, bindings };
}

function ownPage(model: Model): Page {
  const run = shownRun(model);
  switch (model.view) {
    case 'help':
      return helpPage(model);
    case 'runs':
      return runsPage(model);
    case 'queue':
    case 'item':
      return queuePage(model);
    default:
      return run ? { tree: treePage, attempt: attemptPage, gate: gatePage }[model.view](model, run) : noRunPage(model);
  }
}

function replayBindings(replay: Replay): Binding[] {
  const { isPlaying, position } = replay;
  const step = (by: number): Replay => seek({ ...replay, isPlaying: false }, Math.floor(position) + by);
  return [
    isOver(replay)
      ? { key: ' ', label: 'play again', change: { replay: seek({ ...replay, isPlaying: true }, 1) } }
      : { key: ' ', label: isPlaying ? 'pause' : 'play', change: { replay: { ...replay, isPlaying: !isPlaying } } },
    { key: ',', change: { replay: step(-1) } },
    { key: '.', label: 'step', change: { replay: step(1) } },
    { key: '-', change: { replay: atSpeed(replay, 1 / 2) } },
    { key: '+', label: 'faster', change: { replay: atSpeed(replay, 2) } },
  ];
}
