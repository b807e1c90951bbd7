import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { withLine } from '../../src/campaigns/schedule/cron.ts';
import { dueTick, ticksOf } from '../../src/campaigns/schedule/ticks.ts';
import { auditSchedule, installSchedule, runSchedule } from '../../src/index.ts';
import { parsePolicyFile } from '../../src/project/schemas.ts';
import { ratchet } from '../support/cli.js';
import { makeRepo, writeFiles } from '../support/repos.js';
import { at, debtsAt, paying, repoInDebt, script } from './support.js';

/** Its latest tick is always due, and a second one cannot come within a test. */
function longAgo() {
  return `cron: "0 0 1 ${((new Date().getMonth() + 6) % 12) + 1} *", catch_up_minutes: 999999`;
}

function repoWithFlow(run, timing = longAgo()) {
  return makeRepo({
    'ratchet.yaml': `schedule:\n  report: { ${timing}, flow: flow.yaml }\n`,
    'flow.yaml': JSON.stringify({ name: 'report', steps: [{ id: 'one', run, done_when: 'test -s ../log' }] }),
  });
}

describe('ticks', () => {
  const entry = { cron: '0 * * * *', timezone: 'UTC', catch_up_minutes: 10 };
  const time = (clock) => `2030-01-01T${clock}:00.000Z`;
  const began = (clock) => ({ at: time(clock), event: { type: 'began', tick: time(clock), cron: '0 * * * * UTC' } });
  const ended = (clock) => ({ at: time(clock), event: { type: 'ended', status: 'ran', reason: '' } });
  const facts = (clock, records, more) => ({ entry, records, isOwned: false, nowMs: Date.parse(time(clock)), ...more });
  const statuses = (given) => ticksOf(given, 10).map(({ at: when, status }) => `${when.slice(11, 13)} ${status}`);

  test('each has its reason', () => {
    const records = [began('01:00'), ended('02:30'), began('04:00'), began('05:00')];
    expect(statuses(facts('06:05', records, { isOwned: true }))).toEqual([
      '01 ran',
      '02 skipped',
      '03 missed',
      '04 interrupted',
      '05 running',
      '06 skipped',
    ]);
    expect(statuses(facts('06:05', records)).slice(-2)).toEqual(['05 interrupted', '06 due']);
  });

  test('one is due from its very moment, once, and not after its time to catch up', () => {
    expect(dueTick(facts('06:00', []))).toBe(time('06:00'));
    expect(dueTick(facts('06:05', [began('06:00'), ended('06:01')]))).toBeUndefined();
    expect(dueTick(facts('06:11', []))).toBeUndefined();
  });

  test('none is due before its moment', () => {
    expect(dueTick(facts('06:00', [], { nowMs: Date.parse(time('06:00')) - 300 }))).toBeUndefined();
  });

  test('they follow the entry’s time zone', () => {
    const paris = { cron: '0 3 * * *', timezone: 'Europe/Paris' };
    expect(dueTick(facts('02:01', [], { entry: paris }))).toBe(time('02:00'));
  });
});

test('a tick runs once, however many processes ask, and by hand the entry runs again', async () => {
  const repo = repoWithFlow('echo ran >> ../log');
  const asked = await Promise.all([1, 2, 3].map(() => ratchet(repo, ['schedule', 'run'])));
  expect(asked.map(({ status }) => status)).toEqual([0, 0, 0]);
  expect(await runSchedule(at(repo))).toEqual([]);
  expect(readFileSync(join(repo.outside, 'log'), 'utf8')).toBe('ran\n');

  await runSchedule({ ...at(repo), name: 'report' });
  expect((await ratchet(repo, ['schedule', 'audit'])).stdout).toMatch(/ran +the flow is complete\n.* ran +by hand/);
  expect((await ratchet(repo, ['schedule', 'list'])).stdout).toMatch(/report .* ran +flow run flow.yaml/);
});

test('a tick is missed only if the entry had its times by then', async () => {
  const repo = makeRepo({ 'ratchet.yaml': 'schedule: {' });
  const cron = `0 0 1 ${((new Date().getMonth() + 6) % 12) + 1} *`;
  const commit = (entries, date) => {
    const schedule = Object.fromEntries(
      Object.entries(entries).map(([name, times]) => [name, { cron: times, work: 'once' }]),
    );
    repo.write({ 'ratchet.yaml': JSON.stringify({ schedule }) });
    const env = { ...repo.env, GIT_COMMITTER_DATE: date.toISOString() };
    expect(spawnSync('git', ['commit', '--all', '--message=Schedule'], { cwd: repo.root, env }).status).toBe(0);
  };
  commit({ old: cron, moved: 'daily' }, new Date('2020-01-01'));
  commit({ old: cron, moved: cron, added: cron }, new Date());
  const entries = await auditSchedule(at(repo));
  expect(entries.map(({ ticks }) => ticks.map(({ status }) => status))).toEqual([['missed'], [], []]);
});

test('a job that fails is recorded with its reason, and stops no other', async () => {
  const repo = repoInDebt(
    `schedule:\n  lost: { ${longAgo()}, flow: lost.yaml }\n  todos: { ${longAgo()}, improve: todos, metric: todos, max_passes: 1 }\n`,
  );
  repo.git('switch', '--quiet', '--create', 'mine');
  repo.write({ 'src/maths.js': 'half-written' });
  const { status, json } = await ratchet(repo, [
    'schedule',
    'run',
    '--json',
    '--scripted',
    script(repo, [paying('a')]),
  ]);
  expect([status, ...json.ran.map((ran) => ran.status)]).toEqual([1, 'failed', 'ran']);
  expect((await auditSchedule({ ...at(repo), name: 'lost' }))[0].ticks[0].reason).toContain('no such file');
  await ratchet(repo, ['approve']);
  expect(debtsAt(repo, 'main')).toEqual(['b', 'c', 'd']);
});

test.each([
  ['{ cron: "61 * * * *", work: once }', 'schedule.a.cron'],
  ['{ cron: "* * * * * *", work: once }', 'schedule.a.cron'],
  ['{ cron: "0 0 31 2 *", work: once }', 'schedule.a.cron'],
  ['{ cron: daily, timezone: Mars, work: once }', 'schedule.a.timezone'],
  ['{ cron: daily }', 'schedule.a'],
  ['{ cron: daily, flow: a.yaml, metric: b }', 'schedule.a.metric'],
  ['{ cron: daily, improve: a, target: 0 }', 'schedule.a.target'],
])('the entry %s is refused, with its line', (entry, key) => {
  expect(() => parsePolicyFile(`schedule:\n  a: ${entry}\n`, 'ratchet.yaml')).toThrow(`ratchet.yaml:2 gives "${key}"`);
});

describe('install', () => {
  /** A crontab of the test's own, first on the PATH. */
  function withCrontab(repo, listing = 'cat "$0.table"') {
    writeFiles(repo.outside, {
      'bin/crontab': `#!/bin/sh\nif [ "$1" = -l ]; then ${listing}; else cat > "$0.table"; fi\n`,
      'bin/crontab.table': '0 0 * * * backup\n',
    });
    chmodSync(join(repo.outside, 'bin/crontab'), 0o755);
    const env = { ...repo.env, PATH: `${repo.outside}/bin:${repo.env.PATH}` };
    const table = () => readFileSync(join(repo.outside, 'bin/crontab.table'), 'utf8');
    return { options: { repo: repo.root, env, timer: 'cron' }, table };
  }

  test('for cron writes only when told to, once, and a line that works in cron’s bare environment', async () => {
    const repo = repoWithFlow('echo ran >> ../log');
    const { options, table } = withCrontab(repo);
    const { text } = await installSchedule(options);
    expect(table()).toBe('0 0 * * * backup\n');
    await installSchedule({ ...options, write: true, shared: true });
    expect(await installSchedule({ ...options, write: true })).toMatchObject({ action: 'updated' });
    expect(table()).toBe(`0 0 * * * backup\n${text}\n`);
    spawnSync('/bin/sh', ['-c', text.replace('* * * * * ', '')], { cwd: repo.home, env: { HOME: repo.home } });
    expect(existsSync(join(repo.outside, 'log'))).toBe(true);
  });

  test('leaves a crontab that it cannot read', async () => {
    const { options, table } = withCrontab(repoWithFlow('true'), 'echo denied >&2; exit 1');
    await expect(installSchedule({ ...options, write: true })).rejects.toMatchObject({ code: 'cannot-install' });
    expect(table()).toBe('0 0 * * * backup\n');
  });

  test('for Actions gives each entry a job, and refuses a campaign whose work would be lost', async () => {
    const repo = repoWithFlow('true', 'cron: "@weekly"');
    const { file } = await installSchedule({ ...at(repo), timer: 'actions', write: true });
    const { on, jobs } = parse(readFileSync(join(repo.root, file), 'utf8'));
    expect(on).toEqual({ schedule: [{ cron: '0 0 * * 0' }] });
    expect(jobs['run-report'].steps.at(-1).run).toContain('ratchet schedule run --shared --tick -- report');
    expect(await runSchedule({ ...at(repo), name: 'report', tick: true })).toHaveLength(1);

    repo.commit({ 'ratchet.yaml': 'schedule:\n  lint: { cron: daily, improve: lint }\n' });
    await expect(installSchedule({ ...at(repo), timer: 'actions' })).rejects.toMatchObject({
      hint: 'give it pull_request: true',
    });
  });

  test('for Actions refuses a flow whose cursors each runner would forget, until it is shared', async () => {
    const repo = makeRepo({ 'ratchet.yaml': 'schedule:\n  mail: { cron: daily, flow: mail.yaml }\n' });
    const flow = 'sources: { mail: x }\nsteps: [{ id: a, source: mail, run: x, done_when: x }]\n';
    const install = () => installSchedule({ ...at(repo), timer: 'actions' });
    repo.commit({ 'mail.yaml': flow });
    await expect(install()).rejects.toMatchObject({ hint: 'add shared: true to mail.yaml' });
    repo.commit({ 'mail.yaml': `shared: true\n${flow}` });
    expect((await install()).action).toBe('printed');
  });
});

test('a crontab keeps every line of the user’s, in order, and ends with one of ours', () => {
  const theirs = fc.oneof(fc.string(), fc.constantFrom('', '# ratchet-1 was here', '* * * * * other # ratchet-21'));
  const lines = fc.array(fc.oneof(theirs, fc.constant('* * * * * old # ratchet-1')));
  const property = fc.property(lines, (before) => {
    const text = (all) => all.map((line) => `${line}\n`).join('');
    const write = (table) => withLine(table, 'new # ratchet-1', '# ratchet-1');
    const { table } = write(text(before));
    expect(table).toBe(text([...before.filter((line) => !line.includes('* old #')), 'new # ratchet-1']));
    expect(write(table)).toEqual({ action: 'unchanged', table });
  });
  fc.assert(property, { seed: 1 });
});
