import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/assets.ts';
import { init } from '../../src/index.ts';
import { act } from '../support/act.js';
import { startGitea } from '../support/gitea.js';
import { hostedRepo } from '../support/hosted.js';
import { SOUND } from '../support/maths.js';
import { at, pathWithRatchet, textIn } from '../support/own-agent.js';
import { makeRepo } from '../support/repos.js';

const PLAN = '---\nproof: none\n---\n\n## Acceptance criteria\n\n- [ ] There is a note\n';
// Matching the log makes a failure show it.
const success = () => ({ status: 0, log: expect.not.stringContaining('Job failed') });
const repository = { default_branch: 'main' };

let gitea;
beforeAll(async () => void (gitea = await startGitea()));
afterAll(() => gitea?.stop());

test.each(['github', 'gitea'])('the workflows for %s pass actionlint, and are written once', async (forge) => {
  const repo = makeRepo({ ...SOUND, 'ratchet.yaml': 'agent: codex\nenv: [DATABASE_URL, "APP_*"]\n' });
  const write = async () => (await init(at(repo, { workflows: forge }))).installed;
  const files = (await write()).map(({ file }) => file);
  const linted = spawnSync(packagePath('.tools/actionlint/bin/actionlint'), files, {
    cwd: repo.root,
    encoding: 'utf8',
  });
  expect(linted).toMatchObject({ status: 0, stdout: '' });

  const [verify, queue] = files.map((file) => textIn(repo, file));
  expect(verify).not.toMatch(/OPENAI_API_KEY|DATABASE_URL|SIGNING/);
  expect(queue).toMatch(/OPENAI_API_KEY: .*\n.*DATABASE_URL: /);
  const steps = [verify, queue].flatMap((text) => Object.values(parse(text).jobs).flatMap((job) => job.steps));
  expect(steps.filter((step) => step.run?.includes('${{') || step.with?.ref)).toEqual([]);

  repo.write({ [files[0]]: `${verify}# Mine\n` });
  expect((await write()).map(({ action }) => action)).toEqual(['kept', 'unchanged']);
});

async function withWorkflows(files, policy) {
  const hosted = await hostedRepo(gitea, files, policy);
  const { repo, setting } = hosted;
  await init(at(repo, { workflows: true }));
  repo.commit();
  hosted.push('main');
  const place = { url: gitea.url, slug: setting.repo, token: gitea.tokens.bot, path: pathWithRatchet(repo) };
  const start = (name, event, payload, more) =>
    act(repo, {
      ...place,
      workflow: `.gitea/workflows/${name}.yml`,
      event,
      payload: { repository, ...payload },
      ...more,
    });
  return { ...hosted, start };
}

test('two workers in the forge’s CI each open a pull request, and its status is posted', async () => {
  const plans = { 'plan/0001-first.md': PLAN, 'plan/0002-second.md': PLAN, 'plan/0003-third.md': PLAN };
  const { api, start, statuses } = await withWorkflows(plans, { agent: { command: 'cksum > "note-$$.txt"' } });
  expect(await start('ratchet-queue', 'push', { ref: 'refs/heads/main' })).toEqual(success());
  const pulls = await api('person', 'GET', '/pulls');
  const plan = expect.stringMatching(/^ratchet\/000\d-/);
  expect([...new Set(pulls.map(({ head }) => head.ref))]).toEqual([plan, plan]);
  expect(pulls).toHaveLength(2);

  const { status, log } = await start('ratchet-verify', 'pull_request_target', { pull_request: pulls[0] });
  expect({ status, log }).toEqual({ status: 0, log: expect.not.stringContaining('Fail the status') });
  expect((await statuses(pulls[0].head.sha))[0]).toMatch(/^success ratchet\/verify: green/);
});

test('a red verdict keeps its findings, and a job that dies before Ratchet starts still fails the status', async () => {
  const { openPull, start, statuses } = await withWorkflows();
  const pull = await openPull('work', { 'test/new.test.js': 'throw new Error("Not yet");' });
  const event = ['ratchet-verify', 'pull_request_target', { pull_request: pull }];
  expect(await start(...event)).toEqual(success());
  expect((await statuses(pull.head.sha))[0]).toMatch(/^failure ratchet\/verify: (red|regressed)/);

  expect(await start(...event, { path: '/usr/bin:/bin' })).toMatchObject({
    status: 1,
    log: expect.stringContaining('RATCHET_PACKAGE'),
  });
  expect((await statuses(pull.head.sha))[0]).toMatch(/^failure ratchet\/verify: The run ended with no verdict/);
});
