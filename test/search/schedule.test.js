import fc from 'fast-check';
import { expect, test } from 'vitest';
import { freeNumbers, noveltyOf, select } from '../../src/search/schedule.ts';
import { isPruned } from '../../src/search/standing.ts';

const TARGETS = 100;
const verdictOf = (outcome, passed) => ({
  outcome,
  score: 0.5 + (0.5 * passed) / TARGETS,
  parts: { targets: passed / TARGETS },
  targets: { passed, total: TARGETS },
  findings: [],
});

/** Grows a tree as the loop would. `answer` gives each attempt's outcome and how many more targets it passes. */
function grow(count, answer, settings = {}) {
  const tree = { attempts: [], rootVerdict: verdictOf('red', 0), strategy: 'tree', agents: ['a'], ...settings };
  tree.budget = { attempts: count };
  const moves = [];
  while (tree.attempts.length < count) {
    const move = select(tree);
    moves.push(move);
    const passed = tree.attempts.find(({ number }) => number === move.parent)?.verdict.targets.passed ?? 0;
    for (const number of freeNumbers({ ...tree, ungraded: [] }, move.width)) {
      const [outcome, gain] = answer(number);
      const verdict = verdictOf(outcome, Math.max(0, passed + gain));
      const changes = [['a.js', String(number)]];
      tree.attempts.push({ number, parent: move.parent, round: moves.length, verdict, changes, ending: {} });
    }
  }
  return { tree, moves: moves.map(({ parent, width }) => `${width}×${parent}`) };
}

test('a line that wins one target in a hundred per attempt is never left', () => {
  expect(grow(6, () => ['red', 1]).moves).toEqual(['1×0', '1×1', '1×2', '1×3', '1×4', '1×5']);
});

test('after three rounds with no gain it forks from the shallowest node with the best score', () => {
  const { moves } = grow(7, (number) => ['red', number <= 2 ? 1 : 0]);
  expect(moves).toEqual(['1×0', '1×1', '1×2', '1×3', '1×4', '2×2']);
});

test('a node whose children keep leading nowhere is given up for its parent', () => {
  const { moves } = grow(12, (number) => (number === 1 ? ['red', 1] : ['regressed', 0]));
  expect(moves.slice(0, 4)).toEqual(['1×0', '1×1', '1×1', '1×1']);
  expect(moves).toContain('2×0');
});

test('a fork is as wide as there are agents, and the linear strategy never forks', () => {
  expect(grow(6, () => ['red', 0], { agents: ['a', 'b', 'c'] }).moves.at(-1)).toBe('3×0');
  expect(grow(5, () => ['red', 0], { strategy: 'linear' }).moves).toEqual(['1×0', '1×1', '1×2', '1×3', '1×4']);
});

test('novelty is what an attempt does not share with any sibling', () => {
  const [one, same, sameFile, other] = [
    ['a', '1'],
    ['a', '1'],
    ['a', '2'],
    ['b', '1'],
  ].map((change) => ({ changes: [change] }));
  expect([same, sameFile, other].map((sibling) => noveltyOf(one, [one, sibling]).toFixed(2))).toEqual([
    '0.00',
    '0.67',
    '1.00',
  ]);
  expect(noveltyOf({ changes: [] }, [])).toBe(0);
});

test('whatever the verdicts, nothing is built on a pruned node and the budget is never passed', () => {
  const answer = fc.tuple(fc.constantFrom('red', 'regressed', 'broken', 'cheated'), fc.integer({ min: -2, max: 2 }));
  const parallel = fc.option(fc.integer({ min: 1, max: 5 }), { nil: undefined });
  const holds = fc.property(fc.array(answer, { minLength: 1, maxLength: 30 }), parallel, (answers, width) => {
    const { attempts } = grow(answers.length, (number) => answers[number - 1], { parallel: width }).tree;
    expect(attempts).toHaveLength(answers.length);
    expect(attempts.filter(({ parent }) => parent > 0 && isPruned(attempts[parent - 1]))).toEqual([]);
  });
  fc.assert(holds, { seed: 5, numRuns: 300 });
});

test('targets that the root had won are not given up', () => {
  const { moves } = grow(2, () => ['red', -1], { rootVerdict: verdictOf('red', 50) });
  expect(moves).toEqual(['1×0', '1×0']);
});
