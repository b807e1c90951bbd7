import { Octokit } from '@octokit/core';
import { paginateRest, type PaginateInterface } from '@octokit/plugin-paginate-rest';
import { systemClock } from '../../base/clock.ts';
import { RatchetError } from '../../base/errors.ts';
import { takeTurns } from '../../base/turns.ts';
import type { Connection } from '../adapter.ts';
import type { Call } from '../hosted/exchange.ts';
import { collect } from '../hosted/json.ts';
import { transportTo, type Transport } from '../hosted/transport.ts';

/** GitHub's own servers ask for a second between writes. An Enterprise Server has no such limit unless it is set. */
const WRITE_GAP_MS = 1000;

/** Lists lag behind writes by seconds. */
export const LAG_MS = 60_000;

/** Each of these POSTs leaves the same state however often it is sent. */
const REPEATABLE = /\/(labels|graphql)$/;

/** Later versions leave out fields that Ratchet reads. */
const VERSION = { 'x-github-api-version': '2022-11-28' };

export interface Api {
  readonly octokit: Octokit & { paginate: PaginateInterface };
  /** The parameters that name the repository, and the same for a list. */
  readonly at: { readonly owner: string; readonly repo: string };
  readonly all: Api['at'] & { readonly per_page: number };
}

export function isCloud({ hostname }: URL): boolean {
  return hostname === 'github.com' || hostname.endsWith('.ghe.com');
}

export function githubApi({ url, repo: fullName, token, signal, env }: Connection): Api {
  const site = new URL(url);
  const baseUrl = isCloud(site) ? `https://api.${site.host}` : `${url}/api/v3`;
  const direct = transportTo({ origin: new URL(baseUrl).origin, authorization: `Bearer ${token}`, signal, env });
  const transport = isCloud(site) ? paced(direct, signal) : direct;
  const fetch = async (address: string, call: Call): Promise<Response> => {
    const isRepeatable = REPEATABLE.test(address) || undefined;
    const reply = await transport(address, { ...call, headers: { ...call.headers, ...VERSION }, isRepeatable });
    const headers = { link: reply.headers.get('link') ?? '', 'content-type': 'application/json' };
    return Object.defineProperty(new Response(reply.text, { headers }), 'url', { value: address });
  };
  const silent = (): void => undefined;
  const log = { debug: silent, info: silent, warn: silent, error: silent };
  const octokit = new (Octokit.plugin(paginateRest))({ baseUrl, userAgent: 'ratchet', log, request: { fetch, log } });
  octokit.hook.error('request', (error) => {
    // Octokit wraps whatever its `fetch` throws.
    signal.throwIfAborted();
    throw error.cause instanceof RatchetError ? error.cause : error;
  });
  const [owner = '', repo = ''] = fullName.split('/');
  return { octokit, at: { owner, repo }, all: { owner, repo, per_page: 100 } };
}

function paced(transport: Transport, signal: AbortSignal): Transport {
  const inTurn = takeTurns();
  let lastMs = -WRITE_GAP_MS;
  return async (url, call) => {
    if (call?.method !== 'GET') {
      await inTurn(async () => {
        await systemClock.sleep(Math.max(0, lastMs + WRITE_GAP_MS - systemClock.elapsedMs()), signal);
        lastMs = systemClock.elapsedMs();
      });
    }
    return transport(url, call);
  };
}

/** `collect`, for Octokit's pages. Its own `paginate` would follow links without end. */
export function gather<Raw, T>(
  pages: AsyncIterable<{ data: Raw[] }>,
  read: (raw: Raw) => T,
  isEnough?: (entry: T) => boolean,
): Promise<T[]> {
  async function* entries(): AsyncGenerator<Raw[]> {
    for await (const { data } of pages) yield data;
  }
  return collect(entries(), read, isEnough);
}
