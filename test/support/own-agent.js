import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../src/base/text.ts';
import { RATCHET } from './cli.js';
import { writeFiles } from './repos.js';

export const textIn = (repo, path) => readFileSync(join(repo.root, path), 'utf8');

/** The library's options for a test repository. */
export const at = (repo, more) => ({ repo: repo.root, env: repo.env, ...more });

/** A PATH on which `ratchet` is the built command. */
export function pathWithRatchet({ outside }) {
  writeFiles(outside, { 'bin/ratchet': `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(RATCHET)} "$@"\n` });
  chmodSync(join(outside, 'bin/ratchet'), 0o755);
  return `${join(outside, 'bin')}:${process.env.PATH}`;
}
