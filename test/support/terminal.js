import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { shellWord } from '../../src/base/text.ts';
import { RATCHET } from './cli.js';
import { tempFolder } from './repos.js';

export const PATIENTLY = { timeout: 60_000, interval: 50 };

/** Tells how the command ended, and whether it left the terminal's modes as it found them. */
const SCRIPT = `echo earlier output; modes=$(stty -g); sh -c 'echo $$ >"$0"; exec "$@"' "$@"; status=$?
[ "$(stty -g)" = "$modes" ] && echo "restored after $status" || echo "left raw after $status"; read -r _`;

/** Runs the built command in a real terminal: a tmux server of the test's own. */
export function inTerminal(repo, args, { columns = 80, rows = 24, env = {}, cwd = repo.root } = {}) {
  const folder = tempFolder();
  const pidFile = join(folder, 'pid');
  const tmux = (...words) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(folder, 'tmux'), ...words], {
      env: { ...repo.env, ...env, SHELL: '/bin/sh' },
      encoding: 'utf8',
    });
  const command = ['sh', '-c', SCRIPT, 'sh', pidFile, process.execPath, RATCHET, ...args].map(shellWord).join(' ');
  tmux('set', '-g', 'status', 'off', ';', 'new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, '-c', cwd, command);
  let isOpen = true;
  const close = () => {
    if (isOpen) tmux('kill-server');
    isOpen = false;
  };
  onTestFinished(close);

  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  const shows = (pattern) => expect.poll(() => screen(), PATIENTLY).toMatch(pattern);
  return {
    pid: () => readFileSync(pidFile, 'utf8').trim(),
    screen,
    shows,
    close,
    /** Sends one key or text, and waits for what it should bring. */
    async press(key, pattern) {
      tmux('send-keys', '--', key);
      await shows(pattern);
    },
    resize: (width, height) => tmux('resize-window', '-x', `${width}`, '-y', `${height}`),
    ask: (format) => tmux('display-message', '-p', format).trim(),
  };
}
