import { systemClock } from '../../base/clock.ts';
import { RatchetError, hasErrorCode, messageOf } from '../../base/errors.ts';
import { firstLine } from '../../base/text.ts';
import { forgeError } from '../errors.ts';
import { Refusal } from './refusal.ts';

const REQUEST_TIMEOUT_MS = 60_000;
const RETRY_DELAYS_MS = [250, 1000, 4000];
const MAX_REDIRECTS = 3;
/** A quota is renewed within the hour. */
const MAX_RATE_WAIT_MS = 65 * 60_000;
const MAX_RATE_WAITS = 10;
const MAX_CACHED_ANSWERS = 2000;

export interface Server {
  readonly origin: string;
  readonly authorization: string;
  readonly signal: AbortSignal;
}

export interface Call {
  readonly method?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: string | Buffer | FormData | undefined;
  /** A POST is never sent twice, unless a second one would change nothing. */
  readonly isRepeatable?: boolean | undefined;
}

export type Transport = (url: string, call?: Call) => Promise<Response>;

interface Answer {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

/**
 * A `fetch` that keeps the token on one server, asks conditionally where it has an ETag, waits out rate limits and
 * retries what is safe to retry. It resolves only on success.
 */
export function transportTo(server: Server): Transport {
  const cache = new Map<string, Answer>();
  return async (url, call = {}) => {
    const isRead = (call.method ?? 'GET') === 'GET';
    const cached = isRead ? cache.get(url) : undefined;
    const etag = cached?.headers.get('etag');
    const headers = { ...call.headers, authorization: server.authorization, ...(etag && { 'if-none-match': etag }) };
    const fresh = await persist(server, url, { ...call, headers });
    const answer = fresh.status === 304 && cached ? cached : fresh;
    if (answer.status >= 300) throw refusalOf(server, url, call, answer);
    if (isRead && answer.headers.has('etag') && !mayGainPage(url, answer)) {
      cache.delete(url);
      cache.set(url, answer);
      if (cache.size > MAX_CACHED_ANSWERS) cache.delete(cache.keys().next().value ?? url);
    }
    return Object.defineProperty(new Response(answer.text || null, answer), 'url', { value: url });
  };
}

/** An ETag covers a page's entries and not its links, so a full last page stays the same when another follows it. */
function mayGainPage(url: string, { headers, text }: Answer): boolean {
  const query = new URL(url).searchParams;
  if (query.get('direction') === 'desc' || headers.get('link')?.includes('rel="next"')) return false;
  return text.startsWith('[') && (JSON.parse(text) as unknown[]).length === Number(query.get('per_page') ?? -1);
}

async function persist(server: Server, url: string, call: Call): Promise<Answer> {
  const delaysMs = [...RETRY_DELAYS_MS];
  const isRepeatable = call.isRepeatable ?? call.method !== 'POST';
  for (let waits = 0, waitedMs = 0; ;) {
    const answer = await send(server, url, call);
    let delayMs = answer instanceof Error ? undefined : rateLimitMs(answer);
    if (delayMs !== undefined) {
      if (++waits > MAX_RATE_WAITS || (waitedMs += delayMs) > MAX_RATE_WAIT_MS) {
        const message = `${server.origin} limits this token until ${new Date(systemClock.wallMs() + delayMs).toISOString()}`;
        throw forgeError('forge-rate-limited', message, 'try again then, with fewer workers on one token');
      }
    } else if (answer instanceof Error || answer.status >= 500) {
      delayMs = isRepeatable || hasErrorCode(answer, 'ECONNREFUSED') ? delaysMs.shift() : undefined;
      if (delayMs === undefined) {
        const cause = answer instanceof Error ? answer.message : `status ${answer.status}: ${reasonOf(server, answer)}`;
        const hint = 'check the address and the network, then run the command again';
        throw forgeError('forge-unreachable', `${describe(url, call)} failed: ${cause}`, hint);
      }
    } else return answer;
    await systemClock.sleep(delayMs, server.signal);
  }
}

/** One exchange, or the network's fault. Redirects keep their method, where `fetch` would turn a write into a read. */
async function send(server: Server, address: string, { method, headers, body }: Call): Promise<Answer | Error> {
  const timeout = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const signal = AbortSignal.any([server.signal, timeout]);
  try {
    for (let url = new URL(address), redirects = 0; ; redirects++) {
      if (url.origin !== server.origin) {
        const hint = 'if the forge has moved, mend the git remote and `url:` in ratchet.yaml';
        throw forgeError('forge-untrusted', `${server.origin} sends Ratchet on to ${url.origin}`, hint);
      }
      const response = await fetch(url, { method, headers, body, signal, redirect: 'manual' });
      const answer = { status: response.status, headers: response.headers, text: await response.text() };
      const next = [301, 302, 307, 308].includes(answer.status) && answer.headers.get('location');
      if (!next || redirects === MAX_REDIRECTS) return answer;
      url = new URL(next, url);
    }
  } catch (error) {
    server.signal.throwIfAborted();
    if (error instanceof RatchetError) throw error;
    // Asking the timeout also keeps it alive: Node may collect one that only `AbortSignal.any` holds.
    if (timeout.aborted) return new Error(`no answer in ${REQUEST_TIMEOUT_MS / 1000} s`);
    return error instanceof Error && error.cause instanceof Error ? error.cause : new Error(messageOf(error));
  }
}

/** How long to wait, where the answer is a rate limit. A 403 has many other causes. */
function rateLimitMs({ status, headers, text }: Answer): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const serverNowMs = Date.parse(headers.get('date') ?? '') || systemClock.wallMs();
  const retryAfter = headers.get('retry-after');
  if (retryAfter)
    return Math.max(
      0,
      /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - serverNowMs || 0,
    );
  if (headers.get('x-ratelimit-remaining') === '0') {
    return Math.max(0, Number(headers.get('x-ratelimit-reset')) * 1000 - serverNowMs || 0) + 1000;
  }
  return status === 429 || /secondary rate limit/i.test(text) ? 60_000 : undefined;
}

function refusalOf(server: Server, url: string, call: Call, answer: Answer): Refusal {
  return new Refusal(describe(url, call), answer.status, reasonOf(server, answer));
}

function describe(url: string, { method = 'GET' }: Call): string {
  return `${method} ${url.split('?')[0]}`;
}

/** The forge's own words. Some quote the token that they refuse. */
function reasonOf({ authorization }: Server, { text }: Answer): string {
  const [, credential = ''] = authorization.split(' ');
  const password = authorization.startsWith('Basic') ? atob(credential).replace(/^.*?:/, '') : credential;
  const words = [...text.matchAll(/"message":\s*"((?:[^"\\]|\\.)*)"/g)].map(
    ([, said]) => JSON.parse(`"${said}"`) as string,
  );
  const reason = words.join(': ') || (text.trimStart().startsWith('<') ? 'a web page' : text);
  return firstLine(reason.replaceAll(credential, '***').replaceAll(password, '***').replace(/\s+/g, ' '), 300);
}
