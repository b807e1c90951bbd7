import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { removeFolder } from '../../src/base/files.ts';

/** A folder that lasts as long as the test. */
export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ratchet-test-')));
  onTestFinished(() => removeFolder(folder));
  return folder;
}

/** Writes files given as { path: content }. `null` removes one. */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    if (content === null) rmSync(file, { recursive: true });
    else {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
  }
}

/** An environment with an empty home, so that no setting, key or login of the machine's user is seen. */
export function cleanEnv(home, more = {}) {
  return { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', GIT_CONFIG_NOSYSTEM: '1', ...more };
}

/** A real repository on `main` with `files` as its first commit. `outside` is a folder beside it. */
export function makeRepo(files, variables = {}) {
  const outside = tempFolder();
  const [root, home] = [join(outside, 'repo'), join(outside, 'home')];
  mkdirSync(root);
  mkdirSync(home);
  const env = cleanEnv(home, variables);
  const git = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  const write = (changes) => writeFiles(root, changes);
  const commit = (changes = {}, message = 'Change') => {
    write(changes);
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message', message);
    return git('rev-parse', 'HEAD');
  };
  git('init', '--quiet', '--initial-branch=main');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  const base = commit(files, 'Base');
  return { root, outside, home, env, base, git, write, commit };
}
