import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import { request as secureRequest } from 'node:https';
import { connect, isIPv6, type Socket } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import type { Env } from '../base/host.ts';
import { firstLine } from '../base/text.ts';
import { allows, parseHostRule, upstreamFor, type HostRule } from './hosts.ts';

/** Each costs Ratchet two file descriptors. Package managers open a few hundred at most. */
const MAX_CONNECTIONS = 1000;
const MAX_NAMED_HOSTS = 50;

export interface ProxyOptions {
  readonly socketPath: string;
  readonly rules: readonly HostRule[];
  /** The user's environment, for a proxy of their own that ours must go through. */
  readonly env: Env;
  /** Called once for each of the first hosts that are refused. */
  readonly onBlocked: (host: string) => void;
}

/** The only way out of a sandbox: an HTTP proxy on a Unix socket that connects to allowed hosts. Returns its closer. */
export async function startProxy({ socketPath, rules, env, onBlocked }: ProxyOptions): Promise<() => void> {
  const sockets = new Set<Duplex>();
  const track = <S extends Duplex>(socket: S): S => {
    sockets.add(socket);
    return socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket));
  };
  const named = new Set<string>();
  const reach = async (target: string): Promise<Socket | 403 | 502> => {
    const { host, port = 80 } = parseHostRule(target);
    if (allows(rules, host, port)) return dial(host, port, env).then(track, () => 502);
    const name = port === 80 || port === 443 ? host : `${host}:${port}`;
    if (!named.has(name) && named.size < MAX_NAMED_HOSTS) {
      named.add(name);
      onBlocked(firstLine(name));
    }
    return 403;
  };

  const tunnel = async (incoming: IncomingMessage, client: Duplex, head: Buffer): Promise<void> => {
    const server = await reach(incoming.url ?? '');
    if (typeof server === 'number') return void client.end(`HTTP/1.1 ${server} ${REFUSALS[server]}\r\n\r\n`);
    client.write('HTTP/1.1 200 Connected\r\n\r\n');
    server.write(head);
    pipeline(client, server, client, () => server.destroy());
  };
  const forward = async (incoming: IncomingMessage, response: ServerResponse): Promise<void> => {
    const url = URL.canParse(incoming.url ?? '') ? new URL(incoming.url ?? '') : undefined;
    const server = url ? await reach(url.origin) : 403;
    if (typeof server === 'number') return void response.writeHead(server).end(REFUSALS[server]);
    const { method, headers } = incoming;
    const path = `${url?.pathname}${url?.search}`;
    const outgoing = request({ method, path, headers, createConnection: () => server }, (answer) => {
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => server.destroy());
    });
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  };

  const proxy = createServer({ requestTimeout: 0 })
    .on('connection', track)
    .on('request', (incoming, response) => void forward(incoming, response).catch(() => response.destroy()))
    .on('connect', (incoming, client, head) => void tunnel(incoming, client, head).catch(() => client.destroy()))
    .listen(socketPath);
  proxy.maxConnections = MAX_CONNECTIONS;
  await once(proxy, 'listening');
  return () => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  };
}

const REFUSALS = { 403: 'Blocked by Ratchet: add the host to network.allow', 502: 'The host cannot be reached' };

async function dial(host: string, port: number, env: Env): Promise<Socket> {
  const upstream = upstreamFor(host, env);
  if (!upstream) {
    const socket = connect({ host, port, allowHalfOpen: true });
    await once(socket, 'connect');
    return socket;
  }
  const login = `${decodeURIComponent(upstream.username)}:${decodeURIComponent(upstream.password)}`;
  const headers = upstream.username ? { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` } : {};
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const ask = upstream.protocol === 'https:' ? secureRequest : request;
  const asked = ask(upstream.origin, { method: 'CONNECT', path, headers });
  const [answer, socket, head] = (await once(asked.end(), 'connect')) as [IncomingMessage, Socket, Buffer];
  if (answer.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy answered ${answer.statusCode}`);
  }
  socket.unshift(head);
  return socket;
}
