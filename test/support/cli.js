import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const RATCHET = fileURLToPath(new URL('../../dist/lib/ratchet.js', import.meta.url));

/** Starts the built command in a test repository. `done` gives its status and output, and `json` where it printed any. */
export function startRatchet(repo, args, { env, cwd = repo.root, input } = {}) {
  const child = spawn(process.execPath, [RATCHET, ...args], { cwd, env: { ...repo.env, ...env } });
  child.stdin.end(input);
  const done = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]).then(
    ([[status], stdout, stderr]) => ({
      status,
      stdout,
      stderr,
      json: args.includes('--json') && stdout ? JSON.parse(stdout) : undefined,
    }),
  );
  return { child, done };
}

export function ratchet(repo, args, options) {
  return startRatchet(repo, args, options).done;
}
