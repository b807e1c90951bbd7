import { takeTurns } from '../../base/turns.ts';
import type { Board } from '../ports.ts';

/** Makes writes one at a time, in the order in which they were started. */
export function inOrder(board: Board): Board {
  const inTurn = takeTurns();
  return {
    ...board,
    createItem: (item) => inTurn(() => board.createItem(item)),
    editItem: (id, edit) => inTurn(() => board.editItem(id, edit)),
    ensureLabel: (id, label) => inTurn(() => board.ensureLabel(id, label)),
    ensureNoLabel: (id, label) => inTurn(() => board.ensureNoLabel(id, label)),
    addComment: (thread, body) => inTurn(() => board.addComment(thread, body)),
    editComment: (comment, body) => inTurn(() => board.editComment(comment, body)),
  };
}
