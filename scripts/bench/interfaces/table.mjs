// Times each feature through each face that offers it, in a small repository and in a large one.
// A feature prepares one call, untimed, and describes it:
//   command, library, mcp, dashboard   the arguments for each face that offers it
//   exit, input                        the command's status and its standard input
//   prints, answers                    what the command's output, and the JSON of the others, must match
//   after                              what puts the repository back, untimed
import { ROUNDS, median } from '../measure.mjs';
import { FACES, openFaces } from './faces.mjs';
import { GRADING } from './grading.mjs';
import { QUEUE } from './queue.mjs';
import { RUNS } from './runs.mjs';
import { STEPS } from './steps.mjs';
import { makeWorld } from './world.mjs';

const FEATURES = { ...GRADING, ...RUNS, ...QUEUE, ...STEPS };
/** A call that takes this long, with its preparation, is made once. */
const SLOW_S = 0.7;

export async function interfaces() {
  const [small, large] = [await timeAll(0), await timeAll(1)];
  const row = (cells) => console.log(`| ${cells.join(' | ')} |`);
  console.log('\nSeconds through each interface: small / large\n');
  row(['', 'Command', 'Library', 'MCP', 'Dashboard']);
  row(['', ...FACES].fill('---'));
  for (const name of Object.keys(FEATURES)) {
    const cell = (face) => [small, large].flatMap((figures) => figures[name][face]?.toFixed(2) ?? []).join(' / ');
    row([name, ...FACES.map(cell)]);
  }
}

async function timeAll(which) {
  const world = await makeWorld(which);
  const faces = await openFaces(world);
  const figures = {};
  try {
    for (const [name, feature] of Object.entries(FEATURES))
      figures[name] = await timeFeature(() => feature(world), faces).catch((cause) => {
        throw new Error(`${name} failed`, { cause });
      });
  } finally {
    await faces.close();
  }
  return figures;
}

async function timeFeature(prepare, faces) {
  const started = performance.now();
  const first = await prepare();
  const offered = FACES.filter((face) => face in first);
  const figures = Object.fromEntries(offered.map((face) => [face, []]));
  const ready = [first];
  const round = async () => {
    for (const face of offered) figures[face].push(await timeCall(ready.pop() ?? (await prepare()), face, faces));
  };
  await round();
  const isSlow = performance.now() - started > SLOW_S * 1000 * offered.length;
  for (let done = 1; done < ROUNDS && !isSlow; done++) await round();
  return Object.fromEntries(offered.map((face) => [face, median(figures[face])]));
}

async function timeCall(call, face, faces) {
  const started = performance.now();
  const text = await faces[face](call);
  const seconds = (performance.now() - started) / 1000;
  const expected = face === 'command' ? call.prints : call.answers;
  if (!new RegExp(expected ?? '(?!)').test(text))
    throw new Error(`The ${face} did not give ${expected}: ${text.slice(0, 2000)}`);
  await call.after?.();
  return seconds;
}
