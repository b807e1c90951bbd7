import { expect, onTestFinished, test } from 'vitest';
import { runs } from '../../src/index.ts';
import { ratchet } from '../support/cli.js';
import { startGitHub } from '../support/github-fake.js';
import { WRITES, cloneOf, endings, leaving, planText, plans, project } from '../support/queue.js';
import { makeRepo } from '../support/repos.js';
import { eventually } from './crash-support.js';

/** The fake with these plans, and clones that act as its users. */
async function hosted(byWord, queue = {}) {
  const github = await startGitHub();
  const seed = makeRepo({ ...project({ forge: github.setting, queue }), ...plans(byWord) });
  const publish = (changes) => {
    if (changes) seed.commit(changes);
    seed.git('push', '--quiet', github.pushUrl, 'main');
  };
  publish();
  const clone = (user) => {
    const made = cloneOf(github.pushUrl, user, { RATCHET_FORGE_TOKEN: github.tokenOf(user) });
    made.git('remote', 'set-url', 'origin', github.cloneUrl);
    return made;
  };
  return { github, clone, publish };
}

test('200 new plans take 200 writes and outlast a rate limit, and a second sync takes none', async () => {
  const { github, clone } = await hosted(Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`w${at}`, {}])));
  const limit = {
    status: 403,
    headers: { 'retry-after': '1' },
    json: { message: 'You have exceeded a secondary rate limit' },
  };
  github.faults.push({ method: 'POST', path: /\/issues$/, answer: limit });
  expect(await clone('bot').sync()).toMatchObject({ created: 200, updated: 0, unchanged: 0 });
  const statuses = github.requests.filter(({ method }) => method !== 'GET').map(({ status }) => status);
  expect(statuses).toEqual([403, ...Array(200).fill(201)]);

  const refs = github.git('for-each-ref');
  expect(await clone('person').sync()).toMatchObject({ created: 0, updated: 0, unchanged: 200 });
  expect([github.writes(), github.git('for-each-ref')]).toEqual([201, refs]);
});

test('a pull request and an answer that are too long for the host are cut to fit, and close only their own item', async () => {
  const { github, clone, publish } = await hosted({ a: {} });
  const criteria = Array.from({ length: 90 }, (_, at) => `- [ ] fixes #${at + 5} for @person ${'word '.repeat(160)}`);
  publish({ 'plan/0001-a.md': planText('a', { title: 'Fix #7' }) + criteria.join('\n') });
  const user = clone('person');
  await user.sync();
  await user.work('touch src/a.txt');
  const { title, body } = await github.api('person', 'GET', '/pulls/2');
  expect([title, body.match(/(closes|fixes) #\d+|@person/gi)]).toEqual(['Fix issue #7', ['Closes #1']]);
  expect(body).toMatch(/does not fit here\.\*$/);

  for (let at = 0; at < 55; at++)
    await github.api('person', 'POST', '/issues/2/comments', { body: `@ratchet ${'word '.repeat(80)}` });
  const replies = 'for n in $(seq 55); do seq 400 > "$RATCHET_OUTBOX/reply-$n.md"; done';
  expect(endings(await user.work(replies))).toEqual(['a offered']);
  const answer = (await (await user.forge()).host.comments(2)).at(-1);
  expect(answer.body).toMatch(/does not fit here\.\*\n\n`ratchet:answer-/);
});

test('a list that lags makes no second item, even where an App made the first', async () => {
  const { github, clone, publish } = await hosted({ a: {}, b: {} });
  github.state.isApp = true;
  await clone('bot').sync();
  github.state.listedUpTo = 1;
  publish({ 'plan/0003-c.md': planText('c') });
  expect(await clone('person').sync()).toMatchObject({ created: 1, unchanged: 2 });
  expect(github.state.issues).toHaveLength(3);
});

test('an idle worker with room for seven items polls once, and only with conditional requests', async () => {
  const { github, clone } = await hosted({ a: {}, b: {}, c: { blocked_by: '0001-a' } }, { poll_s: 0.05 });
  const bot = clone('bot');
  await bot.sync();
  await bot.work(WRITES, { until: 'once' });
  await bot.work(leaving('question', 'Why?'));
  await github.api('outsider', 'POST', '/issues/4/comments', { body: '@ratchet rework it' });

  const [stop, polls] = [new AbortController(), []];
  onTestFinished(() => stop.abort());
  const onEvent = () => polls.push(github.requests.splice(0));
  const working = bot.work('false', { until: undefined, parallel: 7, signal: stop.signal, onEvent });
  await eventually(() => polls.length).toBeGreaterThanOrEqual(4);
  stop.abort();
  await expect(working).rejects.toMatchObject({ name: 'AbortError' });
  const requests = polls[3];
  expect(requests.filter(({ status }) => status !== 304)).toEqual([]);
  expect(requests.filter(({ path }) => path.endsWith('/issues'))).toHaveLength(1);
  expect(requests.length).toBeLessThanOrEqual(10);
});

test('a solo user asks for rework by comment, a red check on a late page does too, and Ratchet never answers itself', async () => {
  const { github, clone } = await hosted({ a: {} }, { max_reworks: 2 });
  const user = clone('person');
  await user.sync();
  await user.work();
  await github.api('person', 'POST', '/issues/2/comments', { body: '@ratchet rework: once more' });
  const echoes = `${WRITES}; ${leaving('reply-1', '@ratchet rework again')}`;
  expect(endings(await user.work(echoes))).toEqual(['a offered']);

  const check = (context, state, description) =>
    github.state.statuses.push({ context, state, description, thread: github.tip('ratchet/0001-a') });
  check('ratchet/verify', 'failure', 'The run ended with no verdict.');
  expect(await user.states()).toEqual({ a: 'in-review' });
  check('late', 'failure', 'It broke.');
  for (let index = 0; index < 130; index++) check(`check-${index}`, 'success', '');
  expect(endings(await user.work(echoes))).toEqual(['a offered']);
  expect(github.git('show', 'ratchet/0001-a:src/a.txt')).toContain('The check "late" fails');
  check('late', 'failure', 'It broke again.');
  expect(await user.work(echoes)).toEqual({ worked: [], idle: '1 item needs a person' });
  expect(await github.api('person', 'GET', '/issues/2/comments')).toHaveLength(3);

  await github.api('person', 'PATCH', '/pulls/2', { state: 'closed' });
  await github.api('outsider', 'POST', '/issues/1/comments', { body: '@ratchet retry' });
  expect(await user.states()).toEqual({ a: 'needs-human' });
  await github.api('person', 'POST', '/issues/1/comments', { body: '@ratchet retry' });
  expect((await user.work()).worked).toMatchObject([{ ending: 'offered', pull: { id: 3 } }]);
  expect(github.tip('main')).toBe(user.git('rev-parse', 'HEAD'));
});

test('a forge that is down or rate-limited exits 4, a refused write 1, and a wrong token 2', async () => {
  const { github, clone } = await hosted({ one: {} });
  const bot = clone('bot');
  const ending = async (env) => {
    const { status, json } = await ratchet(bot, ['sync', '--json'], { env });
    return `${status} ${json.error.code}`;
  };
  expect(await ending({ RATCHET_FORGE_TOKEN: 'another-token' })).toBe('2 forge-denied');
  github.faults.push({ method: 'GET', path: /./, answer: { status: 429, headers: { 'retry-after': '9000' } } });
  expect(await ending()).toBe('4 forge-rate-limited');
  github.faults.push({ method: 'POST', path: /issues$/, answer: { status: 422, json: { message: 'No' } } });
  expect(await ending()).toBe('1 forge-refused');
  github.isDown = true;
  expect(await ending()).toBe('4 forge-unreachable');
});

test('a worker outlasts a forge that is down when it starts, and again when its run ends', async () => {
  const { github, clone } = await hosted({ one: {} }, { poll_s: 0.2 });
  const bot = clone('bot');
  await bot.sync();
  const [stop, told] = [new AbortController(), []];
  const onEvent = ({ kind, error, progress, worked }) => {
    if (kind === 'trouble' || progress?.kind === 'graded') github.isDown = kind !== 'trouble';
    if (error || worked) told.push(error?.code ?? worked.ending);
    if (worked) stop.abort();
  };
  github.isDown = true;
  await expect(bot.work(WRITES, { until: undefined, signal: stop.signal, onEvent })).rejects.toThrow('aborted');
  expect(told).toEqual(['forge-unreachable', expect.stringContaining('unreachable'), 'offered']);
  expect((await runs(bot.at)).runs).toHaveLength(1);
});
