import { RatchetError, messageOf } from '../../base/errors.ts';
import { MIB, decodeText } from '../../base/files.ts';
import type { Env } from '../../base/host.ts';
import { firstBytes } from '../../base/streams.ts';
import { parseHostRule, upstreamFor } from '../../sandbox/hosts.ts';
import { forgeError } from '../errors.ts';

const TIMEOUT_MS = 60_000;
const MAX_REDIRECTS = 3;
/** A full page of the longest texts that GitHub allows is 25 MiB. */
const MAX_ANSWER_BYTES = 32 * MIB;

export interface Server {
  readonly origin: string;
  readonly authorization: string;
  readonly signal: AbortSignal;
  /** Where the user's proxy is named. */
  readonly env?: Env | undefined;
}

export interface Call {
  readonly method?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: string | Buffer | FormData | undefined;
  /** A POST is never sent twice, unless a second one would change nothing. */
  readonly isRepeatable?: boolean | undefined;
  /** Whether the answer `null` stands for an empty list, as it can from a server written in Go. */
  readonly isNullEmpty?: boolean | undefined;
}

export interface Answer {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

/** A request that got no answer. `unsent`: it never reached the server. The others may have been carried out. */
export interface Silence {
  readonly kind: 'unsent' | 'cut' | 'timeout';
  readonly cause: string;
}

const UNSENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

/** One request and its answer, in bounded time and memory. The token goes to the server's own origin alone. */
export async function exchange(server: Server, address: string, call: Call): Promise<Answer | Silence> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  let proxy: URL | undefined;
  try {
    const url = new URL(address);
    proxy = upstreamFor(parseHostRule(url.host).host, server.env ?? {}, url.protocol.slice(0, -1));
    return await follow({ ...server, signal: AbortSignal.any([server.signal, timeout]) }, proxy, url, call);
  } catch (error) {
    server.signal.throwIfAborted();
    if (error instanceof RatchetError) throw error;
    const way = proxy ? `, through the proxy ${proxy.host}` : '';
    // Asking the timeout also keeps it alive: Node may collect one that only `AbortSignal.any` holds.
    if (timeout.aborted) return { kind: 'timeout', cause: `no answer in ${TIMEOUT_MS / 1000} s${way}` };
    const cause = rootOf(error);
    const { code = '' } = cause as NodeJS.ErrnoException;
    // Where a name has several addresses and all refuse, the error has only a code.
    return { kind: UNSENT.includes(code) ? 'unsent' : 'cut', cause: (messageOf(cause) || code) + way };
  }
}

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootOf(error.cause) : error;
}

/** Redirects keep their method, where `fetch` would turn a write into a read. */
async function follow(
  { origin, authorization, signal }: Server,
  proxy: URL | undefined,
  asked: URL,
  call: Call,
): Promise<Answer> {
  const request = { method: call.method, headers: { ...call.headers, authorization }, body: call.body, signal };
  const send = proxy ? (await import('./proxied.ts')).fetchThrough.bind(undefined, proxy) : fetch;
  for (let url = asked, redirects = 0; ; redirects++) {
    if (url.origin !== origin) {
      const hint = 'check the token; if the forge has moved, mend the git remote and `url:` in ratchet.yaml';
      throw forgeError('forge-untrusted', `${origin} sends Ratchet on to ${url.origin}`, hint);
    }
    const response = await send(url, { ...request, redirect: 'manual' });
    const answer = { status: response.status, headers: response.headers, text: await textOf(response, asked) };
    const next = [301, 302, 307, 308].includes(answer.status) && answer.headers.get('location');
    if (!next || redirects === MAX_REDIRECTS) return answer;
    url = new URL(next, url);
    // A renamed repository keeps its numbers. An issue that was moved belongs to another, which must not be written to.
    if (issueIn(url) !== issueIn(asked)) return { ...answer, status: 410, text: 'it has moved to another repository' };
  }
}

function issueIn({ pathname }: URL): string | undefined {
  return /\/issues\/(\d+)(\/\D.*)?$/.exec(pathname)?.[1];
}

async function textOf({ body }: Response, url: URL): Promise<string> {
  const bytes = await firstBytes(body, MAX_ANSWER_BYTES + 1);
  if (bytes.length <= MAX_ANSWER_BYTES) return decodeText(bytes);
  const message = `${url.origin}${url.pathname} answers with more than ${MAX_ANSWER_BYTES / MIB} MiB`;
  throw forgeError('forge-refused', message, 'check `url:` in ratchet.yaml, or shorten that thread');
}
