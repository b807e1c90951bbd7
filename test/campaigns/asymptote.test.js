import { expect, test } from 'vitest';
import { curvesOf } from '../../src/index.ts';
import { ratchet } from '../support/cli.js';
import { ADD_TASK, BUGGY, FIXING, agentOf } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

/** An ended run whose attempts had these scores. 1 is green. */
function runOf(scores, { agent = 'claude', id = 'task', ...more } = {}) {
  const attempts = scores.map((score) => ({
    agent,
    ending: { kind: 'finished' },
    verdict: { score, outcome: score === 1 ? 'green' : 'red' },
  }));
  return { task: { id, statement: 'Fix it' }, attempts, end: {}, ...more };
}

test('each run counts with its best so far, also after its end', () => {
  const [{ points, levelsOffAt }] = curvesOf([
    runOf([1]),
    runOf([0.5, 0.2, 1]),
    runOf([]),
    runOf([0], { end: undefined }),
  ]);
  expect(points.map(({ reached, score, greenRate }) => [reached, score, greenRate])).toEqual([
    [2, 0.75, 0.5],
    [1, 0.75, 0.5],
    [1, 1, 1],
  ]);
  expect(points[0]).toMatchObject({
    scoreError: expect.closeTo(3.18, 1),
    greenInterval: { low: expect.closeTo(0.09) },
  });
  expect(levelsOffAt).toBeNull();
});

test('a curve levels off where later attempts added nothing, and not while it still rises', () => {
  const early = [runOf([1]), runOf([1]), runOf([0.5, 1]), runOf([0.5, 0.5, 0.5, 0.5])];
  expect(curvesOf([...early, runOf([0.5, 1])])[0].levelsOffAt).toBe(2);
  expect(curvesOf([...early, runOf([0.5, 0.5, 0.5, 1])])[0].levelsOffAt).toBeNull();
});

test('curves are by agent or by task', () => {
  const runs = [runOf([1]), runOf([1], { agent: 'codex' }), runOf([1], { agent: 'codex', id: '0123456789ab' })];
  const sizes = (by) => curvesOf(runs, by).map(({ name, runs: count }) => `${name} ${count}`);
  expect([sizes('agent'), sizes('task')]).toEqual([
    ['codex 2', 'claude 1'],
    ['task 2', 'Fix it 1'],
  ]);
});

test('the command reads recorded runs', async () => {
  const repo = makeRepo({ ...BUGGY, 'task.yaml': JSON.stringify(ADD_TASK) });
  expect((await ratchet(repo, ['asymptote', '--json'])).json).toEqual({ curves: [] });
  await ratchet(repo, ['run', '--task', 'task.yaml', '--agent-cmd', agentOf('true', FIXING)]);
  expect((await ratchet(repo, ['asymptote', '--by', 'agent'])).stdout).toMatch(
    /^command: 1 run[^]*\n1 +1 +0\.50 +0%[^]*\n2 +1 +1\.00 +100% +21%–100%/,
  );
});
