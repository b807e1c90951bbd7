import { remember } from '../../base/memo.ts';
import { firstLine, plainText } from '../../base/text.ts';
import { runLines } from '../../display/runs.ts';
import type { FollowedRuns } from '../../search/follow.ts';
import { goTo, type Model } from '../model.ts';
import { isWide, listOf, textPane, type Page } from '../page.ts';

const tables = { wide: new WeakMap<FollowedRuns, string[]>(), narrow: new WeakMap<FollowedRuns, string[]>() };

/** Every run, newest first. Damaged ones follow. */
export function runsPage(model: Model): Page {
  const { paint, runs: followed } = model;
  if (!followed || followed.runs.length + followed.damaged.length === 0) return noRunPage(model);
  const { runs, damaged } = followed;
  const [heading, ...lines] = remember(isWide(model) ? tables.wide : tables.narrow, followed, () => [
    ...runLines(
      runs.map(({ summary }) => summary),
      paint,
      !isWide(model),
    ),
    ...damaged.map(({ run }) => `${firstLine(run)}  ${paint('red', 'damaged')}`),
  ]);
  const keys = [...runs.map(({ state }) => state.id), ...damaged.map(({ run }) => run)];
  const list = { ...listOf(model, 'runs', keys, model.runId), heading };
  const view = runs[list.row]?.summary.status === 'at-gate' ? 'gate' : 'tree';
  return {
    panes: [{ id: 'runs', title: 'Runs', list, lines: () => lines }],
    bindings: [{ key: 'enter', label: 'open', change: { ...goTo(view), runId: keys[list.row], isPinned: true } }],
  };
}

/** Stands in for any page of a run, where there is none to show. */
export function noRunPage({ runs, runId, paint }: Model): Page {
  const page = (title: string, paragraphs: string[]): Page => ({
    panes: [textPane('no run', title, paragraphs)],
    bindings: [],
  });
  if (!runs) return page('Runs', ['Reading the journals…']);
  const damage = runs.damaged.find(({ run }) => runId === undefined || run === runId);
  if (damage)
    return page('This run cannot be read', [
      paint('red', plainText(damage.message)),
      'Restore its journal from a backup, or move it away.',
    ]);
  if (runs.runs.length > 0) return page('This run is gone', ['Its journal was removed. Press 3 for the others.']);
  const commands = [
    ['ratchet run', 'fix the tests that fail'],
    ['ratchet run "a goal"', 'reach a goal, with a test that proves it'],
    ['ratchet work', 'take the next item of the queue'],
    ['ratchet demo', 'see it work, in a repository of its own'],
  ] as const;
  return page('No run yet', [
    '\nStart one in another terminal, and it appears here.',
    commands.map(([command, meaning]) => `  ${paint('cyan', command.padEnd(22))}${meaning}`).join('\n'),
  ]);
}
