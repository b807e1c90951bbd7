import { person, pusher, runner } from './actors.js';
import { Oracle } from './oracle.js';
import { SimulatedProcess, TTL_MS } from './process.js';
import { Scheduler } from './scheduler.js';

const STORM_MS = 12 * TTL_MS;
const CALM_RUNS = 8;

/** The highest chance of each fault at each place where it can strike. A seed draws its own mix, with some left out. */
const FAULTS = { crash: 0.01, pause: 0.01, tear: 0.05, network: 0.15, command: 0.4, clock: 0.3 };

/** Drives the production code through a storm of faults and then a calm. Gives the breaches, and what led to them. */
export async function simulate(seed) {
  const world = makeWorld(new Scheduler(seed));
  await storm(world);
  if (world.oracle.breaches.length === 0) await calm(world);
  world.oracle.finish();
  if (world.oracle.breaches.length === 0 && world.setting === 'local') await damage(world);
  return { breaches: world.oracle.breaches, trace: world.scheduler.trace };
}

function makeWorld(scheduler) {
  const setting = scheduler.pick(['local', 'local', 'atomic', 'not-atomic']);
  const draw = ([fault, most]) => [fault, scheduler.chance(0.6) ? scheduler.random() * most : 0];
  const world = {
    scheduler,
    setting,
    rates: Object.fromEntries(Object.entries(FAULTS).map(draw)),
    strikes: (fault) => scheduler.chance(world.rates[fault] ?? 0),
    machines: Array.from({ length: setting === 'local' ? 1 : 3 }, () => ({ skewMs: 0 })),
    processes: [],
    refs: new Map(),
    commits: [],
    files: new Map(),
    heads: { mail: 1, feed: 1 },
    brokenStep: scheduler.chance(0.2) ? 'index' : undefined,
    clocksJumped: false,
  };
  scheduler.note(`the lease is ${setting}`);
  return Object.assign(world, { oracle: new Oracle(world) });
}

async function storm(world) {
  const { scheduler } = world;
  const act = () => {
    const actor = scheduler.pick([runner, runner, runner, person, pusher, pusher]);
    // Several at once race for one takeover.
    for (let count = scheduler.pick([1, 1, 3]); count > 0; count--) void start(world, actor);
    world.heads[scheduler.pick(['mail', 'feed'])] += scheduler.below(2);
    if (!world.strikes('clock')) return;
    scheduler.note('a clock jumps');
    world.clocksJumped = true;
    scheduler.pick(world.machines).skewMs = scheduler.below(6 * TTL_MS) - 3 * TTL_MS;
  };
  for (let count = 0; count < 24; count++) scheduler.after(scheduler.below(STORM_MS), act);
  await finish(world);
}

/** With the faults over, each source must catch up, even while the other fails, and then the flow must complete. */
async function calm(world) {
  const { oracle, scheduler } = world;
  scheduler.note('the faults end');
  world.rates = {};
  scheduler.after(8 * TTL_MS, () => undefined);
  await finish(world);
  const runUntil = async (isReached) => {
    for (let runs = 0; runs < CALM_RUNS; runs++) {
      const { result, error } = await alone(world, runner);
      oracle.require(error?.code !== 'lease-held', 'one owner', 'a lease outlived its owner and its time');
      if (result && isReached(result)) return true;
      await alone(world, person);
    }
    return false;
  };
  if (world.brokenStep) {
    world.heads.feed++;
    world.heads.mail++;
    const movesOn = await runUntil(({ cursors }) => Number(cursors.mail) === world.heads.mail);
    oracle.require(movesOn, 'position', 'a failing source held another back');
  }
  world.brokenStep = undefined;
  oracle.require(await runUntil(({ state }) => state === 'complete'), 'order', 'the flow never completes');
}

async function damage(world) {
  const file = [...world.files.keys()].toSorted((a, b) => a.localeCompare(b)).at(-1);
  const text = world.files.get(file);
  const damaged = [text.replace('"done"', '"gone"'), text.replace(/\n.*\n/, '\n'), text.slice(0, 10), `}\n${text}`];
  world.files.set(file, world.scheduler.pick(damaged));
  world.isDamaged = true;
  const { error } = await alone(world, runner);
  world.oracle.require(error?.message.includes(file), 'state', 'damage went unnoticed');
}

async function alone(world, actor) {
  const ending = start(world, actor);
  await finish(world);
  return ending;
}

async function finish({ scheduler, oracle }) {
  oracle.require(await scheduler.drain(), 'order', 'a process never ends');
}

async function start(world, actor) {
  const process = new SimulatedProcess(world, world.scheduler.pick(world.machines));
  process.note(`is a ${actor.name}`);
  try {
    return { result: await actor(process) };
  } catch (error) {
    process.note(`ends with ${error.code ?? error.stack}`);
    judge(world, process, error);
    return { error };
  } finally {
    process.die();
  }
}

function judge({ oracle, processes, clocksJumped, isDamaged }, process, { code, message }) {
  if (code === 'lease-held') {
    const owner = processes[Number(/process (\d+)/.exec(message)[1]) - 1];
    const isKnownDead = owner.machine === process.machine && owner.diedMs < process.startedMs;
    oracle.require(!isKnownDead, 'one owner', 'a dead owner on the same machine kept its lease');
  } else if (code === 'lease-lost' || code === 'ref-refused') {
    oracle.require(process.disturbed || clocksJumped, 'one owner', `a healthy owner ended with ${code}`);
  } else {
    oracle.require(code?.startsWith('flow-') || isDamaged, 'state', message);
  }
}
