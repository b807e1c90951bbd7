import { range } from '../projects.mjs';
import { commitOn } from './grading.mjs';

/** Each step needs the one before. */
const chain = (count, step) =>
  range(count).map((n) => ({ id: `s${n}`, needs: n > 0 ? [`s${n - 1}`] : [], ...step(n) }));

const flowFile = ({ outside, size }) =>
  outside('flow.yaml', { steps: chain(size.steps, () => ({ run: 'true', done_when: 'true' })) });

const graphFile = ({ outside, size }) =>
  outside('graph.yaml', {
    nodes: chain(size.nodes, (n) => ({ statement: `Mend src/m${n + 2}.js`, tests: [`test/m${n + 2}.test.js`] })),
  });

const COMPLETE = { prints: /complete/, answers: /"state":"complete"/ };

export const STEPS = {
  '`flow run`, 5 / 200 steps': (world) => {
    const file = flowFile(world);
    return { command: ['flow', 'run', file], library: ['runFlow', { file }], ...COMPLETE };
  },
  '`flow status`': (world) => {
    const file = flowFile(world);
    return { command: ['flow', 'status', file], library: ['flowStatus', { file }], ...COMPLETE };
  },
  '`graph`, 2 / 10 nodes': (world) => {
    const file = graphFile(world);
    world.git('branch', '--force', 'bugs', commitOn(world, 'bugs'));
    return {
      command: ['graph', file, '--base=bugs', '--restart'],
      library: ['graph', { file, base: 'bugs', restart: true }],
      prints: /fulfilled/,
      answers: /"state":"complete"/,
    };
  },
  '`graph --status`': (world) => {
    const file = graphFile(world);
    return {
      command: ['graph', file, '--base=bugs', '--status'],
      library: ['graphStatus', { file, base: 'bugs' }],
      prints: /fulfilled/,
      answers: /"state":"complete"/,
    };
  },
  '`improve`, one pass': ({ fresh }) => {
    const axis = `todos ${fresh()}`;
    return {
      command: ['improve', axis, '--metric=todos', '--max-passes=1'],
      library: ['improve', { axis, metric: 'todos', maxPasses: 1 }],
      prints: /banked/,
      answers: /"banked":1/,
    };
  },
  '`schedule run NAME`': () => ({
    command: ['schedule', 'run', 'job1'],
    library: ['runSchedule', { name: 'job1' }],
    prints: /the flow is complete/,
    answers: /the flow is complete/,
  }),
  '`schedule audit`, 2 / 50 entries': ({ size }) => ({
    command: ['schedule', 'audit'],
    library: ['auditSchedule'],
    prints: `job${size.schedules - 1}`,
    answers: `job${size.schedules - 1}`,
  }),
};
