import { copyRefs } from '../records.mjs';
import { GREEN, commitOn } from './grading.mjs';

const newTask = ({ outside, fresh }) => outside('task.yaml', { statement: `Do thing ${fresh()}`, proof: 'none' });

/** A run whose green work waits at the gate. */
const atGate = (world) => world.call('offer', { task: newTask(world), from: commitOn(world, 'main') });

/** A run that was stopped as its agent was about to start. */
async function interrupted(world) {
  const stop = new AbortController();
  const onProgress = ({ kind }) => kind === 'turn' && stop.abort();
  await world.call('run', { task: newTask(world), signal: stop.signal, onProgress }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
}

export const RUNS = {
  '`run`, one attempt': (world) => {
    const task = newTask(world);
    return { command: ['run', '--task', task], library: ['run', { task }], ...GREEN };
  },
  '`resume`': async (world) => {
    await interrupted(world);
    return { command: ['resume'], library: ['resume'], ...GREEN };
  },
  '`rewind`': ({ old }) => ({ command: ['rewind', `${old}-0`], library: ['rewind', { node: `${old}-0` }], ...GREEN }),
  '`approve`': async (world) => {
    const { run, commit } = await atGate(world);
    return {
      command: ['approve'],
      library: ['approve'],
      dashboard: [`runs/${run}/approve`, { commit }],
      prints: /main/,
      answers: /"decision":"approved"/,
    };
  },
  '`reject`': async (world) => {
    const { run } = await atGate(world);
    const reason = 'Not so';
    return {
      command: ['reject', '--reason', reason],
      library: ['reject', { reason }],
      dashboard: [`runs/${run}/reject`, { reason }],
      prints: /ejected/,
      answers: /"decision":"rejected"/,
    };
  },
  '`diff`, 5 / 5,000 files': ({ big, size }) => ({
    command: ['diff', big],
    library: ['diff', { run: big }],
    dashboard: [`runs/${big}/review`],
    prints: `f${size.changed - 1} = `,
    answers: `${size.changed} files changed|f${size.changed - 1}\\.js`,
  }),
  '`tree`, 5 / 1,000 attempts': ({ long, size }) => ({
    command: ['tree', long],
    library: ['tree', { run: long }],
    dashboard: [`runs/${long}`],
    prints: `${size.attempts} attempts`,
    answers: `"number":${size.attempts},`,
  }),
  '`show`, the last of those': ({ long, size }) => ({
    command: ['show', `${long}-${size.attempts}`],
    library: ['show', { node: `${long}-${size.attempts}` }],
    dashboard: [`runs/${long}/${size.attempts}`],
    ...GREEN,
  }),
  '`audit`, 5 / 5,000 receipts': ({ old }) => ({
    command: ['audit', old],
    library: ['audit', { run: old }],
    dashboard: [`runs/${old}/review`],
    prints: /intact/,
    answers: /"intact":true/,
  }),
  '`runs`, all of them': ({ oldRuns }) => ({
    command: ['runs', '--limit=9999'],
    library: ['runs'],
    dashboard: ['runs'],
    prints: oldRuns.at(-1),
    answers: oldRuns.at(-1),
  }),
  '`asymptote`': () => ({
    command: ['asymptote'],
    library: ['asymptote'],
    dashboard: ['trends'],
    prints: /\d+%/,
    answers: /"points":\[\{/,
  }),
  '`dashboard`, to its first page': () => ({ dashboard: ['overview'], isStart: true, answers: /"revision"/ }),
  '`gc`': ({ repo, big, oldRuns }) => {
    copyRefs(repo, big, oldRuns);
    return {
      command: ['gc', '--days=0'],
      library: ['gc', { days: 0 }],
      prints: /Let go of [1-9]/,
      answers: oldRuns.at(-1),
    };
  },
};
