import { capture } from '../base/output.ts';
import { startProcess } from '../base/process.ts';
import { findProgram } from '../base/programs.ts';
import { defaultBranchRefs } from '../git/revisions.ts';
import { readTexts } from '../git/blobs.ts';
import { POLICY_FILE } from '../project/policy.ts';
import type { Project } from '../project/project.ts';
import type { Adapter, Address } from './adapter.ts';
import { forgeError } from './errors.ts';
import type { Origin } from './locate.ts';

const LOGIN_TIMEOUT_MS = 30_000;

export interface TokenRequest {
  readonly key: 'forge' | 'board';
  readonly address: Address;
  readonly adapter: Adapter;
  /** Ratchet's own variables, in order. */
  readonly variables: readonly string[];
  readonly origin: Origin | undefined;
}

/** The token for a server, once it is clear that no candidate chose that server. */
export async function findToken(project: Project, request: TokenRequest): Promise<string> {
  const { key, address, adapter, origin } = request;
  const { env } = project.host;
  const url = new URL(address.url);
  const vouchedFor = [origin?.url, env[`RATCHET_${key.toUpperCase()}_URL`]?.replace(/\/$/, ''), 'https://github.com'];
  const isVouchedFor = vouchedFor.includes(address.url);
  if (!isVouchedFor && !(await isOnDefaultBranch(project, request))) {
    const message = `${address.url} is not the server of the git remote, and the default branch does not name it`;
    const hint = `commit ${POLICY_FILE} on the default branch, or set RATCHET_${key.toUpperCase()}_URL to that address`;
    throw forgeError('forge-untrusted', message, hint);
  }
  // A stranger's repository can name any server, and must not draw out a token that was set for other work.
  const usual = isVouchedFor || url.origin === 'https://dev.azure.com' ? adapter.tokenVariables(url, env) : [];
  const variables = [...request.variables, ...usual];
  const login = adapter.loginCommand(url);
  const token = variables.map((name) => env[name]?.trim()).find(Boolean) ?? (await askCli(project, login));
  if (token && /^[!-~]+$/.test(token)) return token;
  const ways = `set ${variables.join(' or ')}${login ? `, log in with ${login[0]}` : ''}`;
  const message = token
    ? `the token for ${address.url} holds a space or an odd character`
    : `there is no token for ${address.url}`;
  throw forgeError('forge-no-token', message, `${ways}, or put \`${key}: local\` in ${POLICY_FILE}`);
}

async function isOnDefaultBranch({ repo }: Project, { key, address }: TokenRequest): Promise<boolean> {
  const names = (await defaultBranchRefs(repo)).map((ref) => `${ref}:${POLICY_FILE}`);
  const { parsePolicyFile } = await import('../project/schemas.ts');
  return (await readTexts(repo, names)).some((source, index) => {
    const file = parsePolicyFile(source ?? '', names[index] ?? POLICY_FILE);
    return (file[key]?.url ?? file.forge?.url) === address.url;
  });
}

async function askCli({ host }: Project, argv: readonly string[] | undefined): Promise<string | undefined> {
  if (!argv?.[0] || !findProgram(argv[0], host.env)) return undefined;
  // A CLI prints such a variable for whichever server it is asked about.
  const env = Object.fromEntries(Object.entries(host.env).filter(([name]) => !name.endsWith('_TOKEN')));
  const running = startProcess({ argv, cwd: '/', env, signal: host.signal });
  const { status, stdout } = await capture(running, { timeoutMs: LOGIN_TIMEOUT_MS, signal: host.signal });
  return status === 0 ? stdout.trim() : undefined;
}
