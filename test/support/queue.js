import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { openQueue } from '../../src/delivery/queue.ts';
import { status, sync, work } from '../../src/index.ts';
import { cleanEnv, makeRepo, tempFolder, writeFiles } from './repos.js';

/** One test in shell, since the queue's tests are not about runners. It fails while src/broken exists. */
export function project(policy = {}) {
  return {
    'ratchet.yaml': stringify({ checks: { test: 'sh test/run.sh' }, budget: { attempts: 1 }, ...policy }),
    'test/run.sh': 'echo 1..1\nif [ -e src/broken ]; then echo "not ok 1 - whole"; exit 1; fi\necho "ok 1 - whole"\n',
    'src/shared.txt': 'start\n',
  };
}

export function planText(word, keys = {}) {
  const front = stringify({ title: `Write ${word}`, proof: 'none', ...keys });
  return `---\n${front}---\n\nPut it in src.\n\n## Acceptance criteria\n\n- [ ] src/${word}.txt exists\n`;
}

/** Plans from { word: keys }, numbered in that order. */
export function plans(byWord) {
  const fileOf = (word, index) => `plan/${String(index + 1).padStart(4, '0')}-${word}.md`;
  return Object.fromEntries(Object.entries(byWord).map(([word, keys], at) => [fileOf(word, at), planText(word, keys)]));
}

/** An agent that has its plan's word in $word, and its briefing in $briefing. */
export function agent(then) {
  return `briefing=$(cat); word=$(printf '%s\\n' "$briefing" | sed -n 's/^Write \\([a-z0-9]*\\)$/\\1/p' | head -1); ${then}`;
}

/** It adds its briefing to the file that the plan asks for, where a test can read what it was told. */
export const WRITES = agent('printf "%s\\n" "$briefing" >> src/$word.txt');

export const leaving = (name, text) => `printf '%b' '${text}' > "$RATCHET_OUTBOX/${name}.md"`;

/** The queue's commands, as the user of a repository or clone. */
export function userOf(repo) {
  const at = { repo: repo.root, env: repo.env };
  return {
    ...repo,
    at,
    sync: () => sync(at),
    status: () => status(at),
    work: (command = WRITES, options = {}) => work({ ...at, until: 'idle', agent: { command }, ...options }),
    states: async () => Object.fromEntries((await status(at)).items.map(({ slug, state }) => [slug.slice(5), state])),
    forge: async () => (await openQueue(at)).forge,
  };
}

/** A plain repository with these plans on its board. */
export async function alone(byWord, policy, more = {}) {
  const user = userOf(makeRepo({ ...project(policy), ...plans(byWord), ...more }));
  await user.sync();
  return user;
}

/** A checkout of `url` on a machine of its own, as far as Ratchet can tell from files. */
export function cloneOf(url, name, moreEnv = {}) {
  const outside = tempFolder();
  const [root, home] = [join(outside, name), join(outside, 'home')];
  mkdirSync(home);
  const env = cleanEnv(home, moreEnv);
  const run = (cwd, args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  run(outside, ['clone', '--quiet', '-c', `user.name=${name}`, '-c', `user.email=${name}@example.com`, url, root]);
  const git = (...args) => run(root, args);
  const write = (changes) => writeFiles(root, changes);
  const commit = (changes) => {
    write(changes);
    git('add', '--all');
    git('commit', '--quiet', '--message', 'Change');
  };
  return userOf({ root, env, git, write, commit });
}

/** A bare remote that holds these plans. `git` runs in it. */
export function sharedRemote(byWord, policy, more = {}) {
  const seed = makeRepo({ ...project(policy), ...plans(byWord), ...more });
  const url = join(seed.outside, 'remote.git');
  seed.git('clone', '--quiet', '--bare', seed.root, url);
  return { url, clone: (name) => cloneOf(url, name), git: (...args) => seed.git('--git-dir', url, ...args) };
}

export const endings = ({ worked }) => worked.map(({ slug, ending }) => `${slug.slice(5)} ${ending}`);
