import { defaultRemote } from '../git/remote-refs.ts';
import { fetchRef, remoteUrl, withAuthorization } from '../git/remotes.ts';
import type { Policy } from '../project/policy.ts';
import type { Project } from '../project/project.ts';
import type { Adapter, Address, HostedKind, Sides } from './adapter.ts';
import { forgeError } from './errors.ts';
import { locate, parseRemote } from './locate.ts';
import type { Forge } from './ports.ts';
import { findToken, type TokenRequest } from './token.ts';

const ADAPTERS: Record<HostedKind, () => Promise<{ adapter: Adapter }>> = {
  github: () => import('./github/index.ts'),
  gitea: () => import('./gitea/index.ts'),
  azure: () => import('./azure/index.ts'),
};

interface Remote {
  readonly name: string;
  readonly url: string;
}

interface Opened extends Sides {
  readonly project: Project;
  readonly adapter?: Adapter;
}

/** Makes no request. Keep the result for as long as the process polls: it remembers what it has read. */
export async function openForge(project: Project, { settings }: Pick<Policy, 'settings'>): Promise<Forge> {
  const { env } = project.host;
  const remote = await findRemote(project, settings.forge?.remote);
  const origin = remote && parseRemote(remote.url, env);
  const hostAt = locate('forge', settings.forge ?? {}, origin, env);
  const boardAt = settings.board ? locate('board', settings.board, hostAt ?? origin, env) : hostAt;
  if (hostAt && !remote) {
    const hint = `add it: git remote add origin ${hostAt.url}/${hostAt.repo}`;
    throw forgeError('forge-unknown', `this clone has no git remote for ${hostAt.repo}`, hint);
  }

  const variables = ['RATCHET_FORGE_TOKEN'];
  const code = hostAt
    ? await openHosted(project, { key: 'forge', address: hostAt, variables, origin }, remote)
    : await openLocal(project, remote);
  const isTogether = boardAt?.url === hostAt?.url && boardAt?.repo === hostAt?.repo;
  // The token of one server never goes to another.
  const boardVariables = ['RATCHET_BOARD_TOKEN', ...(!hostAt || hostAt.url === boardAt?.url ? variables : [])];
  const openBoard = (): Promise<Opened> =>
    boardAt
      ? openHosted(project, { key: 'board', address: boardAt, variables: boardVariables, origin })
      : openLocal(code.project, remote);
  const { board, adapter } = isTogether ? code : await openBoard();

  const { repo } = code.project;
  return {
    board,
    host: code.host,
    remote: remote?.name,
    leases: { remote: remote?.name },
    repo,
    fetch: (ref) => fetchRef(repo, remote?.name, ref),
    closing(item) {
      if (isTogether) return adapter?.closing(item) ?? `Closes #${item}`;
      // A bare number would name, and close, an item of the host's own.
      return `For ${boardAt && adapter ? adapter.itemUrl(boardAt, item) : `item ${item} of the local board`}`;
    },
  };
}

async function findRemote({ repo }: Project, wanted: string | undefined): Promise<Remote | undefined> {
  const name = wanted ?? (await defaultRemote(repo));
  if (name === undefined) return undefined;
  const url = await remoteUrl(repo, name);
  if (url) return { name, url };
  throw forgeError(
    'forge-unknown',
    `this clone has no git remote "${name}"`,
    'mend `remote:` under forge: in ratchet.yaml',
  );
}

async function openLocal(project: Project, remote: Remote | undefined): Promise<Opened> {
  return { project, ...(await import('./local/index.ts')).openLocal(project, remote?.name) };
}

async function openHosted(project: Project, request: Omit<TokenRequest, 'adapter'>, remote?: Remote): Promise<Opened> {
  const { address } = request;
  const { adapter } = await ADAPTERS[address.kind]();
  const token = await findToken(project, { ...request, adapter });
  const { name, url } = remote ?? ownRepository(address);
  const served = URL.canParse(url) ? new URL(url) : undefined;
  // SSH, and an address that carries its own password, need no token.
  const repo =
    served?.origin === new URL(address.url).origin && !served.password
      ? withAuthorization(project.repo, served.origin + served.pathname, adapter.gitAuthorization(token))
      : project.repo;
  const { signal, env } = project.host;
  const sides = adapter.connect({ ...address, token, signal, env, git: { repo, remote: name } });
  return { project: { ...project, repo }, adapter, ...sides };
}

function ownRepository({ url, repo }: Address): Remote {
  return { name: `${url}/${repo}.git`, url: `${url}/${repo}.git` };
}
