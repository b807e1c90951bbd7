import { mkdtempSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { env, git, installed, scratch } from '../measure.mjs';
import { LANGUAGES, fastImport, imported, planName, range, write } from '../projects.mjs';
import { addReceipts, copyItem, copyRun, repeatAttempt } from '../records.mjs';

/** How much there is of each thing, in the small repository and in the large one. */
export const SIZES = {
  files: [50, 50_000],
  commits: [20, 20_000],
  branches: [5, 5000],
  items: [50, 2000],
  merged: [0, 1500],
  runs: [5, 1000],
  attempts: [5, 1000],
  receipts: [5, 5000],
  changed: [5, 5000],
  steps: [5, 200],
  nodes: [2, 10],
  entries: [5, 500],
  schedules: [2, 50],
  symbols: [20, 20_000],
};

const { source, test, command } = LANGUAGES.javascript;
const MAIN = 'refs/heads/main';

/** Mends the module that a briefing names, or else does one thing from the list. */
const AGENT = `named=$(grep -o 'Mend src/m[0-9]*.js' | head -1 | cut -c6-)
if [ -n "$named" ]; then sed -i 's/+ 2/+ 1/' $named; else sed -i "1d; 2s/$/ $(date +%N)/" todo.txt; fi`;

export const lines = (count, line) => range(count).map(line).join('\n').concat('\n');
export const dataFile = (n) => `packages/p${n % 41}/lib/d${n % 125}/f${n}.js`;

function policy({ schedules }) {
  const entries = range(schedules).map((n) => [`job${n}`, { cron: `${n} 3 * * *`, flow: 'short.yaml' }]);
  return JSON.stringify({
    checks: { test: command, lint: false },
    agent: { command: AGENT },
    metrics: { todos: { run: 'wc -l < todo.txt', direction: 'down' } },
    schedule: Object.fromEntries(entries),
  });
}

/** After the first fifty, in each ten all but the first wait for the one before. */
export function plan(n, title = `Step ${n}`) {
  const keys = `title: ${title}\nproof: none\nblocked_by: [${n % 10 === 0 || n < SIZES.items[0] ? '' : planName(n - 1)}]`;
  return [`plan/${planName(n)}.md`, `---\n${keys}\n---\n\n## Acceptance criteria\n\n- [ ] It works\n`];
}

/** `main` is green. On `bugs` each node of the graph has a failing test, and `big` changes many files. */
function history(size) {
  const branch = (name, files) =>
    `reset refs/heads/${name}\nfrom ${MAIN}\n${files ? imported(`refs/heads/${name}`, { files }) : ''}`;
  const bugs = range(size.nodes).map((n) => n + 2);
  const data = (count, step) => range(count).map((n) => [dataFile(n), `exports.f${n} = (n) => n + ${step};\n`]);
  return [
    ...range(size.commits - 1).map((n) => imported(MAIN, { files: [[`notes/${n % 20}.md`, `${n}\n`]] })),
    imported(MAIN, {
      files: [
        ...data(size.files, 1),
        ...[0, 1].flatMap((n) => [source(n, 1), test(n)]),
        ...range(size.items).map((n) => plan(n)),
        ['ratchet.yaml', policy(size)],
        ['package.json', JSON.stringify({ scripts: { test: command } })],
        ['.gitignore', 'node_modules\n'],
        ['todo.txt', lines(500, (n) => `Thing ${n}`)],
        ['short.yaml', 'steps: [{ id: only, run: "true", done_when: "true" }]\n'],
      ],
    }),
    ...range(size.branches).map((n) => branch(`topic/${n}`)),
    branch(
      'bugs',
      bugs.flatMap((n) => [source(n, 2), test(n)]),
    ),
    branch('big', data(size.changed, 2)),
  ];
}

/** A repository that has been in use for long, at one of the two sizes, and the means to prepare a call in it. */
export async function makeWorld(which) {
  const size = Object.fromEntries(Object.entries(SIZES).map(([name, both]) => [name, both[which]]));
  const library = await import(pathToFileURL(createRequire(`${installed}/`).resolve('ratchet')).href);
  const repo = mkdtempSync(join(scratch, 'world-'));
  git(repo, 'init', '--initial-branch=main');
  fastImport(repo, history(size));
  git(repo, 'pack-refs', '--all');
  git(repo, 'reset', '--hard');
  let count = 0;
  const world = {
    repo,
    size,
    call: (name, options) => library[name]({ repo, env, ...options }),
    git: (...args) => git(repo, ...args).trim(),
    write: (...files) => write(repo, files),
    /** A number that no earlier call has had, so that no cache knows the answer. */
    fresh: () => (count += 1),
    /** Writes a file outside the repository, and gives its path. */
    outside(name, value) {
      writeFileSync(`${repo}-${name}`, JSON.stringify(value));
      return `${repo}-${name}`;
    },
  };
  return { ...world, ...(await withPast(world)) };
}

async function withPast({ repo, size, call }) {
  await call('sync');
  await call('work', { until: 'once' });
  await call('approveItem', { item: '1' });
  copyItem(
    repo,
    size.items + 1,
    range(size.merged).map((n) => SIZES.items[0] + n + 1),
  );
  const task = { statement: 'Do a thing', proof: 'none' };
  const { run: old } = await call('run', { task });
  await call('reject', { run: old, reason: 'Not yet' });
  const [long, ...oldRuns] = range(size.runs + 1).map((n) => `20200101-${String(n).padStart(6, '0')}-0000`);
  copyRun(repo, old, [long, ...oldRuns]);
  await repeatAttempt(repo, long, size.attempts);
  const { run: big } = await call('offer', {
    task: { ...task, max_changed_lines: 2 * size.changed },
    base: 'big~',
    from: 'big',
  });
  await addReceipts(repo, old, size.receipts);
  return { old, oldRuns, long, big };
}
