import { expect, test } from 'vitest';
import { boardContract, hostContract } from '../forges/contract.js';
import { bareRepo, forgeOf, localWorld } from '../forges/support.js';
import { makeRepo } from '../support/repos.js';

boardContract(() => localWorld(bareRepo()));
hostContract(() => localWorld(bareRepo()));

test('eight racing clones lose no write and share no id', async () => {
  const remote = bareRepo();
  const clones = Array.from({ length: 8 }, () => makeRepo({}));
  const made = await Promise.all(
    clones.map(async (clone, index) => {
      clone.git('remote', 'add', 'origin', remote);
      const { board } = await forgeOf(clone);
      // The same title from every clone, in the same second.
      const { id } = await board.createItem({ title: 'Same', body: '', labels: [] });
      await board.ensureLabel(1, `from-${index}`);
      return id;
    }),
  );
  expect(made.toSorted((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  const items = await (await forgeOf(clones[0])).board.items();
  expect(items).toHaveLength(8);
  expect(items[0].labels).toHaveLength(8);
});
