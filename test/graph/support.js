import { join } from 'node:path';
import { graph } from '../../src/index.ts';
import { testFile, writing } from '../support/maths.js';
import { makeRepo, writeFiles } from '../support/repos.js';

/** A test of the module `name`, which passes once that is `right`. */
export const testOf = (name, title = name) =>
  testFile({ [title]: `assert.equal(maths.twice(4), 8);` }, `../src/${name}.js`);

const WRONG = 'exports.twice = (n) => n;\n';
export const RIGHT = 'exports.twice = (n) => n * 2;\n';

export const fixing = (name) => writing(`src/${name}.js`, RIGHT);
export const breaking = (name) => writing(`src/${name}.js`, WRONG);
export const nodeOf = (id, more = {}) => ({ id, statement: `Mend ${id}`, tests: `test/${id}.test.js`, ...more });

/** A repository in which each named module is wrong, and a graph file beside it. */
export function graphRepo(names, definition, files = {}) {
  const modules = names.flatMap((name) => [
    [`src/${name}.js`, WRONG],
    [`test/${name}.test.js`, testOf(name)],
  ]);
  const repo = makeRepo({ 'ratchet.yaml': 'checks:\n  test: node --test\n', ...Object.fromEntries(modules), ...files });
  const file = join(repo.outside, 'graph.yaml');
  const define = (given) =>
    writeFiles(repo.outside, { 'graph.yaml': typeof given === 'string' ? given : JSON.stringify(given) });
  define(definition);
  const place = { repo: repo.root, env: repo.env };
  const go = (command, options) => graph({ ...place, file, agent: { command }, ...options });
  return { ...repo, file, place, define, go };
}

export const statesOf = ({ nodes }) => Object.fromEntries(nodes.map(({ id, state }) => [id, state]));
