import { spawn } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { hasErrorCode } from '../base/errors.ts';
import type { Env } from '../base/host.ts';
import { lastLines } from '../base/text.ts';
import { gitError } from './errors.ts';

/** Where git runs. */
export interface GitPlace {
  readonly cwd: string;
  readonly env: Env;
}

export interface GitResult {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

type Input = string | Buffer | undefined;

/** No hook or monitor of the user's runs for Ratchet. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.safecrlf=false',
  'core.quotePath=false',
  'gc.auto=0',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);

/** The full command line for git with Ratchet's settings. */
export function gitCommand(args: readonly string[]): string[] {
  return ['git', ...SETTINGS, ...args];
}

/** Drops what would point git at another repository, as inside a hook. */
export function gitEnv(env: Env): Env {
  const redirects = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|\w+_PATHSPECS|DIFF_OPTS)$/;
  const kept = Object.entries(env).filter(([name]) => !redirects.test(name));
  return { ...Object.fromEntries(kept), GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', LANGUAGE: 'en' };
}

export function withEnv(place: GitPlace, env: Env): GitPlace {
  return { cwd: place.cwd, env: { ...place.env, ...env } };
}

/** Runs git and leaves the status to the caller. */
export async function tryGit(place: GitPlace, args: readonly string[], input?: Input): Promise<GitResult> {
  const child = spawn('git', gitCommand(args).slice(1), { cwd: place.cwd, env: place.env });
  // Git may fail before it reads its input; its status says so.
  child.stdin.on('error', () => undefined).end(input);
  const closed = new Promise<number>((resolve, reject) => {
    child.once('close', (status) => resolve(status ?? 128));
    child.once('error', (error) => {
      const missing = gitError('git-missing', 'git is not installed', 'install git 2.38 or later');
      reject(hasErrorCode(error, 'ENOENT') ? missing : error);
    });
  });
  const [status, stdout, stderr] = await Promise.all([closed, buffer(child.stdout), buffer(child.stderr)]);
  return { status, stdout, stderr: stderr.toString() };
}

export async function gitBytes(place: GitPlace, args: readonly string[], input?: Input): Promise<Buffer> {
  const result = await tryGit(place, args, input);
  if (result.status !== 0) throw gitFailure(args, result);
  return result.stdout;
}

/** Git's output without its final newline. */
export async function git(place: GitPlace, args: readonly string[], input?: Input): Promise<string> {
  return (await gitBytes(place, args, input)).toString().replace(/\n$/, '');
}

/** For questions that git answers with status 1 for "no" or "none". */
export async function gitAnswer(place: GitPlace, args: readonly string[]): Promise<string | undefined> {
  const result = await tryGit(place, args);
  if (result.status > 1) throw gitFailure(args, result);
  return result.status === 0 ? result.stdout.toString().trim() : undefined;
}

/** The records of a command that was given `-z`. */
export async function gitRecords(place: GitPlace, args: readonly string[], input?: Input): Promise<string[]> {
  return (await gitBytes(place, args, input)).toString().split('\0').slice(0, -1);
}

export function nulSeparated(records: readonly string[]): string {
  return records.map((record) => `${record}\0`).join('');
}

export function gitFailure(args: readonly string[], result: GitResult): Error {
  const message = `git ${args[0]} failed: ${lastLines(result.stderr, 5) || `status ${result.status}`}`;
  return gitError('git-failed', message, 'mend what git reports, then run the command again');
}
