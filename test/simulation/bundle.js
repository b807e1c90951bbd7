import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** The simulation over the production code, or over a copy of it in which `file` has `code` replaced by `mutant`. */
export async function loadSimulation({ file, code, mutant } = {}) {
  const mutate = ({ path }) => {
    if (path !== pathOf(`../../src/${file}`)) return undefined;
    const source = readFileSync(path, 'utf8');
    if (!source.includes(code)) throw new Error(`${file} no longer holds: ${code}`);
    return { contents: source.replaceAll(code, mutant), loader: 'ts' };
  };
  const { outputFiles } = await build({
    entryPoints: [pathOf('simulate.js')],
    bundle: true,
    packages: 'external',
    platform: 'node',
    write: false,
    logLevel: 'silent',
    plugins: [{ name: 'mutate', setup: (plugin) => plugin.onLoad({ filter: /\.ts$/ }, mutate) }],
  });
  const module = { exports: {} };
  compileFunction(outputFiles[0].text, ['module', 'require'])(module, createRequire(import.meta.url));
  return module.exports.simulate;
}

/** The first of the seeds from 1 to `count` that breaches a guarantee. */
export async function firstBreach(simulate, count) {
  for (let seed = 1; seed <= count; seed++) {
    const { breaches } = await simulate(seed);
    if (breaches.length > 0) return { seed, breaches, replay: `npm run simulate -- --seed ${seed}` };
  }
  return undefined;
}
