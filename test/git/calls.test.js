// What a command asks of git must not grow with what it has no need of.
import { chmodSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { followQueue } from '../../src/delivery/follow.ts';
import { historyFolder } from '../../src/git/history.ts';
import { auditSchedule, checkMemory, status, sync } from '../../src/index.ts';
import { openProject } from '../../src/project/project.ts';
import { defineTask } from '../../src/project/task.ts';
import { openTree } from '../../src/project/tree-files.ts';
import { findHeldOut } from '../../src/verify/held-out/held-out.ts';
import { plans, project, sharedRemote } from '../support/queue.js';
import { makeRepo, writeFiles } from '../support/repos.js';

/** What `work` gives, and the git commands that it started. */
async function traced({ root, env }, work) {
  const log = join(root, '.git/trace');
  writeFileSync(log, '');
  const result = await work({ repo: root, env: { ...env, GIT_TRACE: log } });
  const calls = [...readFileSync(log, 'utf8').matchAll(/built-in: git (.*)/g)].map(([, call]) => call);
  return { result, calls: (pattern) => calls.filter((call) => pattern.test(call)) };
}

test('the commits that memory names are looked up at once, each with its own answer', async () => {
  const repo = makeRepo({ 'a.txt': 'a' });
  const sources = ['abc1234', repo.base, 'def5678', repo.commit(), repo.git('rev-parse', 'HEAD:a.txt')];
  repo.write({ 'memory/MEMORY.md': sources.map((id, n) => `- Fact ${n} (source: ${id})\n`).join('') });
  const { result, calls } = await traced(repo, checkMemory);
  expect(result.findings.map(({ rule, line }) => `${rule} ${line}`)).toEqual(['stale 1', 'stale 3', 'stale 5']);
  expect(calls(/^cat-file/)).toHaveLength(1);
});

test('held-out files are stored at once, whatever their names', async () => {
  const repo = makeRepo({ 'a.txt': 'a' });
  const names = ['"quoted".js', 'back\\slash.js', 'line\nbreak.js', 'run.sh', 'é.js'];
  writeFiles(join(repo.outside, 'held'), Object.fromEntries(names.map((name) => [name, `${name}\r\n!`])));
  chmodSync(join(repo.outside, 'held/run.sh'), 0o755);
  const task = defineTask({ statement: 'Do it', hidden_dir: join(repo.outside, 'held') });
  const { result, calls } = await traced(repo, async (at) => {
    const opened = (await openProject(at)).repo;
    return findHeldOut(opened, await openTree(opened, 'HEAD'), task);
  });
  const stored = result.files.map(({ path, mode, id }) => [path, [mode, repo.git('cat-file', 'blob', id)]]);
  expect(Object.fromEntries(stored)).toEqual(
    Object.fromEntries(names.map((name) => [name, [name === 'run.sh' ? '100755' : '100644', `${name}\r\n!`]])),
  );
  expect(calls(/^hash-object/)).toHaveLength(1);
});

test('a process lists a tree once, and sees the next commit', async () => {
  const repo = makeRepo({ ...project(), ...plans({ one: {} }) });
  const { calls } = await traced(repo, async (at) => [await status(at), await status(at)]);
  expect(calls(/^ls-tree -z -r/)).toHaveLength(1);
  repo.commit(plans({ one: {}, two: {} }));
  expect((await traced(repo, status)).result.items).toHaveLength(2);
});

test('sync looks for uncommitted work among the plans alone', async () => {
  const repo = makeRepo({ ...project(), ...plans({ one: {} }) });
  repo.write({ ...plans({ one: { priority: 'high' }, two: {} }), 'src/new.txt': 'new' });
  const { result, calls } = await traced(repo, sync);
  expect(result.unpublished).toEqual(['plan/0001-one.md', 'plan/0002-two.md']);
  expect(calls(/^(status|ls-files)/).map((call) => call.split(' ').at(-1))).toEqual(['plan', 'plan']);
});

test('the remote is not asked about a pull request that still merges cleanly', async () => {
  const user = sharedRemote({ one: {} }).clone('ann');
  await user.sync();
  await user.work();
  user.commit({ 'other.txt': 'later' });
  user.git('push');
  const { result, calls } = await traced(user, status);
  expect(result.items[0].state).toBe('in-review');
  expect(calls(/^merge-tree/)).toHaveLength(1);
  expect(calls(/^ls-remote .*refs\/heads\/ratchet\/0001/)).toEqual([]);
});

test('branches share the packs of the history before their fork, and see nothing of each other', async () => {
  const made = makeRepo({ 'a.txt': 'a' });
  const { repo } = await openProject({ repo: made.root, env: made.env });
  const branchOff = async (name) => {
    made.git('switch', '--quiet', '--detach', made.base);
    const commit = made.commit({ 'a.txt': name });
    const folder = await historyFolder(repo, commit);
    const objects = made.git('--git-dir', folder, 'cat-file', '--batch-all-objects', '--batch-check=%(objectname)');
    expect(objects.split('\n')).toEqual(
      made.git('rev-list', '--objects', '--no-object-names', commit).split('\n').toSorted(),
    );
    const packs = readdirSync(join(folder, 'objects/pack')).filter((file) => file.endsWith('.pack'));
    return packs.map((file) => statSync(join(folder, 'objects/pack', file)).ino);
  };
  const [, second, , , fifth] = [
    await branchOff('1'),
    await branchOff('2'),
    await branchOff('3'),
    await branchOff('4'),
    await branchOff('5'),
  ];
  expect(fifth.filter((pack) => second.includes(pack))).toHaveLength(1);
});

test.each(['blob:none', 'tree:0'])('in a clone with the filter %s, each branch’s git has its files', async (filter) => {
  const made = makeRepo({ 'a.txt': 'a' });
  const branches = { one: { 'a.txt': '1' }, two: { 'a.txt': '2' }, three: { 'b.txt': '3' } };
  for (const [name, files] of Object.entries(branches)) {
    made.git('switch', '--quiet', '--create', name, made.base);
    made.commit(files);
  }
  const clone = join(made.outside, 'clone');
  made.git('config', 'uploadpack.allowFilter', 'true');
  made.git('clone', '--quiet', `--filter=${filter}`, '--branch=one', `file://${made.root}`, clone);
  const { repo } = await openProject({ repo: clone, env: made.env });
  for (const [name, files] of Object.entries(branches)) {
    made.git('-C', clone, 'switch', '--quiet', name);
    const folder = await historyFolder(repo, made.git('rev-parse', name));
    expect(made.git('--git-dir', folder, 'show', 'HEAD:a.txt')).toBe(files['a.txt'] ?? 'a');
  }
  made.git('-C', clone, '-c', 'user.name=A', '-c', 'user.email=a@example.com', 'merge', '--quiet', '--no-edit', 'one');
  const merged = await historyFolder(repo, made.git('-C', clone, 'rev-parse', 'HEAD'));
  expect(made.git('--git-dir', merged, 'show', 'HEAD:a.txt', 'HEAD:b.txt')).toBe('13');
});

test('the schedule lists no tree, and reads the policy’s past once for all entries', async () => {
  const entry = { cron: 'daily', work: 'once' };
  const repo = makeRepo(project({ schedule: { a: entry, b: entry, c: entry } }));
  const { result, calls } = await traced(repo, auditSchedule);
  expect(result).toHaveLength(3);
  expect([calls(/^rev-list/).length, calls(/^ls-tree -z -r/).length]).toEqual([1, 0]);
});

test('a queue that is followed lists its tree once, and is opened anew only for another policy', async () => {
  const repo = makeRepo({ ...project(), ...plans({ one: {} }) });
  const { result, calls } = await traced(repo, async (at) => {
    const look = followQueue(await openProject(at));
    const [first, second] = [await look(true), await look(true)];
    repo.commit(project({ board: 'local' }));
    return [first, second, await look(true)].map(({ queue }) => queue === first.queue);
  });
  expect(result).toEqual([true, true, false]);
  expect(calls(/^ls-tree -z -r/)).toHaveLength(2);
});
