import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { approve, diff, metricHistory } from '../../src/index.ts';
import { at, campaign, debtsAt, paying, repoInDebt, rulesOf } from './support.js';

test('gains are banked one on another, and the whole waits at the gate with its logbook entry', async () => {
  const repo = repoInDebt();
  const idle = { files: { 'src/note.txt': 'no gain\n' } };
  const result = await campaign(repo, [paying('a', { 'lesson.md': 'Start small.' }), idle, paying('b')]);
  expect(result).toMatchObject({ banked: 2, outcome: 'green', stopped: 'passes' });
  expect(result.metrics.todos).toMatchObject({ base: 4, candidate: 2 });
  expect(rulesOf(result)).toEqual(['banked', 'metric_no_gain', 'banked']);
  expect(repo.git('rev-list', '--count', `main..${result.branch}`)).toBe('3');
  expect([repo.git('rev-parse', 'HEAD'), repo.git('status', '--porcelain')]).toEqual([repo.base, '']);

  expect((await diff(at(repo))).commit).toBe(result.commit);
  await approve(at(repo));
  expect(debtsAt(repo, 'main')).toEqual(['c', 'd']);
  const entry = readFileSync(join(repo.root, `.ratchet/logbook/fewer-todos/${result.campaign}.md`), 'utf8');
  expect(entry).toMatch(/2 of 3; todos went from 4 to 2[^]*Cost: 3 attempts[^]*metric_no_gain[^]*Start small/);
  const [{ points }] = await metricHistory(at(repo));
  expect(points.map(({ value }) => value)).toEqual([4, 3, 2, 2]);
});

describe('a campaign ends', () => {
  test('at its target', async () => {
    const result = await campaign(repoInDebt(), [paying('a'), paying('b')], { target: 3 });
    expect(result).toMatchObject({ banked: 1, stopped: 'target' });
  });

  test('when its count is down to zero', async () => {
    const all = { files: Object.assign({}, ...['a', 'b', 'c', 'd'].map((name) => paying(name).files)) };
    const repo = repoInDebt();
    expect(await campaign(repo, [all, all])).toMatchObject({ stopped: 'target', passes: [{}] });
    expect(await campaign(repo, [all, all])).toMatchObject({ stopped: 'target', passes: [] });
  });

  test('when the agent says that nothing is left, which banks nothing and leaves no pass to approve', async () => {
    const repo = repoInDebt();
    const done = { files: { 'src/note.txt': 'no gain\n' }, outbox: { 'give-up.md': 'All is done.' } };
    const result = await campaign(repo, [done, paying('b')]);
    expect(result).toMatchObject({ banked: 0, commit: null, stopped: 'gave-up', message: 'All is done.' });
    await expect(approve(at(repo))).rejects.toMatchObject({ code: 'nothing-at-gate' });
  });

  test('when attempts gain nothing, also with no metric', async () => {
    const options = { agent: { command: 'true' }, metric: undefined, maxAttempts: 3, maxPasses: 50 };
    expect(await campaign(repoInDebt(), undefined, options)).toMatchObject({ stopped: 'no-gain', passes: [{}, {}] });
  });

  test('on its budget, which all passes share', async () => {
    const repo = repoInDebt('budget: { minutes: 0.0001 }\n');
    const result = await campaign(repo, [paying('a'), paying('b')]);
    expect(result).toMatchObject({ stopped: 'budget', passes: [{}] });
  });

  test('before any pass, where its metric gives no number', async () => {
    const repo = repoInDebt('  lost: { run: no-such-linter | wc -l, direction: down }\n');
    expect(await campaign(repo, [paying('a')], { metric: 'lost' })).toMatchObject({ stopped: 'error', passes: [] });
  });
});

test.each([
  ['an unknown metric', { metric: 'todo' }, 'task-invalid'],
  ['a target with no metric', { metric: undefined, target: 0 }, 'bad-campaign'],
  ['a branch that changed nothing', { branch: true }, 'bad-campaign'],
])('%s is refused before a branch is made', async (_name, options, code) => {
  const repo = repoInDebt();
  await expect(campaign(repo, [paying('a')], options)).rejects.toMatchObject({ code });
  expect(repo.git('branch', '--format=%(refname:short)')).toBe('main');
});

test('a campaign’s branch is not moved under a checkout that is on it', async () => {
  const repo = repoInDebt();
  const { branch } = await campaign(repo, undefined, { finish: true });
  repo.git('worktree', 'add', '--quiet', join(repo.outside, 'other'), branch);
  await expect(campaign(repo, [paying('a')])).rejects.toMatchObject({ code: 'campaign-checked-out' });
});
