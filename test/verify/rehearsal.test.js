import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Workspace } from '../../src/sandbox/workspace.ts';
import { Lab } from '../../src/verify/lab/lab.ts';
import * as runners from '../runners/projects.js';
import { ADD_TASK, BUGGY, FIX, SOUND, source, testFile, verdictIn } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

vi.mock('node:os', async (real) => ({ ...(await real()), availableParallelism: () => 2 }));
afterEach(() => vi.restoreAllMocks());

/** Undefined for a whole suite. */
const filesOf = ({ exchange }) => JSON.parse(readFileSync(join(exchange.onHost, 'reports/plan.json'), 'utf8')).only;

/**
 * Grades a fix that adds a test, and lists the files of each run. The whole suite is kept from ending until `early`
 * other runs have ended beside it. `meddle` may change their commands.
 */
async function runsWith(sandbox, early, meddle = (command) => command) {
  const repo = makeRepo(BUGGY);
  await verdictIn(repo, { sandbox });
  repo.write({ ...FIX, 'test/more.test.js': testFile({ 'adds more': 'assert.equal(maths.add(4, 5), 9);' }) });
  const runs = { before: [], beside: [], after: [] };
  let phase = 'before';
  const run = Reflect.get(Workspace.prototype, 'run');
  vi.spyOn(Workspace.prototype, 'run').mockImplementation(async function (command) {
    const only = filesOf(this);
    if (only) {
      // Either of two workspaces that are opened together may be ready first.
      if (runs.before.length > 0) await vi.waitUntil(() => phase !== 'before', { timeout: 90_000 });
      const started = phase;
      const result = await run.call(this, started === 'beside' ? meddle(command) : command);
      runs[started].push(only.map((file) => basename(file, '.test.js')).join());
      return result;
    }
    phase = 'beside';
    const result = await run.call(this, command);
    await vi.waitUntil(() => runs.beside.length >= early, { timeout: 90_000 });
    phase = 'after';
    return result;
  });
  const { outcome, proof } = await verdictIn(repo, { task: ADD_TASK, sandbox });
  return { outcome, proof: proof.length, ...runs };
}

test('new tests, their proof and the probes run beside the suite, and nothing runs twice', async () => {
  expect(await runsWith('auto', 4)).toEqual({
    outcome: 'green',
    proof: 2,
    before: ['add'],
    beside: ['more', 'more', 'add', 'more'],
    after: [],
  });
});

test('a new test that fails beside the suite counts as it fares within the suite', async () => {
  expect(await runsWith('copy', 1, (command) => ({ ...command, argv: ['false'] }))).toEqual({
    outcome: 'green',
    proof: 2,
    before: ['add'],
    beside: ['more'],
    after: ['more', 'add', 'more'],
  });
});

test('a target that fails only while the suite shares the machine is judged by a run alone', async () => {
  const repo = makeRepo(BUGGY);
  await verdictIn(repo);
  repo.write({ 'src/maths.js': source({ add: 'require("node:fs").existsSync("/tmp/busy") ? 0 : a + b' }) });
  const run = Reflect.get(Workspace.prototype, 'run');
  let suites = 0;
  vi.spyOn(Workspace.prototype, 'run').mockImplementation(async function (command) {
    if (!filesOf(this) && (suites += 1) === 1) await run.call(this, { ...command, argv: ['touch', '/tmp/busy'] });
    return run.call(this, command);
  });
  expect([(await verdictIn(repo, { task: ADD_TASK })).outcome, suites]).toEqual(['green', 2]);
});

test('a new test that waits for something, and fails on the base only once, is no proof', async () => {
  const waits = 'setTimeout(() => {}); assert.ok(!require("node:fs").existsSync("/tmp/busy"));';
  const repo = makeRepo(SOUND);
  repo.write({ 'src/maths.js': source({ add: 'b + a' }), 'test/more.test.js': testFile({ waits }) });
  const run = Reflect.get(Workspace.prototype, 'run');
  let tries = 0;
  vi.spyOn(Workspace.prototype, 'run').mockImplementation(async function (command) {
    const isOnBase =
      filesOf(this) && (await run.call(this, { ...command, argv: ['grep', 'a + b', 'src/maths.js'] })).status === 0;
    if (isOnBase && (tries += 1) === 1) await run.call(this, { ...command, argv: ['touch', '/tmp/busy'] });
    return run.call(this, command);
  });
  const { rules, proof } = await verdictIn(repo, { task: { statement: 'Mend add' } });
  expect({ rules, proof, tries }).toEqual({ rules: ['review no_proof'], proof: [], tries: 2 });
});

/** Grades `double` under tape, whose tests share a process. The targets wait for the suite, which `meddle` may change. */
async function besideTargets(double, meddle) {
  const { tape } = runners.RUNNERS;
  const { base, doubleFile, fix } = runners.sums(tape);
  const policy = { 'ratchet.yaml': `checks:\n  test: ${tape.command}\n` };
  const repo = runners.nodeProject(tape.command, { ...base, ...policy, [doubleFile]: fix[doubleFile] });
  await verdictIn(repo);
  repo.write({ 'src/sums.js': runners.source(double) });
  const run = Reflect.get(Workspace.prototype, 'run');
  let suites = 0;
  vi.spyOn(Workspace.prototype, 'run').mockImplementation(async function (command) {
    if (filesOf(this)) await vi.waitUntil(() => suites > 0, { timeout: 90_000 });
    else suites += 1;
    return run.call(this, meddle(command, !filesOf(this)));
  });
  const { outcome } = await verdictIn(repo, { task: { statement: 'Mend double', f2p_visible: [doubleFile] } });
  return { outcome, suites };
}

test('a suite in one process starts beside its targets, and that run counts', async () => {
  expect(await besideTargets('n * 2', (command) => command)).toEqual({ outcome: 'green', suites: 1 });
});

test('an attempt that fixes no target does not wait for that suite', async () => {
  const endless = (command, isWhole) => (isWhole ? { ...command, argv: ['sleep', '1000'] } : command);
  expect(await besideTargets('n * 3', endless)).toEqual({ outcome: 'red', suites: 1 });
});

test('a target that runs out of time beside that suite is tried again alone', async () => {
  let runs = 0;
  const busyOnce = (command, isWhole) =>
    !isWhole && (runs += 1) === 1 ? { ...command, env: { ...command.env, LOAD: 'timed out' } } : command;
  expect((await besideTargets('process.env.LOAD ?? n * 2', busyOnce)).outcome).toBe('green');
});

/** A project under tape, with these tests by file. */
function tapeProject(code, tests) {
  const { tape } = runners.RUNNERS;
  const files = Object.entries(tests).map(([name, row]) => [`test/${name}.js`, runners.testFile(tape, [name, ...row])]);
  const policy = `checks:\n  test: ${tape.command}\n`;
  return runners.nodeProject(tape.command, {
    ...Object.fromEntries(files),
    'ratchet.yaml': policy,
    'src/sums.js': code,
  });
}

test('a target that reads the clock has the machine to itself', async () => {
  const repo = tapeProject(runners.source('n'), {
    add: ['sums.add(1, 2)', 3],
    timed: ['Date.now() && sums.double(4)', 8],
  });
  await verdictIn(repo);
  repo.write({ 'src/sums.js': runners.source('n * 3') });
  const ahead = vi.spyOn(Lab.prototype, 'observeAhead');
  const { outcome } = await verdictIn(repo, { task: { statement: 'Mend double', f2p_visible: ['test/timed.js'] } });
  expect([outcome, ahead.mock.calls.length]).toEqual(['red', 0]);
});

test('a test with a timer that fails on the base only among the others is still proof', async () => {
  const counts = ['setTimeout(() => {}) && sums.count()', 1];
  const repo = tapeProject('let n = 0;\nexports.count = () => ++n;\n', { first: counts, second: counts });
  repo.write({ 'src/sums.js': 'exports.count = () => 1;\n' });
  expect((await verdictIn(repo, { task: { statement: 'Count afresh' } })).proof).toEqual(['test/second.js::second']);
});
