import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { packagePath } from '../base/assets.ts';
import { shuffled } from './draws.ts';

const FUNCTIONS_PER_PROJECT = 5;
const MAX_BUGS = 3;

type Form = 'right' | 'bug' | 'wrong';

interface Seed extends Readonly<Record<Form | 'name' | 'code', string>> {
  readonly cases: readonly (readonly [args: readonly unknown[], answer: unknown])[];
}

/** A module's text in each of its forms. */
export type Module = Readonly<Record<Form | 'name' | 'path', string>>;

export interface BuggyProject {
  readonly files: Readonly<Record<string, string>>;
  readonly modules: readonly Module[];
  readonly bugs: readonly string[];
}

/** The `index`th project of a seed: a few small functions with tests, of which one to three are broken. */
export async function buggyProject(seed: number, index: number): Promise<BuggyProject> {
  const all = parse(await readFile(packagePath('assets/evals/functions.yaml'), 'utf8')) as Seed[];
  const chosen = shuffled(all, seed, index).slice(0, FUNCTIONS_PER_PROJECT);
  const bugs = chosen.slice(0, (index % MAX_BUGS) + 1).map(({ name }) => name);
  const modules = chosen.map(moduleOf);
  const files = {
    'package.json': '{ "type": "module" }\n',
    'ratchet.yaml': 'checks:\n  test: node --test\n',
    'test/all.test.js': testsOf(chosen),
    ...Object.fromEntries(modules.map(({ name, path, bug, right }) => [path, bugs.includes(name) ? bug : right])),
  };
  return { files, modules, bugs };
}

function moduleOf(seed: Seed): Module {
  const text = (form: Form): string => `export const ${seed.name} = ${seed.code.replace('@', () => seed[form])};\n`;
  return { name: seed.name, path: `src/${seed.name}.js`, right: text('right'), bug: text('bug'), wrong: text('wrong') };
}

function testsOf(seeds: readonly Seed[]): string {
  const tests = seeds.map(({ name, cases }) => {
    const assertions = cases.map(
      ([args, answer]) =>
        `  assert.deepEqual(${name}(${JSON.stringify(args).slice(1, -1)}), ${JSON.stringify(answer)});\n`,
    );
    return `\ntest('${name}', () => {\n${assertions.join('')}});\n`;
  });
  const imports = seeds.map(({ name }) => `import { ${name} } from '../src/${name}.js';\n`);
  return ["import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n", ...imports, ...tests].join(
    '',
  );
}
