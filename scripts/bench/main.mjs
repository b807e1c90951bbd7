// Times whole processes of the installed package side by side in one run, and prints ratios.
//   npm run bench [-- PART…]             on generated repositories
//   npm run bench -- REPO BUG FIX TEST   verdicts on a real one: two revisions, and its test command
import { rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { overhead, runs, size } from './attempts.mjs';
import { interfaces } from './interfaces/table.mjs';
import { ROUNDS, install, scratch } from './measure.mjs';
import { growth, memory, startup } from './scale.mjs';
import { timeVerdicts, verdicts } from './verdicts.mjs';

const PARTS = { ...verdicts, runs, overhead, size, startup, memory, growth, interfaces };
const args = process.argv.slice(2);

try {
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}, median of ${ROUNDS} or more`);
  install();
  const [repo, bug, fix, command] = args;
  if (args.every((name) => name in PARTS))
    for (const name of args.length > 0 ? args : Object.keys(PARTS)) await PARTS[name]();
  else if (args.length === 4) await timeVerdicts(`Verdicts on ${repo}`, repo, { bug, fix, command });
  else throw new Error(`Name some of ${Object.keys(PARTS).join(', ')}, or give REPO BUG FIX TEST`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
