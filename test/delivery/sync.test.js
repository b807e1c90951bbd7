import { expect, test } from 'vitest';
import { alone, planText, plans, project, sharedRemote, userOf } from '../support/queue.js';
import { makeRepo } from '../support/repos.js';

const counts = ({ created, updated, unchanged }) => [created, updated, unchanged];

test('a sync that finds no difference moves no ref', async () => {
  const user = await alone({ a: {}, b: { blocked_by: ['0001-a'] } }, {}, { 'plan/0003-c.md': '# An idea\n' });
  const before = user.git('for-each-ref');
  expect(counts(await user.sync())).toEqual([0, 0, 3]);
  expect(await user.states()).toEqual({ a: 'ready', b: 'blocked', c: 'draft' });
  expect(user.git('for-each-ref')).toBe(before);
});

test('it restores an edited item, follows the plan’s labels, and keeps a person’s', async () => {
  const user = await alone({ a: { labels: ['ui'] }, b: {} });
  const { board } = await user.forge();
  await Promise.all([board.ensureLabel(1, 'mine'), board.editItem(1, { body: 'No marker is left.' })]);
  user.commit({ 'plan/0001-a.md': planText('a', { labels: ['api'], priority: 'high' }) });
  expect(counts(await user.sync())).toEqual([0, 1, 1]);
  const { labels, body } = await board.item(1);
  expect(labels.toSorted()).toEqual(['api', 'mine', 'priority:high', 'state:ready']);
  expect(body).toContain('src/a.txt exists');
});

test('CRLF, a block list and a marker quoted in prose change nothing', async () => {
  const quoting = `${planText('b', { blocked_by: ['0001-a'] })}\n\`ratchet:plan:0001-a\`\n`.replaceAll('\n', '\r\n');
  const user = await alone({ a: {} }, {}, { 'plan/0002-b.md': quoting });
  // Without the roster, the markers alone must tell the items apart.
  user.git('update-ref', '-d', 'refs/ratchet/leases/queue/sync');
  expect(counts(await user.sync())).toEqual([0, 0, 2]);
  expect((await user.status()).items).toMatchObject([
    { id: 1, slug: '0001-a', blocked_by: [] },
    { id: 2, slug: '0002-b', blocked_by: ['0001-a'], state: 'blocked' },
  ]);
});

test('one bad plan stops it before anything is written', async () => {
  const user = userOf(makeRepo({ ...project(), ...plans({ a: {}, b: { blocked_by: ['0009-z'] } }) }));
  await expect(user.sync()).rejects.toMatchObject({ code: 'plan-unknown-blocker' });
  expect(user.git('for-each-ref', 'refs/ratchet')).toBe('');
});

test('a plan that moves to done/ frees its dependants, and a deleted one stops being work', async () => {
  const user = await alone({ a: {}, b: { blocked_by: ['0001-a'] }, c: {} });
  user.commit({ 'plan/0001-a.md': null, 'plan/done/0001-a.md': planText('a'), 'plan/0003-c.md': null });
  expect(counts(await user.sync())).toEqual([0, 3, 0]);
  expect(await user.states()).toEqual({ a: 'done', b: 'ready', c: 'draft' });
});

test('two syncs at once make each item once, from the plans that the host has', async () => {
  const remote = sharedRemote({ a: {}, b: {}, c: {} });
  const [ann, bob] = [remote.clone('ann'), remote.clone('bob')];
  ann.commit({ 'plan/0004-d.md': planText('d') });
  const results = await Promise.all([ann.sync(), bob.sync()]);
  expect(results.map(({ created }) => created).toSorted((a, b) => a - b)).toEqual([0, 3]);
  expect(results.map(({ unpublished }) => unpublished)).toEqual([['plan/0004-d.md'], []]);
  expect(await (await bob.forge()).board.items()).toHaveLength(3);
});
