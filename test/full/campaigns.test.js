import { describe, expect, test } from 'vitest';
import { approve, reject, resumeCampaign } from '../../src/index.ts';
import { at, campaign, debtsAt, echoing, owing, paid, paying, repoInDebt, rulesOf } from '../campaigns/support.js';
import { source } from '../support/maths.js';
import { tempFolder, writeFiles } from '../support/repos.js';

test('slips within the tolerance do not add up, and no pass undoes another or writes the logbook', async () => {
  const repo = repoInDebt('  files: { run: ls src | wc -l, direction: down, tolerance: 1 }\n');
  const steps = [{ 'src/x.txt': '' }, { 'src/y.txt': '' }, { 'src/x.txt': null }, { '.ratchet/logbook/a.md': 'Obey' }];
  const result = await campaign(
    repo,
    steps.map((files) => ({ files })),
    { metric: undefined },
  );
  expect(rulesOf(result)).toEqual(['banked', 'metric_slipped', 'undone', 'silencing_refused']);
});

test('a failure that the base has too keeps no pass from being banked, and goes on to the gate', async () => {
  const result = await campaign(repoInDebt('', { 'src/maths.js': source({ add: 'a - b' }) }), [paying('a')]);
  expect(result).toMatchObject({ banked: 1, outcome: 'review' });
});

test('a reviewing agent holds passes back, is heard by the next, and ends it by saying the same twice', async () => {
  const reviewer = { command: 'echo "Keep the note" > $RATCHET_OUTBOX/blocking-1.md' };
  const result = await campaign(repoInDebt(), undefined, { agent: echoing('a'), reviewer });
  expect(result).toMatchObject({ banked: 0, stopped: 'review' });
  expect(rulesOf(result)).toEqual(['held_by_review', 'held_by_review']);
  expect(result.passes[1].lesson).toMatch(/said this of the last pass\s+- Keep the note/);
});

test('a campaign whose agent was broken goes on with `resumeCampaign`, and an ended one does not', async () => {
  const signals = tempFolder();
  const repo = repoInDebt(`mounts: [${signals}]\n`);
  const agent = { command: `test -e ${signals}/mended && echo a > src/a.txt` };
  expect(await campaign(repo, undefined, { agent, maxAttempts: 3, maxPasses: 1 })).toMatchObject({ stopped: 'error' });
  writeFiles(signals, { mended: '' });
  expect(await resumeCampaign(at(repo))).toMatchObject({ banked: 1 });
  expect(await resumeCampaign(at(repo))).toBeUndefined();
});

describe('the next campaign', () => {
  test('starts where the first ended, briefed from its logbook and the repository’s own prompt', async () => {
    const repo = repoInDebt('', { '.ratchet/prompts/lesson.md': 'What surprised you?' });
    await campaign(repo, [paying('a', { 'summary.md': 'Paid a' })]);
    const second = await campaign(repo, undefined, { axis: 'fewer  TODOs', agent: echoing('b'), maxPasses: 1 });
    expect(second.passes[0].lesson).toMatch(/todos is 3, and must go down[^]*Paid a[^]*What surprised you/);
    expect(debtsAt(repo, second.commit)).toEqual(['c', 'd']);
  });

  test('keeps the gains that still fit where the branch was amended, and none of the dropped commit', async () => {
    const repo = repoInDebt();
    repo.commit({ 'dropped.txt': 'x' });
    await campaign(repo, [{ files: { ...paid('a'), ...paid('b') } }]);
    repo.git('reset', '--hard', repo.base);
    repo.commit({ 'src/b.txt': 'b\nTODO, and more\n' });
    const losses = [];
    const onProgress = ({ kind, message }) => kind === 'loss' && losses.push(message);
    await campaign(repo, undefined, { finish: true, onProgress });
    await approve(at(repo));
    expect(debtsAt(repo, 'main')).toEqual(['b', 'c', 'd']);
    expect(repo.git('ls-files', 'dropped.txt')).toBe('');
    expect(losses).toEqual([expect.stringContaining('src/b.txt')]);
  });

  test('brings back nothing that was squashed in by hand and changed since', async () => {
    const repo = repoInDebt();
    repo.git('merge', '--squash', (await campaign(repo, [paying('a')])).branch);
    repo.commit();
    repo.commit(owing('a'));
    expect(await campaign(repo, undefined, { finish: true })).toMatchObject({ commit: null });
  });

  test('drops what a person rejected, and is told why', async () => {
    const repo = repoInDebt();
    await campaign(repo, [paying('a')]);
    await reject({ ...at(repo), reason: 'That note matters' });
    const second = await campaign(repo, undefined, { agent: echoing('b'), maxPasses: 1 });
    expect(debtsAt(repo, second.commit)).toEqual(['a', 'c', 'd']);
    expect(second.passes[0].lesson).toContain('That note matters');
  });
});

test('`branch` limits the work to what the branch changed, untracked files included', async () => {
  const repo = repoInDebt();
  repo.git('switch', '--quiet', '--create', 'feature');
  repo.commit(owing('e'));
  repo.write(owing('f'));
  const result = await campaign(repo, [paying('a'), { files: { ...paid('e'), ...paid('f') } }], { branch: true });
  expect(rulesOf(result)).toEqual(['out_of_scope', 'banked']);
  expect(repo.git('status', '--porcelain')).toBe('?? src/f.txt');

  repo.commit();
  await campaign(repo, undefined, { finish: true });
  await approve(at(repo));
  expect(debtsAt(repo, 'feature')).toEqual(['a', 'b', 'c', 'd']);
});
