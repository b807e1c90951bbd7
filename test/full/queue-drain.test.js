import { expect, test } from 'vitest';
import { Scheduler } from '../simulation/scheduler.js';
import { RATCHET, ratchet } from '../support/cli.js';
import { agent, sharedRemote } from '../support/queue.js';
import { start } from './crash-support.js';

const PLANS = 100;
const WORKERS = 8;
const WORK = [RATCHET, 'work', '--until-idle', '--agent-cmd', agent('echo $word > src/$word.txt')];

/** What a worker has just said when it is struck: it has an item, or its work is about to be handed off. */
const MOMENTS = [/: claimed/, /attempt 1 +green/];

/** Starts a worker, and sends it `signal` soon after one of those moments. */
function strike(clone, signal, dice) {
  const worker = start(clone, WORK);
  const [moment, delayMs] = [dice.pick(MOMENTS), dice.below(800)];
  const struck = new Promise((resolve) => {
    const listen = (chunk) => {
      if (!moment.test(chunk)) return;
      worker.child.stderr.off('data', listen);
      setTimeout(() => resolve(worker.child.kill(signal)), delayMs);
    };
    worker.child.stderr.on('data', listen);
  });
  return { ...worker, struck: Promise.race([struck, worker.ended.then(() => false)]) };
}

test(
  'eight workers drain 100 plans through kills and pauses, with one pull request for each',
  { timeout: 30 * 60_000 },
  async () => {
    const words = Array.from({ length: PLANS }, (_, index) => `w${index}`);
    const remote = sharedRemote(Object.fromEntries(words.map((word) => [word, {}])), { queue: { lease_s: 45 } });
    const clones = Array.from({ length: WORKERS }, (_, index) => remote.clone(`worker${index}`));
    const syncs = await Promise.all(clones.slice(0, 2).map((clone) => ratchet(clone, ['sync', '--json'])));
    expect(syncs.map(({ json }) => json.created).toSorted((a, b) => a - b)).toEqual([0, PLANS]);

    const paused = [];
    let kills = 0;
    const careers = clones.map(async (clone, index) => {
      const dice = new Scheduler(index);
      // Two are killed twice, four once, and two are paused until all the work is done without them.
      for (let deaths = [2, 2, 1, 1, 1, 1][index] ?? 0; deaths > 0; deaths--) {
        const worker = strike(clone, 'SIGKILL', dice);
        if ((await worker.ended).signal) kills++;
      }
      if (index < WORKERS - 2) return start(clone, WORK).ended;
      const worker = strike(clone, 'SIGSTOP', dice);
      if (await worker.struck) paused.push(worker);
      return [];
    });
    for (const ended of (await Promise.all(careers)).flat()) expect(ended).toMatchObject({ status: 0 });
    const sweep = async () => (await ratchet(clones[0], [...WORK.slice(1), '--json'])).json.idle;
    await expect.poll(sweep, { timeout: 5 * 60_000, interval: 2000 }).toBe(`${PLANS} items wait for review`);

    const branches = remote.git('for-each-ref', 'refs/heads');
    for (const { child } of paused) child.kill('SIGCONT');
    for (const { ended } of paused) expect(await ended).toMatchObject({ status: 0 });
    expect([kills, paused.length]).toEqual([8, 2]);
    expect(remote.git('for-each-ref', 'refs/heads')).toBe(branches);

    const { board, host } = await clones[0].forge();
    const [items, pulls] = await Promise.all([board.items(), host.pulls()]);
    const wanted = words.map(
      (word, index) => `open ratchet/${String(index + 1).padStart(4, '0')}-${word} Closes #${index + 1}`,
    );
    expect(pulls.map(({ state, branch, body }) => `${state} ${branch} ${body.split('\n')[0]}`).toSorted()).toEqual(
      wanted,
    );
    expect(items.map(({ labels }) => labels.filter((label) => label.startsWith('state:')))).toEqual(
      words.map(() => ['state:in-review']),
    );
    for (const { branch } of pulls)
      expect(remote.git('diff', '--name-only', 'main', branch)).toBe(`src/${branch.split('-')[1]}.txt`);
  },
);
