import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { edit } from './grading.mjs';
import { plan } from './world.mjs';

/** An item whose pull request waits for review. */
async function inReview(world) {
  const { items } = await world.call('status');
  const { item } = await world.call('next', { item: `${items.find(({ state }) => state === 'ready').id}` });
  const path = `notes/item-${world.fresh()}.md`;
  world.write([path, 'Done\n']);
  await world.call('submit');
  rmSync(join(world.repo, path));
  return { item: `${item.id}`, commit: (await world.call('itemDetail', { item: `${item.id}` })).pull.commit };
}

export const QUEUE = {
  '`sync`, one plan changed': ({ write, git, fresh }) => {
    write(plan(49, `Step ${fresh()}`));
    git('commit', '--message=Plan', 'plan');
    return { command: ['sync'], library: ['sync'], prints: /1 updated/, answers: /"updated":1,/ };
  },
  '`status`': ({ size }) => ({
    command: ['status'],
    library: ['status'],
    mcp: ['status'],
    dashboard: ['queue'],
    prints: /ready/,
    answers: `"id":${size.items},`,
  }),
  '`status ITEM`': () => ({
    command: ['status', '5'],
    library: ['itemDetail', { item: '5' }],
    mcp: ['status', { item: '5' }],
    prints: /Step 4/,
    answers: /Step 4/,
  }),
  '`next`': ({ call }) => ({
    command: ['next'],
    library: ['next'],
    mcp: ['next'],
    prints: /It works/,
    answers: /It works/,
    after: () => call('release'),
  }),
  '`submit`': async (world) => {
    await world.call('next');
    return {
      command: ['submit'],
      library: ['submit'],
      mcp: ['submit'],
      prints: /green/,
      answers: /"handedOff":\{/,
      after: edit(world),
    };
  },
  '`work --once`': () => ({
    command: ['work', '--once'],
    library: ['work', { until: 'once' }],
    prints: /^1 offered/,
    answers: /"pull":\{/,
  }),
  '`approve ITEM`': async (world) => {
    const { item, commit } = await inReview(world);
    return {
      command: ['approve', `#${item}`],
      library: ['approveItem', { item }],
      dashboard: [`items/${item}/approve`, { commit }],
      prints: /main/,
      answers: /"decision":"approved"/,
    };
  },
  '`watch --once`': () => ({ command: ['watch', '--once'], prints: /review/ }),
  '`metrics`': () => ({
    command: ['metrics'],
    library: ['metrics'],
    prints: /[1-9]\d* merged/,
    answers: /"merged":[1-9]/,
  }),
  '`backtest`': () => ({ command: ['backtest'], library: ['backtest'], prints: /merged items/, answers: /"wasBig"/ }),
  '`reject ITEM`': async (world) => {
    const { item } = await inReview(world);
    const reason = 'Not so';
    return {
      command: ['reject', `#${item}`, '--reason', reason],
      library: ['rejectItem', { item, reason }],
      dashboard: [`items/${item}/reject`, { reason }],
      prints: `#${item}`,
      answers: /"decision":"rejected"/,
    };
  },
  '`ask`': ({ fresh }) => {
    const text = `make part ${fresh()} faster`;
    return { command: ['ask', text], library: ['ask', { text }], prints: /Asked on/, answers: /"implement"/ };
  },
  '`report`': ({ fresh, git }) => {
    const text = `Part ${fresh()} is slow`;
    return {
      command: ['report', text],
      library: ['reportFinding', { text }],
      mcp: ['report', { text }],
      prints: /Wrote/,
      answers: /"created":true/,
      after: () => git('clean', '-fq', 'plan'),
    };
  },
};
