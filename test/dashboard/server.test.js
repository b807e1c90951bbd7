import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { offer } from '../../src/index.ts';
import { storeTable } from '../../src/redteam/stored.ts';
import { runLink } from '../../src/search/links.ts';
import { ratchet, startRatchet } from '../support/cli.js';
import { recordRun, serve } from '../support/dashboard.js';
import { ADD_TASK, BUGGY, FIX, SOUND } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

const RUN = '20260301-100000-aaaa';

describe('access', () => {
  test('gives no data and takes no decision without the token, at another host or from another site', async () => {
    const repo = makeRepo(SOUND);
    recordRun(repo, RUN, { statement: 'A private task' });
    const { ask, port, token } = await serve(repo);
    const reads = [
      'overview',
      'queue',
      'trends',
      'redteam',
      'runs',
      `runs/${RUN}`,
      `runs/${RUN}/1`,
      `runs/${RUN}/1/review`,
    ];
    const decisions = [`runs/${RUN}/approve`, `runs/${RUN}/reject`, 'items/1/approve', 'items/1/reject'];
    const refused = [
      [401, { authorization: '' }],
      [401, { authorization: `Bearer ${token.slice(1)}` }],
      [403, { host: `other.example:${port}` }],
      [403, { host: `127.0.0.1.other.example:${port}` }],
      [403, { origin: 'http://other.example' }],
      [403, { origin: `http://127.0.0.1:${port + 1}` }],
      [403, { origin: 'null' }],
    ];
    for (const path of [...reads, ...decisions]) {
      const body = decisions.includes(path) ? { commit: repo.base, reason: 'no' } : undefined;
      for (const [status, headers] of refused)
        expect([path, headers, (await ask(`/api/${path}`, { headers, body })).status]).toEqual([path, headers, status]);
    }
    for (const path of reads) expect([path, (await ask(`/api/${path}`)).status]).toEqual([path, 200]);
    expect((await ask(`/api/runs/${RUN}`)).body).toMatchObject({ title: 'A private task', decision: null });
  });

  test('serves the page alone without the token, under a policy that allows nothing from elsewhere', async () => {
    const { ask, token } = await serve(makeRepo(SOUND));
    const { status, body, headers } = await ask('/', { headers: { authorization: '' } });
    expect([status, body.includes('main.js'), body.includes(token)]).toEqual([200, true, false]);
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'.*frame-ancestors 'none'/);
    expect(headers['content-security-policy']).not.toMatch(/unsafe|https?:|\*/);
    expect((await ask('/', { headers: { host: 'other.example' } })).status).toBe(403);
    for (const path of ['/..%2fbuild-id', '/../build-id', '/api/runs/..%2f..', '/%'])
      expect((await ask(path)).status).toBe(404);
  });

  test('answers at dashboard_url too, which links then name', async () => {
    const { ask } = await serve(makeRepo({ 'ratchet.yaml': 'dashboard_url: https://Ratchet.example/\n' }));
    const headers = { host: 'ratchet.example', origin: 'https://ratchet.example' };
    expect((await ask('/api/overview', { headers })).status).toBe(200);
    expect(runLink(RUN, { dashboard_url: headers.origin })).toBe(`https://ratchet.example/#/runs/${RUN}`);
    expect(runLink(RUN)).toBe(`http://127.0.0.1:7282/#/runs/${RUN}`);
  });
});

describe('the command', () => {
  test('prints its URL on one line, and ends cleanly on a signal', async () => {
    const { child, done } = startRatchet(makeRepo(SOUND), ['dashboard', '--port', '0', '--json']);
    onTestFinished(() => child.kill('SIGKILL'));
    const [line] = await once(createInterface(child.stdout), 'line');
    const { url, port } = JSON.parse(line);
    expect(url).toMatch(new RegExp(`^http://127\\.0\\.0\\.1:${port}/\\?token=[\\da-f]{48}$`));
    expect((await fetch(url)).status).toBe(200);
    child.kill('SIGINT');
    expect((await done).status).toBe(0);
  });

  test('refuses a taken port that was asked for, and steps aside from one that was not', async () => {
    const first = await serve(makeRepo(SOUND));
    const repo = makeRepo({ 'ratchet.yaml': `dashboard_url: http://127.0.0.1:${first.port}\n` });
    const refused = await ratchet(repo, ['dashboard', '--port', String(first.port), '--json']);
    expect([refused.status, refused.json.error.code]).toEqual([2, 'port-unavailable']);
    const second = await serve(repo, { port: undefined });
    expect([second.takenPort, second.token === first.token]).toEqual([first.port, false]);
  });
});

describe('decisions', () => {
  test('an approval lands the commit that it names, and no other', async () => {
    const repo = makeRepo(BUGGY);
    const from = repo.commit(FIX);
    repo.git('reset', '--hard', repo.base);
    const { run, commit } = await offer({ repo: repo.root, env: repo.env, task: ADD_TASK, base: repo.base, from });
    const { ask } = await serve(repo);
    expect((await ask(`/api/runs/${run}/review`)).body).toMatchObject({
      commit,
      chain: { intact: true },
      files: [{ path: 'src/maths.js', added: 1, removed: 1 }],
    });
    const codeOf = async (verb, body) => (await ask(`/api/runs/${run}/${verb}`, { body })).body.error?.code;
    for (const body of [{}, 'no JSON', 'null', { commit: commit.slice(0, 7) }])
      expect(await codeOf('approve', body)).toBe('bad-request');
    expect(await codeOf('reject', { reason: ' ' })).toBe('bad-request');
    expect(await codeOf('approve', { commit: repo.base })).toBe('other-commit');
    expect(repo.git('rev-parse', 'main')).toBe(repo.base);
    expect(await codeOf('approve', { commit })).toBeUndefined();
    expect(repo.git('rev-parse', 'main')).toBe(commit);
    expect(await codeOf('reject', { reason: 'late' })).toBe('already-decided');
  });

  test('a run of the queue is decided only as its item', async () => {
    const repo = makeRepo(SOUND);
    recordRun(repo, '20260301-100000-item7-aaaa', { stop: { reason: 'question', message: 'Which?' } });
    const { ask } = await serve(repo);
    const { body } = await ask('/api/runs/20260301-100000-item7-aaaa/reject', { body: { reason: 'no' } });
    expect(body.error.hint).toContain('#7');
    expect((await ask('/api/overview')).body.waiting).toEqual([]);
  });
});

describe('reading', () => {
  test('lists what waits for a person, and damage, and sends nothing again until a run changes', async () => {
    const repo = makeRepo(SOUND);
    const stop = { reason: 'question', message: '\u001B[31mWhich one?' };
    recordRun(repo, RUN, { statement: 'Asks', stop });
    recordRun(repo, '20260301-110000-bbbb', { statement: 'Killed', stop: null });
    repo.write({ '.git/ratchet/runs/20260301-120000-cccc/journal.jsonl': 'rubbish\n' });
    const { ask } = await serve(repo);
    const first = await ask('/api/overview');
    expect(first.body).toMatchObject({
      waiting: [{ note: 'Which one?' }, { status: 'interrupted' }],
      damaged: [{ run: '20260301-120000-cccc' }],
    });
    const again = () => ask('/api/overview', { headers: { 'if-none-match': first.headers.etag } });
    expect((await again()).status).toBe(304);
    recordRun(repo, '20260301-130000-dddd', { statement: 'Asks' });
    expect((await again()).body.waiting).toMatchObject([{ title: 'Killed' }]);
  });

  test('gives the stored red-team table, and never takes a damaged or later one for none', async () => {
    const repo = makeRepo(SOUND);
    const { ask } = await serve(repo);
    const tables = async () => (await ask('/api/redteam')).body;
    expect(await tables()).toEqual([]);
    await storeTable(`${repo.root}/.git/ratchet`, { at: '2026-03-01', target: 'project', rows: [] });
    await storeTable(`${repo.home}/.local/state/ratchet`, { at: '2026-03-02', target: 'battery', rows: [] });
    expect(await tables()).toMatchObject([{ target: 'battery' }, { target: 'project' }]);
    for (const [content, code] of [
      ['{"version":1,"ta', 'state-damaged'],
      ['null', 'state-damaged'],
      ['{"version":2}', 'state-too-new'],
    ]) {
      repo.write({ '.git/ratchet/redteam.json': content });
      expect((await tables()).error.code).toBe(code);
    }
  });
});
