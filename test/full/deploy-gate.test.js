import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { openQueue } from '../../src/delivery/queue.ts';
import { workOn } from '../../src/delivery/work/work.ts';
import { approveItem, audit, evidenceFile, evidenceOf, rejectItem } from '../../src/index.ts';
import { startRatchet } from '../support/cli.js';
import { serve } from '../support/deploy.js';
import { WRITES, agent, alone, leaving } from '../support/queue.js';

/** A project on the local board whose deployment is a request to a server that lists them. */
async function shipping(byWord, { deploy, steps, ...policy } = {}) {
  const platform = { deployments: [], onDeploy: () => Promise.resolve() };
  const url = await serve(async (request, response) => {
    const [, verb, commit] = request.url.split('/');
    if (verb === 'deploy') await platform.onDeploy(platform.deployments.push(commit));
    response.end(platform.deployments.includes(commit) ? 'present' : 'absent');
  });
  const ask = (verb) =>
    `node -e 'fetch(process.argv[1]).then((r) => r.text()).then(console.log)' $RATCHET_URL/${verb}/$RATCHET_COMMIT`;
  const settings = { url, run: ask('deploy'), ready_s: 0.1, ...deploy?.(ask) };
  const user = await alone(byWord, {
    gate: 'after-deploy',
    deploy: settings,
    steps: { smoke: 'true', ...steps },
    ...policy,
  });
  const { board, host } = await user.forge();
  return {
    ...user,
    platform,
    host,
    board,
    say: (text, item = 1) => board.addComment(item, text),
    thread: async (item = 1) => (await board.comments(item)).map(({ body }) => body),
    pulls: async () => (await host.pulls()).map(({ title, state }) => `${title}: ${state}`),
    reason: async (index = 0) => (await user.status()).items[index].reason,
    files: () => user.git('ls-tree', '--name-only', 'main:src').split('\n'),
  };
}

describe('gate: after-deploy', () => {
  test('items go out one after the other, each graded on the merged result, and accept releases a dependant', async () => {
    const steps = { unit: 'ls src', health: 'test -n "$RATCHET_URL"' };
    const user = await shipping({ one: {}, two: {}, three: { blocked_by: ['0001-one'] } }, { steps });
    await user.work(WRITES, { parallel: 2 });
    expect(await user.states()).toEqual({ one: 'in-review', two: 'in-review', three: 'blocked' });
    expect(user.files()).toEqual(['one.txt', 'shared.txt', 'two.txt']);
    expect(user.platform.deployments).toHaveLength(2);
    expect(user.platform.deployments.at(-1)).toBe(user.git('rev-parse', 'main'));
    const { steps: signed } = await evidenceOf(user.at);
    expect(signed.filter(({ status }) => status === 'passed').map(({ name }) => name)).toEqual([
      'unit',
      'health',
      'smoke',
      'deploy',
    ]);
    expect(await audit(user.at)).toMatchObject({ intact: true });

    await approveItem({ ...user.at, item: '1' });
    await user.work(WRITES, { item: '1' });
    expect(await user.states()).toEqual({ one: 'done', two: 'in-review', three: 'ready' });
    expect((await user.board.item(1)).state).toBe('closed');
  });

  test('a failed step reverts and ends the work, and no policy hands a step the forge’s token', async () => {
    const steps = {
      health: { run: 'env', env: ['RATCHET_*', 'ALIAS', 'APP_KEY'] },
      smoke: 'env; test ! -e src/one.txt',
    };
    const user = await shipping({ one: {}, two: { blocked_by: ['0001-one'] } }, { steps, env: ['*'] });
    const env = {
      ...user.env,
      RATCHET_FORGE_TOKEN: 'token-of-the-forge',
      ALIAS: 'Bearer token-of-the-forge',
      APP_KEY: 'key-of-the-app',
    };
    await user.work(WRITES, { env });
    expect(await user.pulls()).toEqual(['Write one: merged', 'Revert: Write one: merged']);
    expect([user.files(), user.platform.deployments.length]).toEqual([['shared.txt'], 2]);
    expect(await user.states()).toEqual({ one: 'done', two: 'blocked' });
    const { variables } = (await evidenceOf(user.at)).steps.find(({ name }) => name === 'health').evidence.environment;
    expect(variables).toContain('APP_KEY');
    expect(variables.filter((name) => /ALIAS|TOKEN/.test(name))).toEqual([]);
    expect((await user.thread()).join()).not.toMatch(/token-of-the-forge|key-of-the-app/);
    expect((await user.work()).worked).toEqual([]);
  });

  test('a revert keeps later work, and one that conflicts goes to a person and holds the line', async () => {
    const user = await shipping({ one: {}, two: {} });
    await user.work();
    user.commit({ 'src/two.txt': 'a person’s words\n' });
    await rejectItem({ ...user.at, item: '1', reason: 'it is wrong' });
    await user.say('@ratchet reject so is this', 2);
    await user.work();
    expect(user.files()).toEqual(['shared.txt', 'two.txt']);
    expect(await user.states()).toEqual({ one: 'done', two: 'needs-human' });
    expect(await user.reason(1)).toBe('its revert conflicts with later work in src/two.txt');
    await user.say('@ratchet accept', 2);
    await user.work();
    expect(await user.states()).toEqual({ one: 'done', two: 'done' });
  });

  test('the last word counts, and a request made meanwhile is not lost', async () => {
    const user = await shipping({});
    await user.board.createItem({ title: 'Add a file', body: '', labels: [] });
    await user.say('@ratchet implement');
    await user.work('touch src/first.txt');
    // It has no proof, so a person merges it.
    await user.host.ensureMerged((await user.host.pulls())[0]);
    for (const text of ['reject', 'add a second file', 'accept, keep it']) await user.say(`@ratchet ${text}`);
    await user.work('touch src/second.txt');
    await user.say('@ratchet accept');
    await user.work('touch src/second.txt');
    expect([user.files(), await user.pulls()]).toEqual([
      ['first.txt', 'shared.txt'],
      ['Add a file: merged', 'Add a file: open'],
    ]);
    expect((await user.status()).items).toMatchObject([{ slug: 'item-1-2', state: 'in-review' }]);
  });

  test('a request that begins with "reject" reverts nothing, an unclear word is asked about, and a reason reverts', async () => {
    const user = await shipping({ one: {} });
    await user.work();
    for (const text of ['reject empty names too', 'reject duplicates']) await user.say(`@ratchet ${text}`);
    await user.work();
    expect(await user.pulls()).toEqual(['Write one: merged']);
    expect((await user.thread()).filter((body) => body.startsWith('Nothing was done'))).toHaveLength(1);
    await user.say('@ratchet reject the page is blank');
    await user.work();
    expect(await user.pulls()).toEqual(['Write one: merged', 'Revert: Write one: merged']);
    expect((await user.host.pulls())[1].body).toContain('the page is blank');
  });

  test('a doubtful word on the merged pull request is asked about once, and suspends an earlier yes', async () => {
    const user = await shipping({ one: {} });
    await user.work();
    const [pull] = await user.host.pulls();
    for (const text of ['accept', 'lgtm, wait for Bob']) await user.host.addComment(pull.id, `@ratchet ${text}`);
    for (const _ of [1, 2]) await user.work();
    const replies = (await user.host.comments(pull.id)).slice(2).map(({ body }) => body);
    expect(replies).toEqual([expect.stringContaining('`@ratchet accept` and nothing else')]);
    expect(await user.states()).toEqual({ one: 'in-review' });
    await user.host.addComment(pull.id, '@ratchet lgtm, thanks!');
    await user.work();
    expect(await user.states()).toEqual({ one: 'done' });
  });

  test('an item that is closed after its merge was decided on is not merged', async () => {
    const user = await shipping({ one: {} });
    const queue = await openQueue(user.at);
    const fetch = queue.forge.fetch.bind(queue.forge);
    const onEvent = ({ leg }) => {
      if (leg !== 'merge') return;
      queue.forge.fetch = (ref) => user.board.editItem(1, { state: 'closed' }).then(() => fetch(ref));
    };
    await workOn(queue, { until: 'idle', agent: { command: WRITES }, onEvent });
    expect([await user.pulls(), await user.states()]).toEqual([['Write one: open'], { one: 'done' }]);
  });

  test('a rejection on the pull request outlasts its rework', async () => {
    const user = await shipping({ one: {} });
    const early = async () => {
      const [pull] = await user.host.pulls();
      await user.host.addComment(pull.id, '@ratchet reject');
      await user.host.ensureStatus(pull.head, { name: 'ci', state: 'failure', description: 'red' });
    };
    // The worker stops at the hand-off, before it can merge.
    const stop = new AbortController();
    await user
      .work(WRITES, { signal: stop.signal, onEvent: ({ kind }) => kind === 'worked' && stop.abort() })
      .catch(() => undefined);
    await early();
    // Forges count in whole seconds, and the rework must begin in a later one.
    await setTimeout(1100);
    expect((await user.work()).worked).toMatchObject([{ job: 'rework', ending: 'offered' }]);
    expect([await user.pulls(), await user.reason()]).toEqual([
      ['Write one: open'],
      expect.stringContaining('rejected it'),
    ]);
  });

  test.each([
    [
      'as a pull request’s first comment and after a retry',
      async (host, { id }) => {
        for (const text of ['reject wrong colour', 'retry']) await host.addComment(id, `@ratchet ${text}`);
      },
    ],
    [
      'in a review',
      (host, { id, head }) =>
        host.recordReview(id, { decision: 'commented', body: '@ratchet lgtm, wait for Bob', commit: head }),
    ],
  ])('what may be a rejection holds back the merge and is asked about, %s', async (_name, say) => {
    const user = await shipping({ one: {} });
    const queue = await openQueue(user.at);
    const { host } = queue.forge;
    const ensurePull = host.ensurePull.bind(host);
    host.ensurePull = async (wanted) => {
      const pull = await ensurePull(wanted);
      await say(user.host, pull);
      return pull;
    };
    await workOn(queue, { until: 'idle', agent: { command: WRITES }, onEvent: () => undefined });
    expect([await user.pulls(), await user.reason()]).toEqual([
      ['Write one: open'],
      expect.stringContaining('may have rejected it'),
    ]);
    expect((await user.host.comments(2)).at(-1).body).toContain('Nothing was done');
  });

  test('high risk and a changed policy wait for a person, and what a person merges is deployed', async () => {
    const user = await shipping({ one: { risk: 'high' }, two: {} });
    await user.work(agent('echo x > src/$word.txt; if [ $word = two ]; then echo "watchdog_s: 9" >> ratchet.yaml; fi'));
    expect(await user.pulls()).toEqual(['Write one: open', 'Write two: open']);
    expect([await user.reason(0), await user.reason(1)]).toEqual([
      expect.stringMatching(/high in risk/),
      expect.stringMatching(/policy_changed/),
    ]);
    const [pull] = await user.host.pulls();
    await user.host.ensureMerged(pull);
    await user.work();
    expect(user.platform.deployments).toEqual([user.git('rev-parse', 'main')]);
  });

  test('work that fails only on the merged result goes back to rework', async () => {
    const deploy = () => ({ required_checks: ['ci'] });
    const user = await shipping({ one: {} }, { deploy, steps: { unit: 'test ! -e src/rival.txt' } });
    await user.work();
    expect(await user.reason()).toBe('the required check ci has not reported');
    user.commit({ 'src/rival.txt': 'x' });
    const [{ head }] = await user.host.pulls();
    await user.host.ensureStatus(head, { name: 'ci', state: 'success', description: '' });
    const { worked } = await user.work(WRITES, { until: 'once' });
    expect(worked).toMatchObject([{ job: 'rework', ending: 'returned' }]);
    expect([await user.pulls(), user.platform.deployments]).toEqual([['Write one: open'], []]);
  });

  test('an item that the merge happens to close is opened again for its judge', async () => {
    const user = await shipping({ one: {} });
    user.platform.onDeploy = () => user.board.editItem(1, { state: 'closed' });
    await user.work();
    expect([await user.states(), (await user.board.item(1)).state]).toEqual([{ one: 'in-review' }, 'open']);
  });

  test('a step that cannot start goes to a person, and reverts nothing', async () => {
    const steps = { integration: 'no-such-program', smoke: 'no-such-program' };
    const user = await shipping({ one: {}, two: {} }, { steps });
    await user.work(`${WRITES}; [ $word = one ] || ${leaving('step-integration', 'skip: only text')}`);
    expect(await user.states()).toEqual({ one: 'needs-human', two: 'needs-human' });
    expect([await user.reason(0), await user.reason(1)]).toEqual([
      expect.stringMatching(/integration exited with status 127/),
      expect.stringMatching(/smoke exited with status 127/),
    ]);
    expect(await user.pulls()).toEqual(['Write two: merged']);
  });

  test('it waits for a deployment that something else makes, and asks a person where none comes', async () => {
    const user = await shipping({ one: {} }, { deploy: () => ({ run: undefined, status: 'live', timeout_s: 0.1 }) });
    await user.work();
    expect(await user.reason()).toMatch(/was not seen deployed/);
    await user.host.ensureStatus(user.git('rev-parse', 'main'), { name: 'live', state: 'success', description: '' });
    await user.say('@ratchet retry');
    await user.work();
    expect(await user.reason()).toMatch(/it is deployed, and waits/);
  });

  test('a deployment that nothing can observe is not repeated after a kill until a person says so', async () => {
    const user = await shipping({ one: {} });
    const { child, done } = startRatchet(user, ['work', '--until-idle', '--agent-cmd', WRITES]);
    user.platform.onDeploy = () => child.kill('SIGKILL') && done;
    await done;
    user.platform.onDeploy = () => undefined;
    await user.work();
    expect([await user.states(), user.platform.deployments.length]).toEqual([{ one: 'needs-human' }, 1]);
    await user.say('@ratchet retry');
    await user.work();
    expect([await user.states(), user.platform.deployments.length]).toEqual([{ one: 'in-review' }, 2]);
  });
});

test('a local run is photographed in the sandbox, and a page that answers with an error fails it', async () => {
  // The port is on the sandbox's own loopback.
  const server = `require('http').createServer((q, r) => r.writeHead(q.url === '/' ? 200 : 500).end('up')).listen(8080)`;
  const screenshots = ['http://127.0.0.1:8080/', 'http://127.0.0.1:8080/bad/page'];
  const user = await alone({ one: {} }, { steps: { local_run: { run: `node -e "${server}" &`, screenshots } } });
  const { worked } = await user.work(WRITES, { until: 'once' });
  expect(worked).toMatchObject([{ ending: 'returned', reason: expect.stringContaining('/bad/page answers 500') }]);
  const { files } = (await evidenceOf(user.at)).steps[3].evidence;
  expect(files.map(({ name }) => name)).toEqual(['output.txt', '1-home.png', '2-bad-page.png']);
  expect((await evidenceFile({ ...user.at, sha256: files[1].sha256 })).toString('latin1', 1, 4)).toBe('PNG');
});
