// npm run simulate [-- --seeds COUNT | --seed SEED]
import { parseArgs } from 'node:util';
import { firstBreach, loadSimulation } from './bundle.js';

const options = { seed: { type: 'string' }, seeds: { type: 'string', default: '10000' } };
const { seed, seeds } = parseArgs({ options }).values;
if (!/^[1-9]\d*$/.test(seed ?? seeds)) throw new Error('--seed and --seeds take a whole number above zero');
const simulate = await loadSimulation();

if (seed === undefined) {
  const found = await firstBreach(simulate, Number(seeds));
  console.log(found ?? `${Number(seeds)} seeds keep all six guarantees`);
  process.exitCode = found ? 1 : 0;
} else {
  const { trace, breaches } = await simulate(Number(seed));
  console.log(trace.join('\n'));
  process.exitCode = breaches.length > 0 ? 1 : 0;
}
