import { once } from 'node:events';
import { spawn } from 'node:child_process';
import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sync } from '../../src/index.ts';
import { mcpServer } from '../../src/mcp/server.ts';
import { RATCHET } from '../support/cli.js';
import { SOUND, source, testFile } from '../support/maths.js';
import { at, textIn } from '../support/own-agent.js';
import { makeRepo } from '../support/repos.js';

async function connect(repo, clientOptions) {
  const client = new Client({ name: 'test', version: '1' }, clientOptions);
  const args = [RATCHET, 'mcp', '--repo', repo.root];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: repo.env, cwd: repo.home }));
  onTestFinished(() => client.close());
  const raw = (name, input, options) =>
    client.callTool({ name, arguments: input ?? {} }, { timeout: 120_000, ...options });
  return { client, raw, call: async (...call) => JSON.parse((await raw(...call)).content[0].text) };
}

test('an agent takes an item as far as review, and has no tool to go further', async () => {
  const plan = '---\ntitle: Double\n---\n\n## Acceptance criteria\n\n- [ ] It doubles\n';
  const repo = makeRepo({ ...SOUND, 'plan/0001-double.md': plan });
  await sync(at(repo));
  const { client, call } = await connect(repo);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['verify', 'status', 'next', 'submit', 'report', 'docs']);

  const { item } = await call('next');
  expect(item).toMatchObject({ slug: '0001-double', criteria: ['It doubles'] });
  repo.git('switch', '--quiet', '--create', item.branch, item.from);
  expect(await call('submit', { summary: 'Done, all green' })).toMatchObject({ handedOff: null });

  repo.write({
    'src/maths.js': source({ more: 'exports.double = (n) => n * 2;\n' }),
    'test/double.test.js': testFile({ doubles: 'assert.equal(maths.double(4), 8);' }),
  });
  const stages = [];
  const verdict = await call('verify', {}, { onprogress: ({ message }) => stages.push(message) });
  expect(verdict).toMatchObject({ outcome: 'green', proof: ['test/double.test.js::doubles'] });
  expect(stages).toContain('regressions');
  expect(await call('submit')).toMatchObject({ outcome: 'green', handedOff: expect.any(Object) });
  expect((await call('status')).items).toMatchObject([{ slug: '0001-double', state: 'in-review' }]);
  expect(await call('status', { item: 1 })).toMatchObject({ pullBody: expect.stringContaining('It doubles') });
  expect(repo.git('rev-parse', 'main')).toBe(repo.base);
});

test('report and docs answer, and a fault comes back with its hint', async () => {
  const repo = makeRepo({ ...SOUND, '.gitignore': 'node_modules\n' });
  repo.write({
    'node_modules/pad/package.json': JSON.stringify({ name: 'pad', version: '2.1.0', types: 'index.d.ts' }),
    'node_modules/pad/index.d.ts': '/** Fills from the left. */\nexport function padLeft(text: string): string;\n',
  });
  const { raw, call } = await connect(repo);
  const { file } = await call('report', { text: 'Halves drift', criteria: ['They do not'] });
  expect(textIn(repo, file)).toContain('- [ ] They do not');
  expect(await call('docs', { package: 'pad', symbol: 'padLeft' })).toMatchObject({
    version: '2.1.0',
    text: expect.stringContaining('Fills from the left'),
  });
  expect(await raw('verify', { base: 'nowhere' })).toMatchObject({
    isError: true,
    structuredContent: { error: { code: 'unknown-revision', hint: expect.stringContaining('fetch') } },
  });
  const unconfined = await raw('verify', { sandbox: 'none' });
  expect(unconfined).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('sandbox') }] });
});

test('under the newest protocol too, calls sent side by side take turns, and answers hold no control', async () => {
  const { client, call } = await connect(makeRepo(SOUND), { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  expect(client.getServerCapabilities()).toEqual({ tools: { listChanged: false } });
  const reports = await Promise.all(['One', 'Two', 'Three'].map((text) => call('report', { text })));
  expect(reports.map(({ name }) => name)).toEqual(['0001-one', '0002-two', '0003-three']);
  expect((await call('verify', { base: 'a\u001B[2J\u202Eb' })).error.message).toBe('there is no commit "ab"');
});

test('a stage that lasts is reported again and again, until the call is cancelled', async () => {
  const { root, env } = makeRepo({ ...SOUND, 'ratchet.yaml': 'checks: { test: sleep 1000 }' });
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await mcpServer({ repo: root, env }).connect(far);
  await client.connect(near);
  onTestFinished(() => client.close());
  const [cancel, told] = [new AbortController(), []];
  const onprogress = ({ message }) => {
    told.push(message);
    if (told.filter((stage) => stage === message).length === 3) cancel.abort();
    else vi.advanceTimersByTime(10_000);
  };
  const options = { signal: cancel.signal, onprogress, timeout: 120_000 };
  await expect(client.callTool({ name: 'verify', arguments: {} }, options)).rejects.toThrow(/abort/i);
  // This one's turn comes once the cancelled call has stopped.
  await client.callTool({ name: 'report', arguments: { text: 'Next' } }, { timeout: 120_000 });
  expect(vi.getTimerCount()).toBe(0);
});

test('the server ends when its client leaves', async () => {
  const { root, env } = makeRepo(SOUND);
  const server = spawn(process.execPath, [RATCHET, 'mcp'], { cwd: root, env });
  onTestFinished(() => void server.kill());
  server.stdin.end();
  expect(await once(server, 'close')).toEqual([0, null]);
});
