import { marked } from 'marked';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { pendingState } from '../../src/delivery/merge-status/status.ts';
import { doctor, failOverdueStatuses, postStatus } from '../../src/index.ts';
import { ratchet, startRatchet } from '../support/cli.js';
import { startGitea } from '../support/gitea.js';
import { hostedRepo } from '../support/hosted.js';
import { source, testFile } from '../support/maths.js';
import { at } from '../support/own-agent.js';

const DOCS = { 'README.md': 'Maths' };
const BREAK = { 'src/maths.js': source({ add: 'a - b' }) };
const PATIENCE = { timeout: 120_000, interval: 200 };

let gitea;
beforeAll(async () => void (gitea = await startGitea()));
afterAll(() => gitea?.stop());

test('a pull request gets its status and one comment, in which its text stays text', async () => {
  const { repo, api, push, commitAside, openPull, statuses } = await hostedRepo(gitea, {}, { env: ['APP_SECRET'] });
  const noisy = 'throw new Error("```\\n@owner <img src=x> " + process.env.APP_SECRET);';
  const pull = await openPull('work', { 'test/new.test.js': testFile({ '<b>@owner</b>': noisy }) });
  const env = { APP_SECRET: 'a-secret-for-checks' };
  const { status, json } = await ratchet(repo, ['verify', '--post-status', '--head', pull.head.sha, '--json'], { env });
  expect({ status, ...json }).toMatchObject({ status: 1, posted: { pull: 1, commentProblem: null } });
  expect(await statuses(pull.head.sha)).toEqual([
    expect.stringMatching(/^failure ratchet\/verify: .*@owner/),
    expect.stringMatching(/^pending ratchet\/verify: Grading, until \d/),
  ]);
  const [{ body }] = await api('person', 'GET', '/issues/1/comments');
  const outsideCode = marked.lexer(body).filter(({ type }) => type !== 'code');
  expect(body).toContain('@owner <img src=x> [redacted]');
  expect(outsideCode.map(({ raw }) => raw).join('')).not.toMatch(/@owner|<img/);

  const mended = commitAside({ 'test/new.test.js': null, ...DOCS }, pull.head.sha);
  push(`${mended}:work`);
  await expect.poll(async () => (await api('person', 'GET', '/pulls/1')).head.sha, PATIENCE).toBe(mended);
  await postStatus(at(repo, { pull: 1 }));
  expect((await statuses(mended))[0]).toBe('success ratchet/verify: green: every check holds');
  expect(await api('person', 'GET', '/issues/1/comments')).toMatchObject([{ body: expect.stringContaining(mended) }]);
  expect(repo.git('status', '--short', '--branch')).toBe('## main');
});

test('the target’s tip and its policy judge, and another branch’s verdict has another name', async () => {
  const { repo, push, commitAside, openPull, statuses } = await hostedRepo(gitea);
  const pull = await openPull('old', { 'src/todo.txt': 'Later' });
  push('main:refs/heads/lax');
  push(`${commitAside({ 'ratchet.yaml': 'checks:\n  test: node --test\n  lint: test ! -e src/todo.txt\n' })}:main`);
  expect((await postStatus(at(repo, { pull: pull.number }))).outcome).toBe('red');

  const other = await openPull('other', { 'ratchet.yaml': 'checks:\n  test: "true"\n' }, { base: 'lax' });
  await postStatus(at(repo, { pull: other.number }));
  expect((await statuses(other.head.sha))[0]).toBe(
    'success ratchet/verify (lax): review: nothing fails, but a person must judge 1 finding',
  );
});

test('a stranger’s fork is graded without the token, and never without the sandbox', async () => {
  const { repo, api, pushUrl, push, commitAside, statuses } = await hostedRepo(gitea);
  await api('outsider', 'POST', '/forks', {});
  const looks = testFile({ 'has no token': 'assert.equal(process.env.RATCHET_FORGE_TOKEN, undefined);' });
  const commit = commitAside({ 'test/look.test.js': looks });
  push(`${commit}:main`, pushUrl('outsider').replace('/owner/', '/outsider/'));
  // So that Ratchet has to fetch the commit.
  repo.git('reflog', 'expire', '--expire=now', '--all');
  repo.git('prune');
  const { number } = await api('outsider', 'POST', '/pulls', { head: 'outsider:main', base: 'main', title: 'Hello' });
  await expect(postStatus(at(repo, { pull: number, sandbox: 'none' }))).rejects.toMatchObject({
    code: 'stranger-unconfined',
  });
  expect((await postStatus(at(repo, { pull: number }))).outcome).toBe('green');
  expect((await statuses(commit))[2]).toBe('failure ratchet/verify: No verdict: run it again with the sandbox');
});

test('conflicts and an unknown verdict fail the status', async () => {
  const { repo, push, commitAside, openPull, statuses } = await hostedRepo(gitea);
  const [clashing, docs] = [await openPull('clash', BREAK), await openPull('docs', DOCS)];
  push(
    `${commitAside({ 'src/maths.js': source({ add: 'b + a' }), 'ratchet.yaml': 'checks:\n  test: no-such-runner\n' })}:main`,
  );
  await expect(postStatus(at(repo, { pull: clashing.number }))).rejects.toThrow(/conflicts with main in src\/maths.js/);
  expect((await statuses(clashing.head.sha))[0]).toMatch(/^failure .*merge or rebase/);
  await postStatus(at(repo, { pull: docs.number }));
  expect((await statuses(docs.head.sha))[0]).toMatch(/^failure ratchet\/verify: unknown/);
  await expect(postStatus(at(repo))).rejects.toMatchObject({ code: 'no-pull' });
});

test('a run that is stopped fails its status, and a killed one’s fails once it is overdue', async () => {
  const { repo, api, openPull, statuses } = await hostedRepo(gitea);
  const { head } = await openPull('slow', { 'test/slow.test.js': 'setTimeout(() => {}, 600_000);' });
  const newest = async () => (await statuses(head.sha))[0];
  const endWith = async (signal) => {
    const { child, done } = startRatchet(repo, ['verify', '--pull', '1']);
    onTestFinished(() => void child.kill('SIGKILL'));
    await expect.poll(newest, PATIENCE).toMatch(/^pending/);
    child.kill(signal);
    await done;
  };
  await endWith('SIGTERM');
  expect(await newest()).toMatch(/^failure .*run it again/);

  await endWith('SIGKILL');
  expect(await failOverdueStatuses(at(repo))).toEqual({ failed: [] });
  const hoursAgo = { context: 'ratchet/verify', ...pendingState(Date.now() - 3 * 3_600_000) };
  await api('bot', 'POST', `/statuses/${head.sha}`, hoursAgo);
  expect((await ratchet(repo, ['verify', '--fail-overdue', '--json'])).json).toEqual({ failed: [1] });
  expect(await newest()).toMatch(/^failure .*run it again/);
});

test('doctor says whether the token can post, the status is required, and the bot could merge', async () => {
  const { repo, protect, statuses } = await hostedRepo(gitea, {}, { agent: { command: 'true' } });
  const look = async (token, mayPost) => {
    const { checks } = await doctor({
      ...at(repo),
      env: { ...repo.env, RATCHET_FORGE_TOKEN: token },
      postStatus: mayPost,
    });
    return checks.filter(({ name }) => /^(forge|token|required|gate)$/.test(name)).map((c) => `${c.name} ${c.status}`);
  };
  expect(await look(gitea.tokens.bot)).toEqual(['token ok', 'required warning', 'gate warning']);
  expect(await statuses(repo.base)).toEqual([]);
  await protect({ statuses: ['ratchet*'], approvals: 1 });
  expect(await look(gitea.tokens.bot, true)).toEqual(['token ok', 'required ok', 'gate ok']);
  expect(await statuses(repo.base)).toEqual([expect.stringMatching(/^success ratchet\/doctor/)]);
  expect(await look(gitea.tokens.outsider)).toContain('token problem');
  expect(await look(gitea.tokens.outsider, true)).toContain('token problem');
  expect(await look('wrong')).toEqual(['forge problem']);
});

test('a reviewing agent’s status counts its blocking findings, and leaves the verdict’s alone', async () => {
  const { repo, api, openPull, statuses } = await hostedRepo(gitea);
  const pull = await openPull('work', DOCS);
  const reviewed = async (command) => (await postStatus(at(repo, { pull: 1, review: { command } }))).posted.review;
  const blocks = 'grep -q +Maths && echo "Too short" > $RATCHET_OUTBOX/blocking-a.md';
  expect(await reviewed(blocks)).toMatchObject({ state: 'failure', description: '1 blocking finding; Too short' });
  expect((await api('person', 'GET', '/issues/1/comments')).at(-1).body).toContain('Blocking: Too short');
  expect(await reviewed('no-such-agent')).toMatchObject({ state: 'failure' });
  expect(await reviewed('true')).toMatchObject({ name: 'ratchet/verify/review', state: 'success' });
  expect(await statuses(pull.head.sha)).toContain('success ratchet/verify: green: every check holds');
});
