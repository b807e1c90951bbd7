import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { improve } from '../../src/index.ts';
import { SOUND } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

const METRIC = 'metrics:\n  todos: { run: "grep -r TODO src | wc -l", direction: down }\n';

export const owing = (name) => ({ [`src/${name}.txt`]: `${name}\nTODO\n` });
export const paid = (name) => ({ [`src/${name}.txt`]: `${name}\n` });
export const paying = (name, outbox) => ({ files: paid(name), outbox });

/** A sound project with four files that each hold one TODO. `policy` goes below its metric. */
export function repoInDebt(policy = '', files = {}) {
  const debts = Object.assign({}, ...['a', 'b', 'c', 'd'].map(owing));
  return makeRepo({ ...SOUND, ...debts, 'ratchet.yaml': SOUND['ratchet.yaml'] + METRIC + policy, ...files });
}

let scripts = 0;

/** The path of a script with these attempts. */
export function script(repo, steps) {
  const file = join(repo.outside, `script-${++scripts}.json`);
  writeFileSync(file, JSON.stringify(steps));
  return file;
}

/** A campaign on the TODOs, with one pass for each of the steps unless the options say otherwise. */
export function campaign(repo, steps, options = {}) {
  const agent = steps && { scripted: script(repo, steps) };
  const defaults = { axis: 'Fewer todos', metric: 'todos', maxAttempts: 1, maxPasses: steps?.length, agent };
  return improve({ repo: repo.root, env: repo.env, ...defaults, ...options });
}

/** The names of the files that still hold a TODO. */
export function debtsAt(repo, commit) {
  const lines = repo.git('grep', '--name-only', '-e', 'TODO', '-e', 'exports.add', commit, '--', 'src').split('\n');
  return lines.flatMap((line) => /(\w+)\.txt$/.exec(line)?.[1] ?? []);
}

/** An agent that pays a debt and hands back its briefing as its lesson. */
export const echoing = (name) => ({ command: `cat > $RATCHET_OUTBOX/lesson.md; echo ${name} > src/${name}.txt` });

export const at = (repo) => ({ repo: repo.root, env: repo.env });
export const rulesOf = ({ passes }) => passes.map(({ commit, refusals }) => (commit ? 'banked' : refusals.at(-1).rule));
