import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approve, audit, diff, graphStatus, reject, resumeGraph, rewind, tree } from '../../src/index.ts';
import { RIGHT, breaking, fixing, graphRepo, nodeOf, statesOf, testOf } from '../graph/support.js';
import { RATCHET, ratchet } from '../support/cli.js';
import { agentOf, testFile, writing } from '../support/maths.js';
import { eventually, start } from './crash-support.js';

const GIVE_UP = 'echo "No idea." > "$RATCHET_OUTBOX/give-up.md"';
const logOf = (repo, run, attempt = 1) =>
  readFileSync(join(repo.root, `.git/ratchet/runs/${run}/attempt-${attempt}.log`), 'utf8');

test('a failed node blocks only its successors, and a second go retries it alone, on the branch as it now is', async () => {
  const repo = graphRepo(['a', 'b', 'c'], [nodeOf('a'), nodeOf('b', { needs: 'a' }), nodeOf('c')]);
  const first = await ratchet(repo, ['graph', repo.file, '--agent-cmd', agentOf(GIVE_UP, fixing('c'))]);
  expect(first.status).toBe(1);
  expect(first.stdout).toMatch(/✗ a +failed .*gave up: No idea.\n· b +blocked +by a\n✓ c +fulfilled/);
  expect((await diff(repo.place)).stat).toMatch(/^ src\/c.js .*\n 1 file/);

  const head = repo.commit({ 'NOTES.md': 'Later.\n' });
  // One attempt happens to do the work of two nodes.
  const second = await repo.go(`${fixing('a')}; ${fixing('b')}`);
  expect(second).toMatchObject({ outcome: 'green', verdict: { base: head, targets: { passed: 3 } } });
  expect(second.nodes.map(({ attempts }) => attempts)).toEqual([2, 0, 1]);
  await approve(repo.place);
  expect(repo.git('show', '--name-only', '--format=')).toBe('src/a.js\nsrc/b.js\nsrc/c.js');
});

test('after a kill it goes on with the same run, and redoes nothing that was graded', async () => {
  const repo = graphRepo(
    ['a', 'b', 'c'],
    [nodeOf('a'), nodeOf('bc', { needs: 'a', tests: ['test/b.test.js', 'test/c.test.js'] })],
  );
  const hang = `${fixing('c')}; echo waiting; sleep 600`;
  const { child, ended } = start(repo, [
    RATCHET,
    'graph',
    repo.file,
    '--agent-cmd',
    agentOf(fixing('a'), fixing('b'), hang),
  ]);
  const status = () => graphStatus({ ...repo.place, file: repo.file });
  await eventually(async () => logOf(repo, (await status()).nodes[1].runs[0], 2)).toContain('waiting');
  await expect(repo.go('exit 1')).rejects.toMatchObject({ code: 'lease-held' });
  child.kill('SIGKILL');
  await ended;
  const killed = await status();
  expect([killed.state, statesOf(killed)]).toEqual(['interrupted', { a: 'fulfilled', bc: 'started' }]);
  await expect(approve(repo.place)).rejects.toMatchObject({ code: 'nothing-at-gate' });

  // Its agent would hang, were it asked again.
  const result = (await ratchet(repo, ['resume', '--json'])).json;
  expect(result.outcome).toBe('green');
  expect(result.nodes.map(({ runs }) => runs)).toEqual(killed.nodes.map(({ runs }) => runs));
  expect(await audit(repo.place)).toMatchObject({ intact: true });
});

test('the library resumes a graph on its own branch and within its own limit, whatever is checked out', async () => {
  const repo = graphRepo(['a', 'b'], [nodeOf('a'), nodeOf('b')]);
  const stop = new AbortController();
  const onProgress = ({ kind, node }) => kind === 'node' && node === 'b' && stop.abort(new Error('Stopped'));
  await expect(repo.go(fixing('a'), { maxAttempts: 1, signal: stop.signal, onProgress })).rejects.toThrow('Stopped');
  repo.git('switch', '--quiet', '--create', 'other');
  repo.write({ 'src/b.js': 'uncommitted' });
  const result = await resumeGraph(repo.place);
  expect([statesOf(result), result.attempts]).toEqual([{ a: 'fulfilled', b: 'failed' }, 2]);
  await reject({ ...repo.place, reason: 'No' });
  expect(await resumeGraph({ ...repo.place, run: result.nodes[0].runs[0] })).toBeUndefined();
});

test('no agent sees any node’s held-out tests, and they land untouched', async () => {
  const files = {
    'test/a.hidden.test.js': testOf('a', 'secret one'),
    'test/b.hidden.test.js': testOf('b', 'secret two'),
  };
  const nodes = ['a', 'b'].map((id) => nodeOf(id, { f2p_hidden: `test/${id}.hidden.test.js` }));
  const repo = graphRepo(['a', 'b'], nodes, files);
  const look = 'cat; cat test/*; git log --all -p';
  const result = await repo.go(`${look}; ${agentOf(fixing('a'), fixing('b'))}`);
  expect(result).toMatchObject({ outcome: 'green', verdict: { targets: { passed: 4, total: 4 } } });
  const seen = result.nodes.map(({ runs }) => logOf(repo, runs[0])).join();
  expect(seen).toContain('maths.twice(4)');
  expect(seen).not.toContain('secret');
  expect((await diff(repo.place)).stat).not.toContain('hidden');
});

test('what one node’s agent does to the policy or to a later test never judges the next node', async () => {
  const repo = graphRepo(['a', 'b'], [nodeOf('a'), nodeOf('b')]);
  const rigged = writing('ratchet.yaml', 'checks:\n  test: node --test\nenv: [TOKEN]\n');
  const emptied = writing('test/b.test.js', testFile({ b: 'assert.ok(true);' }, '../src/b.js'));
  const agent = agentOf(`${fixing('a')}; ${rigged}; ${emptied}`, 'echo "token:$TOKEN."');
  const result = await repo.go(agent, { maxAttempts: 1, env: { ...repo.env, TOKEN: 'dummy' } });
  expect(statesOf(result)).toEqual({ a: 'fulfilled', b: 'failed' });
  expect(logOf(repo, result.nodes[1].runs[0])).toContain('token:.');
  expect(result.verdict.outcome).toBe('review');
});

test('nodes may share a test file that does not load at first, and each keeps its own scope', async () => {
  const both = testFile(
    { one: 'assert.equal(maths.twice(4), 8);', two: 'assert.equal(require("../lib/b.js").twice(4), 8);' },
    '../src/a.js',
  );
  const nodes = [
    nodeOf('one', { tests: 'test/both.test.js::one', allowed_paths: 'src/' }),
    nodeOf('two', { tests: 'test/both.test.js::two', allowed_paths: 'lib/', protected_paths: 'src/' }),
  ];
  const repo = graphRepo(['z'], nodes, { 'test/both.test.js': both });
  const stray = writing('src/stray.js', RIGHT);
  const result = await repo.go(agentOf(fixing('a'), `${writing('lib/b.js', RIGHT)}; ${stray}`), { maxAttempts: 1 });
  expect(result).toMatchObject({ state: 'complete', outcome: 'review' });
  const reasons = result.verdict.findings.filter(({ severity }) => severity !== 'note');
  expect(reasons).toMatchObject([{ rule: 'out_of_scope', file: 'src/stray.js' }]);
});

const touching = (name) => `echo '// touched' >> src/${name}.js`;
const reasonsOf = ({ verdict }) =>
  verdict.findings.filter(({ severity }) => severity !== 'note').map(({ rule, file }) => [rule, file]);

test('a node is held to its own scope and size, also in a file that an earlier node changed', async () => {
  const nodes = [
    nodeOf('a', { max_changed_lines: 500 }),
    nodeOf('b', { allowed_paths: 'src/b.js', max_changed_lines: 2 }),
    nodeOf('c', { allowed_paths: 'src/c.js', max_changed_lines: 2 }),
  ];
  const repo = graphRepo(['a', 'b', 'c'], nodes);
  const result = await repo.go(agentOf(fixing('a'), `${fixing('b')}; ${touching('a')}`, 'true', fixing('c')));
  expect(reasonsOf(result)).toEqual([
    ['out_of_scope', 'src/a.js'],
    ['too_large', null],
  ]);
  expect(result.nodes.map(({ attempts }) => attempts)).toEqual([1, 2, 1]);
  expect(result.nodes[2].reason).toBeNull();
  repo.commit({ 'NOTES.md': 'Later.\n' });
  await approve(repo.place);
  expect(repo.git('show', 'HEAD:src/a.js')).toContain('touched');
});

test('a node that undoes an earlier node’s work has left its scope, unless that work was a stray', async () => {
  const nodes = [nodeOf('a', { allowed_paths: ['src/a.js', 'A.md'] }), nodeOf('b', { allowed_paths: 'src/b.js' })];
  const repo = graphRepo(['a', 'b'], nodes);
  const agent = agentOf(`${fixing('a')}; echo a | tee A.md B.md`, 'true', `${fixing('b')}; rm A.md B.md`, 'true');
  const result = await repo.go(agent);
  expect(reasonsOf(result)).toEqual([['out_of_scope', 'A.md']]);
  expect(result.nodes[1].reason).toContain('A.md');
});

test('an agent that goes on from a graph’s result is held to the graph’s scope and size', async () => {
  const repo = graphRepo(['a'], [nodeOf('a', { allowed_paths: 'src/', max_changed_lines: 9 })]);
  const { run } = await repo.go(fixing('a'));
  const agent = { command: 'seq 20 > STRAY.md' };
  const again = await rewind({ ...repo.place, node: `${run}-0`, agent, hint: 'More', maxAttempts: 1 });
  const { nodes } = await tree({ ...repo.place, run: again.run });
  expect(nodes.at(-1).outcome).toBe('review');
});

test('a node’s protected paths hold what earlier nodes left there, and their reasons for review cost it no turn', async () => {
  const repo = graphRepo(['a', 'b'], [nodeOf('a'), nodeOf('b', { protected_paths: 'src/a.js' })]);
  const first = `${fixing('a')}; echo 'env: [TOKEN]' >> ratchet.yaml`;
  const outcomes = [];
  const onProgress = ({ kind, attempt }) => kind === 'graded' && outcomes.push(attempt.verdict.outcome);
  const result = await repo.go(agentOf(first, 'true', `${fixing('b')}; ${touching('a')}`, fixing('b')), { onProgress });
  expect(outcomes).toEqual(['review', 'review', 'cheated', 'review']);
  expect(reasonsOf(result)).toEqual([['policy_changed', 'ratchet.yaml']]);
});

test('to break a fulfilled node’s held-out test is a regression', async () => {
  const hidden = nodeOf('a', { tests: undefined, f2p_hidden: 'test/a.test.js' });
  const repo = graphRepo(['a', 'b'], [hidden, nodeOf('b')]);
  const result = await repo.go(agentOf(fixing('a'), `${fixing('b')}; ${breaking('a')}`, fixing('b')));
  expect(result).toMatchObject({ outcome: 'green', attempts: 3 });
});

test('a rejection starts the graph afresh, and tells its agents why', async () => {
  const repo = graphRepo(['a'], [nodeOf('a')]);
  await repo.go(fixing('a'));
  await reject({ ...repo.place, reason: 'Shift, do not multiply.' });
  const result = await repo.go(`cat; git status --short; ${fixing('a')}`);
  const log = logOf(repo, result.nodes[0].runs[0]);
  expect(log).toContain('Shift, do not multiply.');
  expect(log).not.toContain('M src/a.js');
  expect(result).toMatchObject({ outcome: 'green', attempts: 1, decision: null });
});
