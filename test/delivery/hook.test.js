import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { init, startHook, stopHook } from '../../src/index.ts';
import { ratchet } from '../support/cli.js';
import { SOUND, source } from '../support/maths.js';
import { at, pathWithRatchet, textIn } from '../support/own-agent.js';
import { makeRepo } from '../support/repos.js';

const BREAK = { 'src/maths.js': source({ add: 'a - b' }) };
const SETTINGS = '.claude/settings.json';
const install = async (repo, kind) => (await init(at(repo, { hooks: [kind] }))).installed[0];

test('the stop hook hands failures back three times, committed or not, and again only for a new change', async () => {
  const repo = makeRepo(SOUND);
  const stop = async (isActive, session = 'a') => {
    const input = JSON.stringify({ session_id: session, stop_hook_active: isActive, cwd: join(repo.root, 'src') });
    const { action, round } = await stopHook({ env: repo.env, input });
    return round ?? action;
  };
  expect(await stop(false)).toBe('pass');
  repo.write(BREAK);
  expect([await stop(false), await stop(true), await stop(true), await stop(true)]).toEqual([1, 2, 3, 'tell']);
  expect([await stop(false), await stop(false, 'b')]).toEqual(['tell', 1]);
  repo.write({ 'src/maths.js': source({ add: 'a * b' }) });
  expect(await stop(false)).toBe(1);
  repo.commit({});
  expect(await stop(true)).toBe(2);
  repo.git('update-ref', 'refs/remotes/origin/main', repo.base);
  expect(await stop(false, 'c')).toBe(1);
  repo.write({ 'src/maths.js': source({ add: 'b + a' }) });
  expect(await stop(true)).toBe('pass');
  repo.write({ 'memory/USER.md': 'The person’s own words' });
  expect(await stop(false)).toBe('tell');
});

test('a session’s first stop grades what it committed on the default branch, with no remote', async () => {
  const repo = makeRepo(SOUND);
  const input = JSON.stringify({ session_id: 'a', cwd: repo.root });
  expect(await ratchet(repo, ['hook', 'start'], { input })).toMatchObject({ status: 0, stdout: '' });
  repo.commit(BREAK);
  await startHook({ env: repo.env, input });
  expect(await stopHook({ env: repo.env, input })).toMatchObject({ action: 'hand-back', verdict: { base: repo.base } });
});

test('the stop hook grades what the session pushed, and not what it pulled', async () => {
  const repo = makeRepo(SOUND);
  const session = { env: repo.env, input: JSON.stringify({ session_id: 'a', cwd: repo.root }) };
  repo.git('clone', '--quiet', '--bare', '.', '../remote.git');
  repo.git('remote', 'add', '--fetch', 'origin', '../remote.git');
  await startHook(session);
  const theirs = repo.commit({ 'README.md': 'Maths' });
  repo.git('push', '--quiet', '../remote.git', 'main');
  repo.git('fetch', '--quiet');
  repo.commit(BREAK);
  repo.git('push', '--quiet', 'origin', 'main');
  expect(await stopHook(session)).toMatchObject({ action: 'hand-back', verdict: { base: theirs } });
});

test('a session that visits an older branch is not blamed for what the default branch already held', async () => {
  const repo = makeRepo(SOUND);
  const session = { env: repo.env, input: JSON.stringify({ session_id: 'a', cwd: repo.root }) };
  repo.commit(BREAK);
  repo.git('switch', '--quiet', '--detach', repo.base);
  await startHook(session);
  expect(await stopHook(session)).toEqual({ action: 'pass' });
  repo.git('switch', '--quiet', 'main');
  expect(await stopHook(session)).toEqual({ action: 'pass' });
});

test('the stop hook answers in JSON, and no fault of its own holds the agent', async () => {
  const repo = makeRepo(SOUND);
  repo.write(BREAK);
  const reply = async (input) => {
    const { status, stdout } = await ratchet(repo, ['hook'], { input });
    return { status, ...JSON.parse(stdout) };
  };
  expect(await reply('{}')).toEqual({ status: 0, decision: 'block', reason: expect.stringContaining('"adds" fails') });
  expect(await reply('not JSON')).toEqual({ status: 0, systemMessage: expect.stringContaining('could not verify') });
});

test('the pre-push hook refuses red commits, on a branch and on the default branch', async () => {
  const repo = makeRepo(SOUND);
  repo.git('init', '--quiet', '--bare', '../remote.git');
  repo.git('remote', 'add', 'origin', '../remote.git');
  await install(repo, 'pre-push');
  const env = { ...repo.env, PATH: pathWithRatchet(repo) };
  const push = (refspec) => spawnSync('git', ['push', 'origin', refspec], { cwd: repo.root, env, encoding: 'utf8' });
  expect(push('main').status).toBe(0);
  repo.git('switch', '--quiet', '--create', 'work');
  repo.commit({ 'README.md': 'Maths' });
  repo.write(BREAK);
  expect(push('work')).toMatchObject({ status: 0, stdout: expect.stringContaining('green') });
  repo.commit();
  expect(push('work')).toMatchObject({ status: 1, stdout: expect.stringContaining('"adds" fails') });
  repo.git('branch', '--force', 'main');
  expect(push('main').status).toBe(1);
  expect(push(':work').status).toBe(0);
});

test('installing adds to the user’s settings once, and keeps what it cannot read', async () => {
  const mine = {
    model: 'x',
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'say done' }] }], Other: [] },
    z: 1,
  };
  const repo = makeRepo({ ...SOUND, [SETTINGS]: `${JSON.stringify(mine, null, '\t')}\n` });
  expect([(await install(repo, 'stop')).action, (await install(repo, 'stop')).action]).toEqual([
    'updated',
    'unchanged',
  ]);
  expect(repo.git('diff', '--numstat')).toMatch(/^\d+\t0\t/);
  expect(JSON.parse(textIn(repo, SETTINGS)).hooks).toMatchObject({
    SessionStart: [{ hooks: [{ command: 'ratchet hook start' }] }],
    Stop: [mine.hooks.Stop[0], { hooks: [{ command: 'ratchet hook stop' }] }],
  });
  for (const text of ['{ // mine\n}', '{"hooks": {"Stop": "x"}}', '[]']) {
    repo.write({ [SETTINGS]: text });
    expect([(await install(repo, 'stop')).action, textIn(repo, SETTINGS)]).toEqual(['kept', text]);
  }
});

test('installing replaces no pre-push hook, and stays out of a hook manager’s folder', async () => {
  const repo = makeRepo(SOUND);
  repo.write({ '.git/hooks/pre-push': 'mine' });
  expect(await install(repo, 'pre-push')).toMatchObject({ action: 'kept', file: '.git/hooks/pre-push' });
  expect(textIn(repo, '.git/hooks/pre-push')).toBe('mine');
  repo.git('config', 'core.hooksPath', '.husky/_');
  expect((await install(repo, 'pre-push')).note).toMatch(/core\.hooksPath.*ratchet hook pre-push/);
  expect(existsSync(join(repo.root, '.husky'))).toBe(false);
});
