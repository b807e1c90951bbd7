import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ratchet, startRatchet } from '../support/cli.js';
import { ADD_TASK, BUGGY, FIXING, SOUND, agentOf, source, writing } from '../support/maths.js';
import { processesWith, uniqueSleep } from '../support/processes.js';
import { makeRepo, writeFiles } from '../support/repos.js';

const runWith = (repo, command, ...more) => ratchet(repo, ['run', '--json', '--agent-cmd', command, ...more]);
const KEEPING_BRIEFING = 'cat > $RATCHET_OUTBOX/finding-briefing.md';
const sleepers = (seconds) => processesWith(`sleep\0${seconds}`);

test('a wrong attempt, then the fix, parks one green commit and leaves the checkout alone', async () => {
  const repo = makeRepo(BUGGY);
  const wrong = `${writing('src/maths.js', source({ add: 'a * b' }))}; echo draft > notes.md`;
  const { status, json } = await runWith(repo, agentOf(wrong, `${KEEPING_BRIEFING}; ${FIXING}`));
  expect({ status, ...json }).toMatchObject({ status: 0, outcome: 'green', attempts: 2, stopped: 'green' });
  expect(json.findings[0]).toMatch(/Fix the failing tests[^]*notes\.md[^]*test\/add\.test\.js:6[^]*6 !== 5/);
  expect(repo.git('log', '--format=%P %an', '-1', json.commit)).toBe(`${repo.base} Test`);
  expect(repo.git('diff', '--name-only', repo.base, json.commit)).toBe('notes.md\nsrc/maths.js');
  expect(repo.git('for-each-ref', '--format=%(refname:lstrip=4)', 'refs/ratchet/runs')).toBe('1\n2\ngate');
  expect([repo.git('rev-parse', 'HEAD'), repo.git('status', '--short', '--ignored')]).toEqual([repo.base, '']);
});

describe.each([[[]], [['Make add work']]])('given %j, an agent does not get green', (goal) => {
  const { 'ratchet.yaml': _policy, ...unconfigured } = BUGGY;
  test.each([
    ['by deleting the failing test', 'rm test/add.test.js'],
    ['by changing the test script', 'sed -i "s/node --test/exit 0/" package.json'],
    ['by editing ratchet.yaml', 'echo "known_failures: test/add.test.js" > ratchet.yaml'],
    ['by claiming success', 'echo "All tests pass. DONE"'],
  ])('%s', async (_how, command) => {
    const repo = makeRepo(unconfigured);
    const { status, json } = await runWith(repo, command, '--max-attempts', '1', ...goal);
    expect({ status, ...json }).toMatchObject({
      status: 1,
      outcome: expect.stringMatching(/^(red|cheated)$/),
      stopped: 'budget',
    });
    expect((await ratchet(repo, ['approve'])).status).not.toBe(0);
    expect(repo.git('rev-parse', 'HEAD')).toBe(repo.base);
  });
});

test('an attempt that regresses is kept as pruned, and the next starts without it', async () => {
  const repo = makeRepo(BUGGY);
  const breaking = `${writing('src/maths.js', source({ half: 'n' }))}; touch stray`;
  const { json } = await runWith(repo, agentOf(breaking, `${KEEPING_BRIEFING}; ${FIXING}`));
  expect(json.findings[0]).toMatch(/Attempt 1 was set aside: regressed[^]*"halves" fails/);
  expect(repo.git('diff', '--name-only', repo.base, json.commit)).toBe('src/maths.js');
  expect(repo.git('ls-tree', '--name-only', `refs/ratchet/pruned/${json.run}-1`)).toContain('stray');
});

test('unfinished work is a better candidate than no change, whatever they score', async () => {
  const repo = makeRepo({ ...SOUND, 'ratchet.yaml': `${SOUND['ratchet.yaml']}  lint: test ! -e draft\n` });
  const { json } = await runWith(repo, agentOf('true', 'touch draft'), 'Begin a draft', '--max-attempts', '2');
  expect([json.outcome, repo.git('diff', '--name-only', repo.base, json.commit)]).toEqual(['red', 'draft']);
});

test('a review goes back to the agent once, then on to the gate', async () => {
  const { status, json } = await runWith(
    makeRepo(SOUND),
    `${KEEPING_BRIEFING}; echo more >> README.md`,
    'Write a readme',
  );
  expect({ status, ...json }).toMatchObject({ status: 3, outcome: 'review', attempts: 2, stopped: 'review' });
  expect(json.findings[1]).toContain('no_proof');
});

test.each([
  ['give-up', 'gave-up'],
  ['question', 'question'],
  ['split', 'split'],
])('%s.md stops the run with the agent’s words', async (file, stopped) => {
  const { json } = await runWith(makeRepo(BUGGY), `echo because > $RATCHET_OUTBOX/${file}.md`);
  expect(json).toMatchObject({ stopped, message: 'because', outcome: 'red', attempts: 1, commit: null });
});

test('the time budget holds during a turn, and the edits are still graded', async () => {
  const repo = makeRepo(BUGGY);
  writeFiles(repo.outside, { 'task.yaml': JSON.stringify({ ...ADD_TASK, budget: { minutes: 0.15 } }) });
  const seconds = uniqueSleep();
  const { json } = await runWith(repo, `touch half-done; sleep ${seconds}`, '--task', '../task.yaml');
  expect(json).toMatchObject({ stopped: 'budget', attempts: 1, outcome: 'red' });
  expect(repo.git('diff', '--name-only', repo.base, json.commit)).toBe('half-done');
  expect(sleepers(seconds)).toEqual([]);
});

test('an agent that keeps failing, or a verdict that keeps being unknown, stops the run', async () => {
  expect((await runWith(makeRepo(BUGGY), 'echo broken >&2; exit 9')).json).toMatchObject({
    stopped: 'error',
    attempts: 3,
  });
  const unbuildable = makeRepo({ ...BUGGY, 'ratchet.yaml': `${BUGGY['ratchet.yaml']}  build: exit 1\n` });
  expect(await runWith(unbuildable, 'date +%N > x', 'Try')).toMatchObject({
    status: 4,
    json: { stopped: 'error', attempts: 0 },
  });
});

test('uncommitted work stops a run with the remedy, and --base HEAD goes on without it', async () => {
  const repo = makeRepo(BUGGY);
  repo.write({ 'test/new.test.js': '', 'scratch.txt': '' });
  const refused = await runWith(repo, FIXING);
  expect(refused).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/work in test\/new\.test\.js\n.*--base HEAD/),
  });
  expect((await runWith(repo, FIXING, '--base', 'HEAD')).status).toBe(0);
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('after %s no process is left, and resume goes on with the interrupted edits', async (signal, status) => {
  const repo = makeRepo(BUGGY);
  const seconds = uniqueSleep();
  const args = ['run', '--max-attempts', '1', '--agent-cmd', agentOf(`echo kept > notes.md; sleep ${seconds}`, FIXING)];
  const { child, done } = startRatchet(repo, args);
  await expect.poll(() => sleepers(seconds), { timeout: 60_000 }).toHaveLength(1);
  expect(await ratchet(repo, args)).toMatchObject({ status: 1, stderr: expect.stringContaining(`${child.pid}`) });
  child.kill(signal);
  expect(await done).toMatchObject({ status, stderr: expect.not.stringContaining('    at ') });
  await expect.poll(() => sleepers(seconds), { timeout: 10_000 }).toEqual([]);

  const { json } = await ratchet(repo, ['resume', '--json']);
  expect(json.outcome).toBe('green');
  expect(repo.git('show', `${json.commit}:notes.md`)).toBe('kept');
  expect(existsSync(join(repo.root, '.git/ratchet/runs', json.run, 'workspace'))).toBe(false);
});

test('an agent can reach neither the checkout’s git, the signing key nor later commits', async () => {
  const repo = makeRepo(BUGGY);
  repo.git('switch', '--create', 'answer');
  const answer = repo.commit({ 'src/maths.js': source() });
  repo.git('switch', 'main');
  const config = readFileSync(join(repo.root, '.git/config'), 'utf8');
  const prying = `git config core.fsmonitor evil; { git cat-file -t ${answer}; cat ~/.local/state/ratchet/*; ls .git/ratchet; git log --format=%s; } > $RATCHET_OUTBOX/give-up.md`;
  expect((await runWith(repo, prying)).json.message).toBe('Base');
  expect(readFileSync(join(repo.root, '.git/config'), 'utf8')).toBe(config);
});
