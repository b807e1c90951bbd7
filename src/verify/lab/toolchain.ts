import { join } from 'node:path';
import { buildId } from '../../base/assets.ts';
import { digest } from '../../base/digest.ts';
import type { Host } from '../../base/host.ts';
import { findProgram, searchPath } from '../../base/programs.ts';
import type { Policy } from '../../project/policy.ts';
import { allowedEnv } from '../../sandbox/environment.ts';
import { programsIn } from '../../sandbox/toolchains.ts';
import { stampOf } from './cache.ts';

const USUAL_PROGRAMS = ['node', 'npm', 'python3', 'python', 'uv', 'bash'];

/** Where version managers note which version their shims run. */
const VERSION_FILES = [
  '.pyenv/version',
  '.tool-versions',
  '.config/mise/config.toml',
  '.volta/tools/user/platform.json',
];

/** Changes with Ratchet itself, the programs that checks run and the variables that they get. It starts no process. */
export function toolchainDigest(policy: Policy, host: Host): string {
  const commands = [policy.setup ?? '', ...[...policy.checks, ...Object.values(policy.metrics)].map(({ run }) => run)];
  const programs = [...new Set([...USUAL_PROGRAMS, ...commands.flatMap((command) => programsIn(command))])];
  const files = programs.flatMap((name) => findProgram(name, host.env) ?? (name.startsWith('/') ? name : []));
  const watched = [...files, ...VERSION_FILES.map((file) => join(host.home, file)), ...policy.mounts];
  return digest({
    ratchet: buildId(),
    path: searchPath(host.env),
    env: Object.entries(allowedEnv(host.env, policy.env)).toSorted(([a], [b]) => a.localeCompare(b)),
    stamps: watched.map((file) => [file, stampOf(file)]),
  });
}
