import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { markerOf } from '../../src/delivery/markers.ts';
import { RATCHET, ratchet } from '../support/cli.js';
import { startGitea } from '../support/gitea.js';
import { processesWith, uniqueSleep } from '../support/processes.js';
import { alone, cloneOf, project } from '../support/queue.js';
import { makeRepo } from '../support/repos.js';
import { eventually, start } from './crash-support.js';

const SECRET = 'shared with the forge';
const WORKS = 'cat > src/briefing.txt';

let gitea;
beforeAll(async () => (gitea = await startGitea()));
afterAll(() => gitea?.stop());

async function hosted() {
  const repo = await gitea.createRepo();
  // No poll comes in time, so only a webhook can wake a server.
  makeRepo(project({ forge: repo.setting, queue: { poll_s: 3600 } })).git(
    'push',
    '--quiet',
    repo.pushUrl('owner'),
    'HEAD:main',
  );
  const env = { RATCHET_FORGE_TOKEN: gitea.tokens.bot, RATCHET_WEBHOOK_SECRET: SECRET };
  const comments = () => repo.api('person', 'GET', '/issues/1/comments');
  return {
    ...repo,
    worker: () => cloneOf(repo.pushUrl('bot'), 'worker', env),
    say: (user, body) => repo.api(user, 'POST', '/issues/1/comments', { body }),
    comments,
    markers: async () => (await comments()).flatMap(({ body }) => markerOf(body)?.split(/[ -]/)[0] ?? []),
  };
}

async function serving(user, agent) {
  const { child, ended } = start(user, [RATCHET, 'serve', '--port', '0', '--agent-cmd', agent]);
  const stopped = ended.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), stopped]);
  return new URL(line.replace('Webhooks: ', ''));
}

test('a webhook from Gitea wakes the server, and nothing that a stranger wrote reaches the agent', async () => {
  const repo = await hosted();
  const worker = repo.worker();
  const url = await serving(worker, WORKS);
  const config = { url: url.href, content_type: 'json', secret: SECRET };
  await repo.api('owner', 'POST', '/hooks', { type: 'gitea', active: true, events: ['issue_comment'], config });
  await repo.api('outsider', 'POST', '/issues', { title: 'STRANGE title', body: 'STRANGE body' });
  await repo.say('outsider', '@ratchet STRANGE command');
  await repo.say('person', '@ratchet fix it');
  await eventually(async () => (await repo.comments()).at(-1).body).toContain('its text reaches no agent');

  await repo.say('person', '@ratchet the export is empty when a filter is on. Fix it.');
  await eventually(async () => (await repo.comments()).at(-1).body).toContain('The work is in [pull request 2]');
  expect(await repo.markers()).toEqual(['result', 'status', 'result']);
  const pull = await repo.api('person', 'GET', '/pulls/2');
  expect(pull).toMatchObject({ state: 'open', title: 'the export is empty when a filter is on. Fix it.' });
  const briefing = worker.git('show', `${pull.head.sha}:src/briefing.txt`);
  expect([briefing.includes('when a filter is on'), briefing.includes('STRANGE')]).toEqual([true, false]);
});

test('a run that dies is reported by the next sweep, which needs none of its files', async () => {
  const repo = await hosted();
  await repo.api('person', 'POST', '/issues', { title: 'The export is empty' });
  await repo.say('person', '@ratchet fix it');
  const marker = uniqueSleep();
  const { child, ended } = start(repo.worker(), [RATCHET, 'work', '--once', '--agent-cmd', `exec sleep ${marker}`]);
  await eventually(() => processesWith(`sleep\0${marker}`)).toHaveLength(1);
  expect((await repo.comments()).at(-1).body).toMatch(
    /^\*\*Working\*\*[^]*\(http:\/\/127.0.0.1:7282\/#\/runs\/[\w-]+\)/,
  );
  child.kill('SIGKILL');
  await ended;
  await repo.worker().work(WORKS);
  expect(await repo.markers()).toEqual(['status', 'died', 'result']);
  // Another machine, with a key of its own.
  expect((await repo.worker().work('no-such-agent')).worked).toEqual([]);
  expect(await repo.markers()).toEqual(['status', 'died', 'result', 'unknown']);
});

test('no request and no broken agent takes the server down', async () => {
  const user = await alone({ one: {} });
  expect((await ratchet(user, ['serve', '--port', '0'])).stderr).toContain('RATCHET_WEBHOOK_SECRET is not set');
  const url = await serving({ ...user, env: { ...user.env, RATCHET_WEBHOOK_SECRET: SECRET } }, 'no-such-agent');
  const post = async (headers) => (await fetch(url, { method: 'POST', body: '{}', headers })).status;
  const signed = (secret) => ({
    'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update('{}').digest('hex')}`,
  });
  const login = (secret) => ({ authorization: `Basic ${btoa(`azure:${secret}`)}` });
  expect(await Promise.all([{}, signed('other'), login('other'), signed(SECRET), login(SECRET)].map(post))).toEqual([
    401, 401, 401, 202, 202,
  ]);

  const raw = async (text) => {
    const socket = connect(url.port, url.hostname);
    onTestFinished(() => socket.destroy());
    socket.end(text);
    return (await socket.toArray()).join('').split(' ')[1];
  };
  const head = (length) =>
    `POST /webhook HTTP/1.1\r\nHost: x\r\nX-Gitea-Signature: 0\r\nContent-Length: ${length}\r\n\r\n`;
  expect(await raw(head(1e9))).toBe('413');
  expect(await raw('\0nonsense\r\n\r\n')).toBe('400');
  await raw(`${head(100)}cut short`);
  await eventually(async () => (await fetch(new URL('/healthz', url))).json()).toEqual({
    ok: false,
    trouble: 'agent-missing',
  });
});
