import type { Connection } from '../adapter.ts';
import { listIn, requestJson, type JsonCall, type Query } from '../hosted/json.ts';
import { transportTo } from '../hosted/transport.ts';

/** The most that a server gives, unless it is set otherwise. */
const PAGE_SIZE = 50;

/** Paths are below the repository, unless they start with a slash. */
export interface Api {
  get<T>(path: string, query?: Query): Promise<T>;
  send<T>(method: string, path: string, call?: JsonCall): Promise<T>;
  pages<T>(path: string, query?: Query): AsyncIterable<readonly T[]>;
}

export function giteaApi({ url, repo, token, signal, env }: Connection): Api {
  const transport = transportTo({ origin: new URL(url).origin, authorization: `token ${token}`, signal, env });
  const address = (path: string): string =>
    `${url}/api/v1${path.startsWith('/') ? path : `/repos/${repo}/${path}`.replace(/\/$/, '')}`;
  const send = async <T>(method: string, path: string, call?: JsonCall): Promise<T> =>
    (await requestJson<T>(transport, address(path), { ...call, method })).data;

  /** Not every list has a `Link` or a true count, and a server may cut pages shorter than was asked. */
  async function* pages<T>(path: string, query?: Query): AsyncGenerator<readonly T[]> {
    for (let page = 1, seen = 0; ; page++) {
      const call = { query: { ...query, limit: PAGE_SIZE, page }, isNullEmpty: true };
      const { data, headers } = await requestJson<T[]>(transport, address(path), call);
      if (listIn(data).length === 0) return;
      yield data;
      seen += data.length;
      const isCounted = headers.has('x-total-count') && seen >= Number(headers.get('x-total-count'));
      if (isCounted && data.length < PAGE_SIZE) return;
    }
  }

  return {
    send,
    get: (path, query) => send('GET', path, { query }),
    pages,
  };
}
