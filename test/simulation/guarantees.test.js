import { expect, test } from 'vitest';
import { firstBreach, loadSimulation } from './bundle.js';

const QUICK_SEEDS = 200;

test('the six guarantees hold under crashes, pauses, clock jumps and lost replies', async () => {
  expect(await firstBreach(await loadSimulation(), QUICK_SEEDS)).toBeUndefined();
});

test('a seed replays exactly, and another seed differs', async () => {
  const simulate = await loadSimulation();
  const { trace } = await simulate(7);
  expect((await simulate(7)).trace).toEqual(trace);
  expect((await simulate(8)).trace).not.toEqual(trace);
});

// Each row: the mechanism, the guarantee that needs it, its file, its code, and what takes its place.
// oxfmt-ignore
const MECHANISMS = [
  ['waiting for needs', 'order', 'runtime/order.ts', ' && needs.every((need) => done.has(need))', ''],
  ['waiting for a person', 'completion', 'flows/actions.ts', "{ status: 'waiting', reason: question }", "{ status: 'done' }"],
  ['completing only when all is done', 'order', 'flows/pass.ts', '.size === flow.steps.length', '.size > 0'],
  ['the swap at a takeover', 'one owner', 'runtime/takeover.ts', 'from: previous?.commit ?? null, ', ''],
  ['the rising epoch', 'one owner', 'runtime/takeover.ts', '(previous?.epoch ?? 0) + 1', '1'],
  ['refusing an overlapping start', 'one owner', 'runtime/takeover.ts', "!== 'held') return", "!== '') return"],
  ['heartbeats', 'one owner', 'runtime/lease.ts', 'lease.keepAlive()', 'undefined'],
  ['expiry', 'one owner', 'runtime/lease-record.ts', "? 'expired' : 'held'", "? 'held' : 'held'"],
  ['recognising a dead owner', 'one owner', 'runtime/lease-record.ts', "=== 'dead'", "=== ''"],
  ['the lease in every ref write', 'one owner', 'runtime/tenure.ts', 'ref, from: current.commit, to', 'ref, to'],
  ['finishing a displaced owner’s push', 'one owner', 'runtime/lease.ts', 'await lease.begin();', ''],
  ['the expected commit of a lone push', 'one owner', 'runtime/tenure.ts', '{ ...update, from: from ?? null }', 'update'],
  ['ignoring a displaced owner’s record', 'one owner', 'runtime/journal-format.ts', 'if (line.epoch < epoch) continue;', 'if (line.epoch < epoch) line.epoch = epoch;'],
  ['checking the lease after an append', 'state', 'runtime/journal.ts', 'sure to count.\n    await lease.assertHeld();', ''],
  ['holding the cursor for unverified work', 'position', 'flows/sources.ts', 'if (isCaughtUp(flow, journal.records, source)) ', ''],
  ['a source moving on alone', 'position', 'flows/pass.ts', 'await reopenSources(pass);', ''],
  ['a command’s post-condition', 'completion', 'flows/actions.ts', 'failure ?? (await unmetPostCondition(pass, step))', 'failure'],
  ['a recovered effect’s post-condition', 'completion', 'runtime/effects.ts', 'await effect.check()', "presence === 'present' ? undefined : await effect.check()"],
  ['the intent before the action', 'effects', 'runtime/effects.ts', "await journal.append({ type: 'effect', key, state: 'intended' });", ''],
  ['observing before a retry', 'effects', 'runtime/effects.ts', 'await recover(journal.lease, effect)', "'absent'"],
  ['telling unknown from absent', 'effects', 'flows/actions.ts', "? word : 'unknown'", "? word : 'absent'"],
  ['the same key on a retry', 'effects', 'flows/variables.ts', 'digest([', 'digest([records.length, '],
  ['ending a step with its lease', 'effects', 'runtime/tenure.ts', 'SAFE_SHARE_OF_TTL = 0.9', 'SAFE_SHARE_OF_TTL = 1000'],
  ['outwaiting a displaced owner’s step', 'effects', 'runtime/effects.ts', 'lingerMs === 0', 'true'],
  ['recovering a torn record', 'state', 'runtime/journal-format.ts', 'source.slice(start.index)', 'source'],
  ['the checksum', 'state', 'runtime/journal-format.ts', 'sum === checksum(body)', 'sum'],
  ['noticing a missing record', 'state', 'runtime/journal-format.ts', 'line.after > records.length', 'false'],
];

test.each(MECHANISMS)(
  'without %s, the simulation finds a breach of %s',
  async (_name, guarantee, file, code, mutant) => {
    const found = await firstBreach(await loadSimulation({ file, code, mutant }), 1000);
    expect(found?.breaches.map((breach) => breach.split(':')[0])).toContain(guarantee);
  },
);
