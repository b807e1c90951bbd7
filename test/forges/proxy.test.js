import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { transportTo } from '../../src/forges/hosted/transport.ts';
import { upstreamFor } from '../../src/sandbox/hosts.ts';
import { makeRepo } from '../support/repos.js';
import { forgeOf, skipWaits } from './support.js';

// Every name is loopback here, so no request can leave the machine.
beforeEach(() => {
  const { lookup } = dns;
  const spy = vi.spyOn(dns, 'lookup').mockImplementation((_name, ...rest) => lookup('127.0.0.1', ...rest));
  return () => spy.mockRestore();
});

/** A forge, or a proxy that answers in the forge's place. `tunnel` is what it does with a CONNECT. */
async function listening(tunnel) {
  const seen = [];
  const answer = async (request, response) => {
    seen.push({ url: request.url, ...request.headers, body: await text(request) });
    response.end('{"default_branch":"main","defaultBranch":"refs/heads/main"}');
  };
  const server = createServer((request, response) => void answer(request, response));
  server.on('connect', ({ url, headers }, socket) => tunnel(socket, seen.push({ url, ...headers })));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, port: server.address().port };
}

const ask = (origin, env, call) =>
  transportTo({ origin, authorization: 'token dummy', signal: new AbortController().signal, env })(`${origin}/a`, call);

test.each(['gitea', 'github', 'azure'])('%s is reached through the proxy, with its login', async (kind) => {
  const [forge, proxy, checkout] = [await listening(), await listening(), makeRepo({ 'a.txt': '' })];
  const url = `http://forge.test:${forge.port}`;
  checkout.git('remote', 'add', 'origin', `${url}/team/app.git`);
  const env = { RATCHET_FORGE_TOKEN: 'dummy', HTTP_PROXY: `me:a%40b@127.0.0.1:${proxy.port}` };
  const { host } = await forgeOf(checkout, { forge: { kind, url, repo: 'team/app' } }, env);
  expect(await host.defaultBranch()).toBe('main');
  expect(forge.seen).toEqual([]);
  expect(proxy.seen).toMatchObject([
    { url: expect.stringContaining(url), 'proxy-authorization': `Basic ${btoa('me:a@b')}` },
  ]);
});

test('an attachment goes through it whole', async () => {
  const [proxy, body] = [await listening(), new FormData()];
  body.append('attachment', new Blob(['picture']), 'page.png');
  await ask('http://forge.test', { http_proxy: `127.0.0.1:${proxy.port}` }, { method: 'POST', body });
  expect(proxy.seen[0].body).toMatch(/filename="page.png"[^]*picture/);
});

test('loopback and the hosts in NO_PROXY are reached directly', async () => {
  const [forge, proxy] = [await listening(), await listening()];
  const env = { HTTP_PROXY: `http://127.0.0.1:${proxy.port}`, NO_PROXY: 'other.test, .inner.test' };
  for (const host of ['127.0.0.1', 'localhost', 'git.inner.test']) await ask(`http://${host}:${forge.port}`, env);
  expect([forge.seen.length, proxy.seen]).toEqual([3, []]);
});

test.each([
  ['refuses', (socket) => socket.end('HTTP/1.1 407 Who?\r\n\r\n'), /407.*through the proxy 127/],
  ['hangs up', (socket) => socket.destroy(), /through the proxy 127/],
])('HTTPS is tunnelled, and a proxy that %s is named without its password', async (_name, tunnel, message) => {
  skipWaits();
  const proxy = await listening(tunnel);
  const env = { HTTPS_PROXY: `http://me:private@127.0.0.1:${proxy.port}` };
  const error = await ask('https://forge.test', env).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'forge-unreachable', message: expect.stringMatching(message) });
  expect(error.message).not.toContain('private');
  expect(proxy.seen.map(({ url, authorization }) => [url, authorization])).toEqual(
    Array(4).fill(['forge.test:443', undefined]),
  );
});

test('NO_PROXY covers exactly the addresses of a range', () => {
  const isDirect = (host, entry) => !upstreamFor(host, { https_proxy: 'proxy.test', no_proxy: `a.invalid, ${entry},` });
  const ranges = fc.property(fc.nat(255), fc.nat(255), fc.nat(8), (start, last, bits) => {
    const isWithin = start >> (8 - bits) === last >> (8 - bits);
    expect(isDirect(`192.0.2.${last}`, `192.0.2.${start}/${24 + bits}`)).toBe(isWithin);
  });
  fc.assert(ranges, { seed: 1 });
});
