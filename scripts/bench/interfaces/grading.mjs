import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { dataFile, lines } from './world.mjs';

export const GREEN = { prints: /\bgreen\b/, answers: /"outcome":"green"/ };

/** Changes a module in the checkout, and gives what undoes that. */
export function edit({ write, fresh, git }, path = 'src/m1.js') {
  write([path, `exports.next = (n) => n + 1; // ${fresh()}\n`]);
  return () => git('checkout', '--', path);
}

/** A commit on `parent` that no branch holds, with a file that is new. */
export function commitOn({ write, fresh, git }, parent) {
  const path = `notes/new-${fresh()}.md`;
  git('switch', '--detach', parent);
  write([path, 'New\n']);
  git('add', path);
  git('commit', '--message=Note');
  const commit = git('rev-parse', 'HEAD');
  git('switch', 'main');
  return commit;
}

const remove = ({ repo }, path) => rmSync(join(repo, path), { recursive: true, force: true });

export const GRADING = {
  '`init`': (world) => {
    remove(world, 'ratchet.yaml');
    return {
      command: ['init'],
      library: ['init'],
      prints: /Wrote .*ratchet\.yaml/,
      answers: /"state":"passing"/,
      after: () => [world.git('checkout', '--', 'ratchet.yaml'), world.git('clean', '-dfq')],
    };
  },
  '`doctor`': () => ({ command: ['doctor'], library: ['doctor'], prints: /sandbox/, answers: /"ok":true/ }),
  '`task --from-failing`': (world) => {
    const { git } = world;
    git('switch', '--detach', commitOn(world, 'bugs'));
    return {
      command: ['task', '--from-failing'],
      library: ['taskFromFailing'],
      prints: /test\/m\d+/,
      answers: /test\/m\d+/,
      after: () => git('switch', 'main'),
    };
  },
  '`verify`': (world) => ({ command: ['verify'], library: ['verify'], mcp: ['verify'], ...GREEN, after: edit(world) }),
  '`verify`, 5 / 5,000 files changed': (world) => {
    const head = commitOn(world, 'big');
    const task = world.outside('big.yaml', { statement: 'Add two', proof: 'none', max_changed_lines: 20_000 });
    return { command: ['verify', '--head', head, '--task', task], library: ['verify', { head, task }], ...GREEN };
  },
  '`hook stop`, on a change that fails': ({ write, fresh, git }) => {
    write(['src/m1.js', `exports.next = () => -${fresh()};\n`]);
    const input = JSON.stringify({ session_id: `${fresh()}` });
    return {
      command: ['hook', 'stop'],
      input,
      library: ['stopHook', { input }],
      prints: /"block"/,
      answers: /"hand-back"/,
      after: () => git('checkout', '--', 'src/m1.js'),
    };
  },
  '`hook pre-push`': (world) => {
    const input = `refs/heads/work ${commitOn(world, 'main')} refs/heads/work ${'0'.repeat(40)}\n`;
    return { command: ['hook', 'pre-push'], input, library: ['pushHook', { input }], ...GREEN };
  },
  '`docs`, 20 / 20,000 symbols': (world) => {
    const declare = (n) => `/** Adds ${n}. */\nexport declare function add${n}(to: number): number;`;
    world.write(
      ['node_modules/sums/package.json', JSON.stringify({ name: 'sums', version: '1.0.0', types: 'index.d.ts' })],
      ['node_modules/sums/index.d.ts', lines(world.size.symbols, declare)],
    );
    const asked = { package: 'sums', symbol: 'add17' };
    return {
      command: ['docs', 'sums', 'add17'],
      library: ['docs', asked],
      mcp: ['docs', asked],
      prints: /Adds 17\./,
      answers: /Adds 17\./,
      after: () => remove(world, 'node_modules'),
    };
  },
  '`memory`, 5 / 500 entries': (world) => {
    const { size, git, write } = world;
    const commits = git('rev-list', `--max-count=${size.entries}`, 'main').split('\n');
    const entry = (n) => `- Part ${n} adds ${n + 1} (source: ${dataFile(n)}, ${commits[n]})`;
    write(['memory/MEMORY.md', lines(size.entries, entry)]);
    return {
      command: ['memory'],
      // The large file is more than a briefing holds, which is a finding.
      exit: size.entries > 100 ? 1 : 0,
      library: ['checkMemory'],
      prints: `${size.entries} entries in .*, [01] finding`,
      answers: `"entries":${size.entries},`,
      after: () => remove(world, 'memory'),
    };
  },
};
