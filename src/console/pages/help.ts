import { tableLines } from '../../display/table.ts';
import { goTo, type Model } from '../model.ts';
import { textPane, type Page } from '../page.ts';

const KEYS = [
  ['1 2 3 4  ← →', 'the tree, the gate, the runs, the queue'],
  ['↑ ↓  j k', 'move, or scroll'],
  ['PgUp PgDn  g G', 'by a page; to the start or the end'],
  ['tab', 'move the other pane'],
  ['enter', 'open what is under the cursor'],
  ['esc', 'go back; in the tree, follow the latest verdict again'],
  ['a', 'approve the commit on the screen, after you confirm'],
  ['x', 'reject, with a reason'],
  ['r', 'rewind to this attempt, in a new run; or retry an item'],
  ['space  , .  - +', 'in a replay: pause, step, change the speed'],
  ['q', 'close the console; runs go on'],
] as const;

const MARKS = [
  ['★', 'the best so far'],
  ['●', 'graded'],
  ['✗', 'pruned: nothing is built on it'],
  ['○', 'under way, or cancelled'],
] as const;

export function helpPage({ paint }: Model): Page {
  const legend = (rows: readonly (readonly [string, string])[]): string =>
    tableLines(
      [],
      rows.map(([sign, meaning]) => [paint('cyan', sign), meaning]),
      paint,
    ).join('\n');
  return {
    panes: [textPane('help', 'Keys and marks', [legend(KEYS), legend(MARKS)])],
    bindings: [{ key: 'escape', label: 'back', change: goTo('tree') }],
  };
}
