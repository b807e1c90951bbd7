import type { Connection } from '../adapter.ts';
import { basicAuthorization, listIn, requestJson, type JsonCall, type Query } from '../hosted/json.ts';
import { transportTo } from '../hosted/transport.ts';

const VERSION = '7.1';

/** How long after a later change an earlier one can appear in a list. */
export const LAG_MS = 60_000;

export interface Scope {
  get<T>(path: string, query?: Query): Promise<T>;
  /** The entries of one page. */
  values<T>(path: string, query?: Query): Promise<readonly T[]>;
  send<T>(method: string, path: string, call?: JsonCall): Promise<T>;
}

export interface Api {
  readonly organization: Scope;
  readonly identities: Scope;
  readonly project: Scope;
  readonly repository: Scope;
  readonly projectName: string;
  readonly repositoryName: string | undefined;
  /** Where the project's pages are. */
  readonly projectUrl: string;
}

/** Pipelines and `az` give a JSON web token. Any other is a personal one. */
export function authorizationOf(token: string): string {
  return /^eyJ.*\./.test(token) ? `Bearer ${token}` : basicAuthorization('', token);
}

export function projectUrlOf({ url, repo }: Pick<Connection, 'url' | 'repo'>): string {
  return `${url}/${encodeURIComponent(repo.split('/')[0] ?? '')}`;
}

/** Microsoft's own service keeps identities on a server of their own. */
export function identitiesUrlOf(url: string): string {
  return url
    .replace(/^https:\/\/dev\.azure\.com\//, 'https://vssps.dev.azure.com/')
    .replace(/^(https:\/\/[^./]+)\.visualstudio\.com(\/.*)?$/, '$1.vssps.visualstudio.com');
}

export function azureApi(connection: Connection): Api {
  const { url, repo, token, signal, env } = connection;
  const [projectName = '', repositoryName] = repo.split('/');
  const projectUrl = projectUrlOf(connection);
  const scope = (root: string): Scope => {
    const transport = transportTo({ origin: new URL(root).origin, authorization: authorizationOf(token), signal, env });
    async function send<T>(method: string, path: string, call: JsonCall = {}): Promise<T> {
      // Without this header, a refused token gets a sign-in page that counts as a success.
      const headers = { 'x-tfs-fedauthredirect': 'Suppress', ...call.headers };
      const query = { 'api-version': VERSION, ...call.query };
      return (await requestJson<T>(transport, path ? `${root}/${path}` : root, { ...call, method, headers, query }))
        .data;
    }
    return {
      send,
      get: (path, query) => send('GET', path, { query }),
      values: async <T>(path: string, query?: Query) =>
        listIn((await send<{ value: T[] }>('GET', path, { query })).value),
    };
  };
  return {
    organization: scope(`${url}/_apis`),
    identities: scope(`${identitiesUrlOf(url)}/_apis`),
    project: scope(`${projectUrl}/_apis`),
    repository: scope(`${projectUrl}/_apis/git/repositories/${encodeURIComponent(repositoryName ?? '')}`),
    projectName,
    repositoryName,
    projectUrl,
  };
}

/** The pages of a list that is asked for by offset. It ends on an empty one, since a server may cut pages short. */
export async function* byOffset<T>(page: (skip: number) => Promise<readonly T[]>): AsyncGenerator<readonly T[]> {
  for (let skip = 0, entries = await page(0); entries.length > 0; entries = await page((skip += entries.length))) {
    yield entries;
  }
}
