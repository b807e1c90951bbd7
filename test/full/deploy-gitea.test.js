import { createHash, generateKeyPairSync } from 'node:crypto';
import { request as forward } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ratchet, startRatchet } from '../support/cli.js';
import { DEPLOY_KEY, FIXES_EXPORT, WEB_APP, deployTo, serve, startPlatform } from '../support/deploy.js';
import { startGitea } from '../support/gitea.js';
import { cloneOf } from '../support/queue.js';
import { makeRepo } from '../support/repos.js';

const WORK = ['work', '--until-idle', '--agent-cmd', FIXES_EXPORT];
const ASK = '@ratchet the export is empty when a filter is on. Fix it.';
const RATCHET_SIGNING_KEY = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
}, 240_000);
afterAll(() => gitea?.stop());

/** The web app on Gitea with one item. Workers reach Gitea through a relay, which can withhold the answer to a write. */
async function setUp(policy) {
  const [hosted, platform] = [await gitea.createRepo(), await startPlatform()];
  const relay = { onWritten: () => Promise.resolve() };
  const url = await serve((request, response) => {
    const { method, headers } = request;
    const pass = async (answer) => {
      if (method !== 'GET' && answer.statusCode < 300) await relay.onWritten(`${method} ${request.url}`);
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    };
    const onward = forward(gitea.url + request.url, { method, headers, agent: false }, (answer) => void pass(answer));
    request.pipe(onward.on('error', () => response.destroy()));
  });
  const steps = {
    static: 'node --check src/app.mjs',
    unit: 'node --test test/',
    health: 'node platform.mjs get /health',
    smoke: 'node platform.mjs get "/export?filter=ap" | grep apricot',
    end_to_end: 'exit 1',
    visual: { screenshots: ['/export?filter=ap'], paths: ['src/'] },
  };
  const settings = {
    forge: { ...hosted.setting, url },
    checks: { test: 'node --test' },
    steps,
    deploy: deployTo(platform),
  };
  const seed = makeRepo({
    ...WEB_APP,
    'ratchet.yaml': stringify({ ...settings, ...policy }),
  });
  seed.git('push', '--quiet', hosted.pushUrl('person'), 'main');
  const newMachine = () => {
    const clone = cloneOf(hosted.pushUrl('bot'), 'bot', {
      RATCHET_FORGE_TOKEN: gitea.tokens.bot,
      RATCHET_SIGNING_KEY,
      DEPLOY_KEY,
    });
    clone.git('remote', 'set-url', 'origin', `${url}/${hosted.setting.repo}.git`);
    return clone;
  };
  await hosted.api('person', 'POST', '/issues', { title: 'The export is empty' });
  const list = (path) => hosted.api('person', 'GET', path);
  return {
    hosted,
    platform,
    relay,
    newMachine,
    say: (user, body) => hosted.api(user, 'POST', '/issues/1/comments', { body }),
    thread: async () =>
      (await list('/issues/1/comments')).filter(({ user }) => user.login === 'bot').map(({ body }) => body),
    pulls: async () => (await list('/pulls?state=all')).toSorted((a, b) => a.number - b.number),
    list,
  };
}

async function work(machine) {
  const { status, stderr } = await ratchet(machine, WORK);
  if (status !== 0) throw new Error(stderr);
}

/** Kills the worker after each milestone, before it hears the answer, and starts anew with no local file. Gives the milestones. */
async function workThroughKills({ platform, relay, newMachine }) {
  const kills = [];
  for (let before = -1; kills.length > before && kills.length < 20;) {
    before = kills.length;
    const { child, done } = startRatchet(newMachine(), WORK);
    const kill = (milestone) => kills.push(milestone) && child.kill('SIGKILL') && done;
    platform.onDeploy = () => kill('deploy');
    relay.onWritten = (write) => {
      const milestone = /^POST .*\/(pulls|merge|comments|assets)(\?|$)/.exec(write)?.[1];
      return milestone && kill(milestone);
    };
    const { status, stderr } = await done;
    if (status !== 0 && kills.length === before) throw new Error(stderr);
  }
  return kills;
}

const markersIn = (thread) => thread.map((body) => /`ratchet:(\w+)[^`]*`$/.exec(body)[1]);

test('one comment leads to a merge, a deployment and a screenshot, and one more reverts it, through a kill at every milestone', async () => {
  const world = await setUp({ gate: 'after-deploy' });
  const { hosted, platform, say, thread, pulls } = world;
  await say('outsider', ASK);
  expect(await workThroughKills(world)).toEqual([]);

  await say('person', ASK);
  const out = await workThroughKills(world);
  expect(out.filter((milestone) => milestone !== 'comments')).toEqual(['pulls', 'merge', 'deploy', 'assets']);
  expect(await pulls()).toMatchObject([{ merged: true, body: expect.stringContaining('| visual | passed |') }]);
  expect(await platform.page('/export?filter=ap')).toContain('<li>apple<li>apricot</ul>');

  const evidence = (await thread()).find((body) => body.includes('ratchet:deployed'));
  expect(evidence).toMatch(/\| smoke \| passed[^]*\| end_to_end \| skipped \| the agent says/);
  const [, sha256, address] = /SHA-256 `(\w+)`\s+!\[1-export.png\]\((.*)\)/.exec(evidence);
  const download = await fetch(gitea.url + new URL(address).pathname, {
    headers: { authorization: `token ${gitea.tokens.person}` },
  });
  const picture = Buffer.from(await download.arrayBuffer());
  expect([picture.toString('latin1', 1, 4), picture.readUInt32BE(16)]).toEqual(['PNG', 1280]);
  expect(createHash('sha256').update(picture).digest('hex')).toBe(sha256);

  await say('outsider', '@ratchet reject');
  expect(await workThroughKills(world)).toEqual([]);

  await say('person', '@ratchet reject the rows are in the wrong order');
  const back = await workThroughKills(world);
  expect(back.filter((milestone) => milestone !== 'comments')).toEqual(['pulls', 'merge', 'deploy']);
  const all = await pulls();
  expect(all).toMatchObject([{ merged: true }, { merged: true, title: expect.stringMatching(/^Revert/) }]);
  expect(platform.deployments).toEqual(all.map((pull) => pull.merge_commit_sha));
  expect(await platform.page('/export?filter=ap')).toContain('<ul></ul>');
  const markers = markersIn(await thread());
  expect(markers.filter((marker) => marker !== 'died')).toEqual(['status', 'result', 'deployed', 'reverting', 'ended']);
  expect((await hosted.api('person', 'GET', '/issues/1')).state).toBe('closed');
}, 1_200_000);

test('branch protection holds the merge until the required check passes and a writer approves', async () => {
  const { hosted, platform, newMachine, say, pulls } = await setUp({ gate: 'after-deploy', steps: {} });
  await hosted.protect({ statuses: ['ci'], approvals: 1 });
  await say('person', ASK);
  const machine = newMachine();
  const reason = async () => (await machine.status()).items[0].reason;
  await work(machine);
  const [{ number, head }] = await pulls();
  const approve = (user) =>
    hosted.api(user, 'POST', `/pulls/${number}/reviews`, { event: 'APPROVED', commit_id: head.sha });
  await approve('outsider');
  expect(await reason()).toBe('main needs 1 approval of this commit');
  await approve('person');
  expect(await reason()).toBe('the required check ci has not reported');
  await hosted.api('person', 'POST', `/statuses/${head.sha}`, { context: 'ci', state: 'success' });
  await work(machine);
  expect(platform.deployments).toEqual([(await pulls())[0].merge_commit_sha]);
}, 300_000);

test('under the default gate the same comment ends at an open pull request', async () => {
  const { platform, newMachine, say, pulls } = await setUp({});
  const machine = newMachine();
  await say('person', ASK);
  await work(machine);
  expect(await pulls()).toMatchObject([
    { state: 'open', body: expect.stringMatching(/\| unit \| passed[^]*\| smoke \| not run/) },
  ]);
  expect(platform.deployments).toEqual([]);
}, 300_000);
