import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { metricsOf } from '../../src/delivery/metrics.ts';
import { orderOf, planKeyIn, versionOf } from '../../src/delivery/orders.ts';
import { plansFrom } from '../../src/delivery/plans/read.ts';
import { BLANK_LEDGER, withRound } from '../../src/delivery/state/ledger.ts';
import { reconcile } from '../../src/delivery/state/reconcile.ts';
import { assess } from '../../src/delivery/state/standing.ts';
import { whyIdle } from '../../src/delivery/status.ts';
import { planText, plans } from '../support/queue.js';

const POLICY = { maxReturns: 3, maxReworks: 5 };
const NOW_MS = 1_000_000;
const OPEN = { id: 90, state: 'open' };
const asking = (kind, key = kind) => ({ key, kind, author: 'ann', text: 'more' });
const failing = (file, name) => ({ id: `${file}::${name}`, key: name, check: 'test', file, name, status: 'failed' });

/** Facts from { word: { keys, ...facts } }. Each item shows its plan, and has no state label unless given one. */
function observed(byWord, failures = []) {
  const files = plans(Object.fromEntries(Object.entries(byWord).map(([word, { keys }]) => [word, keys])));
  const entries = plansFrom(new Map(Object.entries(files))).map((plan, index) => {
    const { keys: _keys, item, ledger, order: changes, ...facts } = Object.values(byWord)[index];
    const order = { ...orderOf(plan, 65_536), ...changes };
    const listed = item === null ? undefined : { id: index + 1, state: 'open', ...order.card, ...item };
    return { order, item: listed, ledger: { ...BLANK_LEDGER, ...ledger }, requests: [], ...facts };
  });
  return { entries, failures, roster: { authors: [], items: {} }, line: { branch: 'main' } };
}

const standings = (...facts) => assess(observed(...facts), POLICY, NOW_MS);
const actions = (facts, kind) => reconcile(facts, POLICY, NOW_MS).filter((action) => action.kind === kind);
const starts = (...facts) => actions(observed(...facts), 'start').map(({ standing }) => standing.order.slug.slice(5));

describe('the state of an item', () => {
  const held = { hold: { reason: 'why?', requests: ['old'] } };
  const byHand = (untilMs) => ({ working: { byHand: { untilMs } } });
  test.each([
    ['nothing has happened', {}, 'ready', 'build'],
    ['its label says otherwise', { item: { labels: ['state:done'] } }, 'ready', 'build'],
    ['it has no criteria', { order: { stage: 'draft' } }, 'draft', undefined],
    ['its plan is gone', { order: { stage: 'gone' } }, 'draft', undefined],
    ['its plan is in done/', { order: { stage: 'done' } }, 'done', undefined],
    ['a person closed it', { item: { state: 'closed' }, pull: OPEN }, 'done', undefined],
    ['its pull request is merged', { pull: { state: 'merged' } }, 'done', undefined],
    ['a worker holds it', { lease: { owner: 'process 1' } }, 'in-progress', undefined],
    ['its worker is gone', { lease: {}, ledger: { working: {} } }, 'ready', 'build'],
    ['a person holds it', { ledger: byHand(NOW_MS + 1) }, 'in-progress', undefined],
    ['a person’s claim has run out', { ledger: byHand(NOW_MS) }, 'ready', 'build'],
    ['its hand-off was cut short', { ledger: { outgoing: {} } }, 'ready', 'finish'],
    ['it is offered', { pull: OPEN }, 'in-review', undefined],
    ['a reviewer only remarks', { pull: OPEN, requests: [asking('comment')] }, 'in-review', undefined],
    ...['changes', 'command', 'check', 'conflict'].map((kind) => [
      `a ${kind} asks for rework`,
      { pull: OPEN, requests: [asking(kind)] },
      'changes-requested',
      'rework',
    ]),
    [
      'rework goes on and on',
      { pull: OPEN, requests: [asking('changes')], ledger: { reworks: 5 } },
      'needs-human',
      'hold',
    ],
    ['its last rework settled it', { pull: OPEN, ledger: { reworks: 5 } }, 'in-review', undefined],
    ['it was returned twice', { ledger: { returns: 2 } }, 'ready', 'build'],
    ['it was returned three times', { ledger: { returns: 3 } }, 'needs-human', 'hold'],
    ['it keeps killing its workers', { ledger: { lapses: 5 } }, 'needs-human', 'hold'],
    ['its pull request was closed', { pull: { id: 9, state: 'closed' } }, 'needs-human', 'hold'],
    ['that was reopened', { pull: OPEN, ledger: { hold: { closed: 90, requests: [] } } }, 'in-review', undefined],
    ['a person was told', { ledger: held }, 'needs-human', undefined],
    ['the plan changed since', { ledger: { ...held, returns: 3, order: 'old' } }, 'ready', 'build'],
    [
      'a person said retry',
      { ledger: held, pull: { id: 9, state: 'closed' }, requests: [asking('retry')] },
      'ready',
      'build',
    ],
    [
      'the command is older than the hold',
      { ledger: held, pull: OPEN, requests: [asking('command', 'old')] },
      'needs-human',
      undefined,
    ],
    [
      'a new command follows the hold',
      { ledger: held, pull: OPEN, requests: [asking('command')] },
      'changes-requested',
      'rework',
    ],
    [
      'only a new review follows it',
      { ledger: held, pull: OPEN, requests: [asking('changes')] },
      'needs-human',
      undefined,
    ],
  ])('where %s', (_when, facts, state, next) => {
    const [standing] = standings({ a: facts });
    expect([standing.state, standing.next]).toEqual([state, next]);
  });

  test('a dependant waits for the merge, and not only for the offer', () => {
    const after = (a) => standings({ a, b: { keys: { blocked_by: ['0001-a'] } } })[1].state;
    expect([after({}), after({ pull: OPEN }), after({ pull: { state: 'merged' } })]).toEqual([
      'blocked',
      'blocked',
      'ready',
    ]);
  });

  test('a change of priority alone lifts no hold', () => {
    const version = (keys) => versionOf(observed({ a: { keys } }).entries[0].order);
    expect(version({ priority: 'high' })).toBe(version({}));
    expect(version({ max_changed_lines: 5 })).not.toBe(version({}));
  });
});

describe('what starts', () => {
  test('rework comes first, then priority, then age', () => {
    const rework = { keys: { priority: 'low' }, pull: OPEN, requests: [asking('changes')] };
    const facts = { a: { keys: { priority: 'low' } }, b: {}, c: {}, d: { keys: { priority: 'high' } }, e: rework };
    expect(starts(facts)).toEqual(['e', 'd', 'b', 'c', 'a']);
  });

  test('a lock admits one item, from its claim until its merge', () => {
    const keys = { locks: ['schema'] };
    const beside = (a) => starts({ a: { keys, ...a }, b: { keys }, c: { keys: { locks: ['other'] } } });
    expect(beside({})).toEqual(['a', 'c']);
    expect(beside({ lease: { owner: 'process 1' } })).toEqual(['c']);
    expect(beside({ pull: OPEN })).toEqual(['c']);
    expect(beside({ pull: OPEN, requests: [asking('changes')] })).toEqual(['a', 'c']);
    expect(beside({ pull: { state: 'merged' } })).toEqual(['b', 'c']);
  });

  test('a failing default branch lets through only what targets a failure', () => {
    const targeting = (name) => ({ keys: { f2p_visible: [name] } });
    const facts = {
      a: {},
      b: targeting('t/x.js::one'),
      c: targeting('t/x.js::two'),
      d: { keys: { f2p_hidden: 't/x.js' } },
    };
    expect(starts(facts, [failing('t/x.js', 'one')])).toEqual(['b', 'd']);
    expect(starts(facts, [{ ...failing('t/x.js', 'loads'), isFault: true }])).toEqual(['b', 'c', 'd']);
  });

  test('an item whose plan is gone is not said to lack criteria', () => {
    const [standing] = standings({ a: {} });
    const gone = { ...standing, state: 'draft', order: { ...standing.order, stage: 'gone' } };
    expect(whyIdle([gone], { branch: 'main' })).toBe('1 item has no plan or request to work on');
  });

  test('the reason for an idle queue names every cause', () => {
    const facts = { a: { pull: OPEN }, b: { keys: { blocked_by: '0001-a' } }, c: { item: null }, d: {} };
    expect(whyIdle(standings(facts, [failing('t/x.js', 'one')]), { branch: 'main' })).toMatch(
      /^the line is paused: main has 1 failing test \(t\/x.js::one\).*1 item waits for `ratchet sync`; 1 item waits for review; 1 item is blocked$/,
    );
  });
});

describe('what is written to the board', () => {
  test('a new item gets its state in the same write', () => {
    const facts = observed({
      a: { item: null, keys: { risk: 'high' } },
      b: { item: null, keys: { blocked_by: '0001-a' } },
    });
    expect(reconcile(facts, POLICY, NOW_MS).map(({ kind, item }) => [kind, ...item.labels])).toEqual([
      ['create', 'priority:medium', 'risk:high', 'state:ready'],
      ['create', 'priority:medium', 'state:blocked'],
    ]);
  });

  test('the label of a claimed item is left to its owner', () => {
    const facts = observed({ a: { lease: { owner: 'process 1' }, item: { labels: ['state:in-review'] } } });
    expect(actions(facts, 'show')).toEqual([]);
  });

  test('only a last line is a marker', () => {
    const { body } = observed({ a: {} }).entries[0].item;
    expect(planKeyIn(`${body.replaceAll('\n', '\r\n')}\r\n`)).toBe('0001-a');
    const quoting = [`${body}\n\nSee above.`, '> `ratchet:plan:0001-a`', 'It ends in `ratchet:plan:0001-a`'];
    expect(quoting.map(planKeyIn)).toEqual([undefined, undefined, undefined]);
  });

  test('any plan’s name gives a key that fits a ref, and no other plan’s', () => {
    const names = ['0001-é ü', '0001-e u', '0001-A', '0001-a', 'leases', '2..3.lock', '日本語', `1${'x'.repeat(200)}`];
    const keys = plansFrom(new Map(names.map((name) => [`plan/${name}.md`, planText('a')]))).map(
      (plan) => orderOf(plan, 4000).key,
    );
    expect(new Set(keys).size).toBe(names.length);
    expect(keys.filter((key) => !/^(\d|plan-)[a-z\d_-]{0,80}$/.test(key))).toEqual([]);
  });

  test('once its writes are made, the same facts ask for none, and no label of a person’s is gone', () => {
    const labels = fc.subarray(['state:ready', 'state:done', 'priority:low', 'Priority:Medium', 'mine', 'old']);
    const item = fc.record({ labels, title: fc.string(), body: fc.string() }, { requiredKeys: ['labels'] });
    const writes = (facts) => [...actions(facts, 'edit'), ...actions(facts, 'show')];
    const property = fc.property(item, fc.constantFrom(undefined, OPEN), (shown, pull) => {
      const facts = observed({ a: { item: shown, pull } });
      facts.roster.items['0001-a'] = { labels: ['priority:low', 'old'] };
      const [entry] = facts.entries;
      for (const { edit, add, remove } of writes(facts))
        entry.item = {
          ...entry.item,
          ...edit,
          labels: [...entry.item.labels.filter((name) => !remove.includes(name)), ...add],
        };
      expect(writes(facts)).toEqual([]);
      expect(entry.item.labels.includes('mine')).toBe(shown.labels.includes('mine'));
      expect(entry.item.labels).not.toContain('old');
    });
    fc.assert(property, { seed: 6, numRuns: 60 });
  });
});

describe('metrics', () => {
  const round = (startedMs, more) => ({
    job: 'build',
    ending: 'offered',
    outcome: 'green',
    attempts: 1,
    startedMs,
    endedMs: startedMs + 10,
    ...more,
  });
  const entry = (closedMs, ...rounds) => ({ ledger: { rounds }, pull: closedMs && { state: 'merged', closedMs } });

  test('they count from the first claim, and leave out what was never worked on', () => {
    const result = metricsOf([
      entry(100, round(0, { usd: 1 })),
      entry(500, round(0, { attempts: 3, usd: 2 }), round(200, { job: 'rework' })),
      entry(undefined, round(0, { ending: 'returned', outcome: 'red' })),
      entry(900),
    ]);
    expect(result).toMatchObject({
      worked: 3,
      merged: 2,
      cycleTime: { medianMs: 100, p90Ms: 500 },
      reviewTime: { medianMs: 90 },
      rework: { count: 1, of: 2 },
      firstTryGreen: { count: 1, of: 3 },
      cost: { runs: 4, priced: 2, attempts: 6, usd: 3, usdPerMerge: 1.5, tokens: null },
    });
  });

  test('an item’s history is bounded, and keeps its first round', () => {
    const { rounds } = Array.from({ length: 99 }, (_, index) => round(index)).reduce(withRound, BLANK_LEDGER);
    expect([rounds.length, rounds[0].startedMs, rounds.at(-1).startedMs]).toEqual([30, 0, 98]);
  });
});
