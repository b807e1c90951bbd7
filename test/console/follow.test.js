import { appendFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { withLease } from '../../src/runtime/lease.ts';
import { changesOf, followRuns } from '../../src/search/follow.ts';
import { eventsOf, stoppedAt, verdictOf, writeJournal } from '../support/journals.js';
import { makeRepo } from '../support/repos.js';

async function following() {
  const made = makeRepo({ 'a.js': '' });
  const { repo } = await openProject({ repo: made.root, env: made.env });
  const clock = { ms: 0, elapsedMs: () => clock.ms };
  const begun = eventsOf(made.base, [verdictOf()]);
  const ended = [...begun, stoppedAt(1, made.base, verdictOf())];
  return { made, repo, clock, begun, ended, look: followRuns(repo, clock) };
}

const statuses = ({ runs }) => runs.map(({ summary }) => `${summary.run} ${summary.status}`);

test('only a journal that changed is read again', async () => {
  const { made, look, begun, ended } = await following();
  expect(await look()).toEqual({ runs: [], damaged: [] });
  writeJournal(made, 'old', ended, 1);
  const file = writeJournal(made, 'new', begun, 2);
  const first = await look();
  expect(statuses(first)).toEqual(['new interrupted', 'old at-gate']);
  expect(await look()).toBe(first);

  writeJournal(made, 'new', ended, 2);
  const second = await look();
  expect(statuses(second)).toEqual(['new at-gate', 'old at-gate']);
  expect(second.runs[1]).toBe(first.runs[1]);
  rmSync(dirname(file), { recursive: true });
  expect(statuses(await look())).toEqual(['old at-gate']);
});

test('a damaged journal hides no other, and comes back when it is restored', async () => {
  const { made, look, ended } = await following();
  writeJournal(made, 'sound', ended, 1);
  appendFileSync(writeJournal(made, 'torn', ended, 2), '{"journal":1,');
  appendFileSync(writeJournal(made, 'hurt', ended, 3), 'nonsense\n');
  const found = await look();
  expect(statuses(found)).toEqual(['torn at-gate', 'sound at-gate']);
  expect(found.damaged).toEqual([{ run: 'hurt', message: expect.stringMatching(/line 8 is not a valid record/) }]);
  writeJournal(made, 'hurt', ended, 3);
  expect(await look()).toMatchObject({ runs: { length: 3 }, damaged: [] });
});

test('a run whose owner is gone turns interrupted, though its journal is unchanged', async () => {
  const { made, repo, clock, look, begun } = await following();
  writeJournal(made, 'one', begun);
  await withLease(repo, 'run-one', async () => {
    const running = await look();
    expect(statuses(running)).toEqual(['one running']);
    clock.ms += 5000;
    expect(await look()).toBe(running);
  });
  clock.ms += 5000;
  expect(statuses(await look())).toEqual(['one interrupted']);
});

test('each change is told once, until the signal aborts', async () => {
  const values = ['a', 'a', 'b', 'b', 'b', 'c', 'd'];
  const [stop, told] = [new AbortController(), []];
  for await (const value of changesOf(async () => values.shift(), stop.signal, 1)) {
    told.push(value);
    if (value === 'c') stop.abort();
  }
  expect(told).toEqual(['a', 'b', 'c']);
});
