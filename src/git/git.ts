import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { hasErrorCode } from '../base/errors.ts';
import { MIB } from '../base/files.ts';
import type { Env } from '../base/host.ts';
import { Secrets, withoutLogins } from '../base/secrets.ts';
import { oncePer } from '../base/memo.ts';
import { Recent } from '../base/recent.ts';
import { firstBytes } from '../base/streams.ts';
import { lastLines } from '../base/text.ts';
import { gitError, outOfReach } from './errors.ts';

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

export const INSTALL_GIT = 'install git 2.38 or later';
const UNKNOWN_OPTION = 129;

/** Long enough for a partial clone or LFS to fetch what a command needs. */
const TIMEOUT_MS = 60 * 60_000;
/** Just below the longest string that Node can make. */
const MAX_OUTPUT_BYTES = 500 * MIB;

/** No hook or monitor of the user's runs for Ratchet, and no setting changes what it writes, sends or reads. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.safecrlf=false',
  'core.quotePath=false',
  'i18n.commitEncoding=UTF-8',
  'log.showSignature=false',
  'diff.suppressBlankEmpty=false',
  'push.pushOption=',
  'http.lowSpeedLimit=1',
  'http.lowSpeedTime=120',
  'gc.auto=0',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);

/** The full command line for git with Ratchet's settings. */
export function gitCommand(args: readonly string[]): string[] {
  return ['git', ...SETTINGS, ...args];
}

/** What a hook inherits about its own repository, and what changes the meaning of arguments or adds to the output. */
const NOT_INHERITED =
  /^GIT_(DIR|(IMPLICIT_)?WORK_TREE|(INDEX|GRAFT|SHALLOW)_FILE|COMMON_DIR|(INTERNAL_SUPER_)?PREFIX|\w*OBJECT_DIRECTOR(Y|IES)|QUARANTINE_PATH|NAMESPACE|\w*REPLACE_\w+|CONFIG|ATTR_SOURCE|\w+_PATHSPECS|DIFF_OPTS|TRACE_(CURL|REDACT)|CURL_VERBOSE)$/;

export function gitEnv(env: Env): Env {
  const kept = Object.entries(env).filter(([name]) => !NOT_INHERITED.test(name));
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
  let timer: NodeJS.Timeout | undefined;
  const closed = new Promise<number>((resolve, reject) => {
    child.once('close', (status) => resolve(status ?? 128));
    child.once('error', (error) => reject(hasErrorCode(error, 'ENOENT') ? notStarted(place) : error));
    const hint = 'check whether it waits for a passphrase, a filter or a remote';
    timer = setTimeout(() => reject(gitError('git-failed', `${nameOf(args)} did not end in time`, hint)), TIMEOUT_MS);
  });
  try {
    const [status, stdout, stderr] = await Promise.all([closed, whole(child.stdout, args), whole(child.stderr, args)]);
    return { status, stdout, stderr: withoutCredentials(place, stderr.toString()) };
  } finally {
    clearTimeout(timer);
    child.kill();
  }
}

/** Git shows what a server says, and a server may quote the header that it refuses. */
export function withoutCredentials({ env }: GitPlace, said: string): string {
  if (said === '') return said;
  const secrets = new Secrets();
  const sent = Object.values(env).flatMap((value) => /^Authorization: \w+ (.+)/.exec(value ?? '')?.[1] ?? []);
  secrets.add(sent.flatMap((value) => [value, ...Buffer.from(value, 'base64').toString().split(':')]));
  return withoutLogins(secrets.redact(said));
}

async function whole(stream: AsyncIterable<Buffer>, args: readonly string[]): Promise<Buffer> {
  const bytes = await firstBytes(stream, MAX_OUTPUT_BYTES + 1);
  if (bytes.length <= MAX_OUTPUT_BYTES) return bytes;
  const message = `${nameOf(args)} gave over ${MAX_OUTPUT_BYTES / MIB} MiB`;
  throw gitError('git-failed', message, 'make the change smaller, or keep its large files in Git LFS');
}

/** The system says the same of a missing program and of a missing folder. */
function notStarted({ cwd }: GitPlace): Error {
  return existsSync(cwd)
    ? gitError('git-missing', 'git is not installed', INSTALL_GIT)
    : gitError('not-a-repository', `${cwd} is gone`, 'restore it, or run `git worktree prune` if it was a worktree');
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

export function isObjectId(name: string): boolean {
  return /^([\da-f]{40}|[\da-f]{64})$/.test(name);
}

const KEPT_ANSWERS = 8;
const answersAt = oncePer((_place: GitPlace) => new Recent<readonly string[]>(KEPT_ANSWERS));

/** `gitRecords` for a question about these trees alone. Where they are given by id, the answer cannot change. */
export function treeRecords(
  place: GitPlace,
  args: readonly string[],
  trees: readonly string[],
): Promise<readonly string[]> {
  const words = [...args, ...trees];
  const ask = (): Promise<string[]> => gitRecords(place, words);
  if (!trees.every(isObjectId)) return ask();
  return answersAt(place).get(words.join(' '), ask);
}

export function nulSeparated(records: readonly string[]): string {
  return records.map((record) => `${record}\0`).join('');
}

export function gitFailure(args: readonly string[], { status, stderr }: Omit<GitResult, 'stdout'>): Error {
  if (status === UNKNOWN_OPTION) {
    return gitError('git-failed', `${nameOf(args)} lacks an option that Ratchet needs`, INSTALL_GIT);
  }
  const message = `${nameOf(args)} failed: ${lastLines(stderr, 5) || `status ${status}`}`;
  const hint = /returned error: 30\d/.test(stderr)
    ? 'the repository has moved: give its new address to `git remote set-url`'
    : /could not read Username|Authentication failed/.test(stderr)
      ? 'give git a login for it, or name its `forge:` in ratchet.yaml and set RATCHET_FORGE_TOKEN'
      : 'mend what git reports, then run the command again';
  return outOfReach(message) ?? gitError('git-failed', message, hint);
}

function nameOf(args: readonly string[]): string {
  return `git ${args.find((word, index) => word !== '-c' && args[index - 1] !== '-c')}`;
}
