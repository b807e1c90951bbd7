// Every adapter, against a server on loopback that is dead, hangs or talks nonsense.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { adapter as azure } from '../../src/forges/azure/index.ts';
import { escaped, textOf } from '../../src/forges/azure/text.ts';
import { adapter as gitea } from '../../src/forges/gitea/index.ts';
import { adapter as github } from '../../src/forges/github/index.ts';
import { collect } from '../../src/forges/hosted/json.ts';
import { reasonOf } from '../../src/forges/hosted/refusal.ts';
import { transportTo } from '../../src/forges/hosted/transport.ts';
import { parseRecord } from '../../src/forges/local/records.ts';
import { skipWaits } from './support.js';

const TOKEN = 'dummy/t0ken';
const COMMIT = 'a'.repeat(40);
const DRAFT = { title: 'One', body: '', labels: [] };

/** Calls whose result would mislead if it were empty or made up. */
const QUESTIONS = [
  ({ board }) => board.items(),
  ({ board }) => board.item(1),
  ({ board }) => board.self(),
  ({ board }) => board.canWrite('person'),
  ({ board }) => board.comments(1),
  ({ board }) => board.createItem(DRAFT),
  ({ board }) => board.addComment(1, 'Hello'),
  ({ host }) => host.defaultBranch(),
  ({ host }) => host.pulls(),
  ({ host }) => host.reviews(1),
  ({ host }) => host.statuses(COMMIT),
  ({ host }) => host.ensureMerged({ id: 1, head: COMMIT }),
];

async function serving(adapter, answer) {
  const seen = [];
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    seen.push(request.method);
    answer(response, request);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const signal = new AbortController().signal;
  return { seen, url, ...adapter.connect({ url, repo: 'team/app', token: TOKEN, signal }) };
}

describe.each(Object.entries({ github, gitea, azure }))('%s', (_kind, adapter) => {
  test.each([
    [200, '', 'forge-unreachable'],
    [200, `<html>${TOKEN}`, 'forge-unreachable'],
    [200, '{"status":"ok"}', 'forge-unreachable'],
    [200, '[1]', 'forge-unreachable'],
    [203, '<html>Sign in', 'forge-denied'],
    [401, `{"message":"\\x ${TOKEN}"}`, 'forge-denied'],
  ])('the answer %i %j is an error with no token in it, and never an empty result', async (status, body, code) => {
    const forge = await serving(adapter, (response) => response.writeHead(status).end(body));
    const errors = await Promise.all(QUESTIONS.map((ask) => ask(forge).catch((error) => error)));
    expect(errors.map((error) => error?.code)).toEqual(QUESTIONS.map(() => code));
    expect(inspect(errors, { depth: 10 })).not.toContain(TOKEN);
  });

  test('a read that is cut off is tried four times, and an item is never made twice', async () => {
    skipWaits();
    const forge = await serving(adapter, (response, { method }) =>
      method === 'GET' && forge.seen.length > 4
        ? response.end('{"defaultWorkItemType":{"name":"Story"}}')
        : response.destroy(),
    );
    await expect(forge.host.defaultBranch()).rejects.toMatchObject({ code: 'forge-unreachable' });
    expect(forge.seen).toHaveLength(4);
    await expect(forge.board.createItem(DRAFT)).rejects.toMatchObject({ code: 'forge-unreachable' });
    expect(forge.seen.filter((method) => method === 'POST')).toHaveLength(1);
  });
});

test('an answer that stalls is given up after one minute', async () => {
  const minute = new AbortController();
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(minute.signal);
  onTestFinished(() => timeout.mockRestore());
  const { board } = await serving(gitea, (response) => response.write('[', () => minute.abort()));
  await expect(board.items()).rejects.toThrow(/GET .*issues failed: no answer in 60 s/);
  expect(timeout.mock.calls).toEqual([[60_000]]);
});

test('an answer with no end is cut off', async () => {
  const block = Buffer.alloc(2 ** 20, ' ');
  const endless = new Readable({ read: () => endless.push(block) });
  const { board } = await serving(gitea, (response) => endless.pipe(response));
  await expect(board.items()).rejects.toThrow('more than 32 MiB');
});

test.each([0, 1000])('pages of %i entries that never end are given up', async (length) => {
  async function* pages() {
    for (;;) yield Array.from({ length }, () => ({}));
  }
  await expect(collect(pages(), (entry) => entry)).rejects.toThrow('more than 100000 entries or 1000 pages');
});

test('a pause that a successful answer asks for is made', async () => {
  const waits = skipWaits();
  const { host } = await serving(azure, (response) =>
    response.writeHead(200, { 'retry-after': '12' }).end('{"defaultBranch":"refs/heads/main"}'),
  );
  expect([await host.defaultBranch(), waits()]).toEqual(['main', [12_000]]);
});

test('seven who ask at once share one poll', async () => {
  const { board, seen } = await serving(gitea, (response) => response.end('null'));
  expect(await Promise.all(Array.from({ length: 7 }, () => board.items()))).toEqual(Array(7).fill([]));
  expect(seen).toEqual(['GET']);
});

test('a reason is one short line without the token, however the forge quotes it', () => {
  const basic = btoa(`:${TOKEN}`);
  const words = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(TOKEN, basic)));
  const wrap = fc.constantFrom(
    (message) => message,
    (message) => JSON.stringify({ message }).replaceAll('/', String.raw`\/`),
    (message) => JSON.stringify({ message: null, errors: [null, message, { message }] }),
  );
  const property = fc.property(words, wrap, (said, wrapped) => {
    const reason = reasonOf({ authorization: `Basic ${basic}` }, { text: wrapped(said.join('')) });
    expect(reason).toMatch(/^\P{Cc}{0,300}$/u);
    for (const secret of ['t0ken', basic]) expect(reason).not.toContain(secret);
  });
  fc.assert(property, { seed: 1 });
});

test('text that is written to a work item reads back the same', () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom('<b>', '<!-- x -->', '&amp;', '&lt', '\n', '<script>', '🎉'));
  const property = fc.property(fc.array(piece), (pieces) => {
    expect(textOf(escaped(pieces.join('')))).toBe(pieces.join('').trim());
  });
  fc.assert(property, { seed: 1 });
});

test('a rate limit is waited out by the server’s own clock, however it is announced', async () => {
  const [waits, fetch] = [skipWaits(), vi.spyOn(globalThis, 'fetch')];
  onTestFinished(() => fetch.mockRestore());
  const date = (seconds) => new Date(seconds * 1000).toUTCString();
  const forms = fc.constantFrom(
    (_now, seconds) => ({ 'retry-after': seconds }),
    (now, seconds) => ({ 'retry-after': date(now + seconds) }),
    (now, seconds) => ({ 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': now + seconds - 1 }),
  );
  const server = { origin: 'http://127.0.0.1', authorization: 'token dummy', signal: new AbortController().signal };
  const times = [fc.integer({ min: 1, max: 4e9 }), fc.integer({ min: 1, max: 3600 })];
  const property = fc.asyncProperty(...times, forms, async (now, seconds, form) => {
    const answers = [{ status: 403, headers: { date: date(now), ...form(now, seconds) } }, { status: 200 }];
    fetch.mockImplementation(async () => new Response('{}', answers.shift()));
    await transportTo(server)(server.origin);
    expect(waits().at(-1)).toBe(seconds * 1000);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a record of the local board reads back at its own path, and is damage when cut or moved', () => {
  const property = fc.property(fc.integer({ min: 1, max: 99_999 }), fc.string(), fc.nat(), (id, title, cut) => {
    const [path, text] = [`items/${Math.floor(id / 100)}/${id}.json`, JSON.stringify({ item: { id, title } })];
    expect(parseRecord(path, text)).toEqual({ item: { id, title } });
    expect(() => parseRecord(path, text.slice(0, cut % text.length))).toThrow('cannot be read');
    expect(() => parseRecord(path.replace('.', '0.'), text)).toThrow('cannot be read');
  });
  fc.assert(property, { seed: 1 });
});
