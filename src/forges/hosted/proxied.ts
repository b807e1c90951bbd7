import { Pool, ProxyAgent, fetch as fetchWith, type Dispatcher, type RequestInit as ProxiedInit } from 'undici';
import { hasErrorCode } from '../../base/errors.ts';
import { forgeError } from '../errors.ts';

const agents = new Map<string, ProxyAgent>();

/** `fetch` through a proxy. As git does, it tunnels HTTPS and hands plain HTTP over, which is all that many proxies allow. */
export function fetchThrough(proxy: URL, url: URL, request: RequestInit): Promise<Response> {
  if (!/^https?:$/.test(proxy.protocol)) {
    const hint = `name an HTTP proxy in HTTPS_PROXY, or add ${url.hostname} to NO_PROXY`;
    throw forgeError('forge-unknown', `Ratchet cannot use a proxy of the kind ${proxy.protocol}//`, hint);
  }
  const dispatcher = agents.get(proxy.href) ?? new ProxyAgent({ uri: proxy.href, proxyTunnel: false, clientFactory });
  agents.set(proxy.href, dispatcher);
  return fetchWith(url, { ...request, dispatcher } as ProxiedInit) as Promise<unknown> as Promise<Response>;
}

/** Where a proxy hangs up on a request for a tunnel, undici would ask again at once and for ever. */
function clientFactory(origin: URL, options: object): Dispatcher {
  const pool = new Pool(origin, options);
  const ask = pool.connect.bind(pool);
  const connect = (wanted: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> =>
    ask(wanted).catch((error: unknown) => {
      throw hasErrorCode(error, 'UND_ERR_SOCKET') ? new Error('the connection was closed') : error;
    });
  return Object.assign(pool, { connect });
}
