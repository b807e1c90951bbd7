import { RatchetError, errorsOf } from '../base/errors.ts';
import { isOutage } from '../forges/errors.ts';

export const QUEUE_ERRORS = {
  'no-default-branch': 'The queue reads plans from the default branch on the host, and the host has no such branch.',
  'unknown-item': 'An item is named by its number on the board, or by its plan’s name. `ratchet status` lists both.',
  'item-busy': 'A worker or a person holds the item, or it changed while the command ran.',
  'not-in-review': 'The item has no open pull request, so there is nothing to decide on.',
  'not-waiting': '`ratchet retry` is for items in `needs-human`. Any other item moves on by itself.',
  'review-on-host':
    'On a hosted forge a person reviews and merges on the pull request’s page. `approve` and `reject` are the review of the local board.',
  'no-claim':
    '`ratchet submit` hands off the item that `ratchet next` claimed in this checkout. A claim that has run out can pass to another worker.',
  'work-behind':
    'The work in the checkout conflicts with the default branch, or lacks commits that its pull request has.',
  'branch-in-use':
    'With no remote, an item’s branch lives in this repository, and Ratchet moves no branch that is checked out.',
  'comment-too-long': 'A command is posted as one comment, and a board takes only so many characters in one.',
  'markdown-too-deep': 'A plan or a memory file has more lists or quotations within each other than anyone can read.',
  'cannot-serve':
    '`ratchet serve` needs a free port, and a secret in RATCHET_WEBHOOK_SECRET that the forge’s webhook shares.',
  'worker-stopped':
    'The fault lies with this machine, its agent or the project’s checks, so every item would meet it. The item went back to the queue at no cost.',
} as const;

export const queueError = errorsOf(QUEUE_ERRORS);

/** A fault that time or somebody's next commit may mend, so that a process which polls goes on. */
export function isPassing(error: unknown): error is RatchetError {
  const codes = /^(git-failed|ref-refused|plan-.+|markdown-too-deep|yaml-syntax|unknown-key|bad-value)$/;
  return isOutage(error) || (error instanceof RatchetError && codes.test(error.code));
}
