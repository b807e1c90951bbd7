import type { VNode } from 'preact';
import { Dialog } from './controls.tsx';

const KEYS = [
  ['1 2 3 4 5', 'Inbox, runs, queue, trends, red team'],
  ['j k', 'Next and previous row, attempt, card or file'],
  ['h l', 'Previous and next column of the queue'],
  ['Enter', 'Open a row, or fold a file'],
  ['v', 'Switch between a run or item and its diff'],
  ['a r', 'Approve or reject, in a review'],
  ['/', 'Filter'],
  ['t', 'Light or dark'],
] as const;

export function Help({ onClose }: { readonly onClose: () => void }): VNode {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <dl class="keys">
        {KEYS.map(([keys, meaning]) => (
          <div>
            <dt>{meaning}</dt>
            <dd>
              {keys.split(' ').map((key) => (
                <kbd>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <footer>
        <button class="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
