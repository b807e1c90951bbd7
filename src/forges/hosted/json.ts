import { forgeError } from '../errors.ts';
import type { Call, Transport } from './transport.ts';

/** More than any list that Ratchet can work with. */
const MAX_PAGES = 1000;

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

export interface JsonCall extends Call {
  readonly query?: Query;
  readonly json?: unknown;
}

export async function requestJson<T>(
  transport: Transport,
  address: string,
  { query = {}, json, ...call }: JsonCall = {},
): Promise<{ data: T; headers: Headers }> {
  const url = new URL(address);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, String(value));
  const content = json !== undefined && { 'content-type': 'application/json' };
  const headers = { accept: 'application/json', ...content, ...call.headers };
  const response = await transport(url.href, { ...call, headers, body: call.body ?? JSON.stringify(json) });
  const text = await response.text();
  try {
    return { data: (text ? JSON.parse(text) : undefined) as T, headers: response.headers };
  } catch (error) {
    const hint = 'check `kind:` and `url:` in ratchet.yaml, and the token';
    throw forgeError('forge-refused', `${address} did not answer with JSON`, hint, { cause: error });
  }
}

/** Every entry of every page, or of the pages up to one that holds an entry which is `enough`. */
export async function collect<T>(pages: AsyncIterable<readonly T[]>, isEnough?: (entry: T) => boolean): Promise<T[]> {
  const found: (readonly T[])[] = [];
  for await (const page of pages) {
    if (found.push(page) > MAX_PAGES) {
      throw forgeError(
        'forge-refused',
        `a list has more than ${MAX_PAGES} pages`,
        'keep the board in a smaller repository',
      );
    }
    if (isEnough && page.some(isEnough)) break;
  }
  return found.flat();
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${btoa(`${user}:${password}`)}`;
}

export function optionalMs(time: string | null | undefined): number | undefined {
  return time ? Date.parse(time) : undefined;
}
