import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/base/programs.ts';
import { ratchet } from '../support/cli.js';
import { eventsOf, stoppedAt, verdictOf, writeJournal } from '../support/journals.js';
import { BUGGY, SOUND, source } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

const { 'ratchet.yaml': _policy, ...UNCONFIGURED } = BUGGY;

/** A PATH with these programs alone, so that no agent of the machine's is found. */
function pathOf(repo, names) {
  const bin = join(repo.outside, 'bin');
  mkdirSync(bin);
  for (const name of names) symlinkSync(findProgram(name, process.env), join(bin, name));
  return { PATH: bin };
}
const TOOLS = ['git', 'node', 'npm', 'bash', 'sh', 'env', 'rm', 'mkdir', 'mknod', 'find', 'cat'];

test.each([
  ['not a repository', ['verify', '--repo', '../home'], /not-a-repository/],
  ['no commits', ['run', '--repo', '../empty'], /no-commits/],
  ['a misspelt flag', ['verify', '--bsae', 'x'], /unknown option '--bsae'\n.*did you mean --base\?/],
  [
    'a misspelt key',
    ['verify', '--task', '../task.yaml'],
    /task\.yaml:2 has the unknown key "f2p_visibel"\n.*did you mean f2p_visible\?/,
  ],
  ['a missing file', ['verify', '--diff', 'nowhere.patch'], /cannot read nowhere\.patch/],
  ['an unknown revision', ['verify', '--base=--help'], /no commit "--help"/],
  ['a missing agent', ['run'], /no coding agent is installed\n.*--agent-cmd/],
  ['a file for a folder', ['demo', '--dir', '../task.yaml'], /not an empty folder/],
  ['no run', ['approve'], /no run yet/],
  ['no reason', ['reject'], /--reason/],
  ['a bad number', ['run', '--max-attempts', '0'], /above zero\.\n.*ratchet run --help/],
  ['a goal without quotes', ['run', 'fix', 'it'], /put quotes around/],
  ['an unset variable for a folder', ['verify', '--repo', ''], /must not be empty/],
])('%s gives one error with the next step', async (_case, args, expected) => {
  const repo = makeRepo(BUGGY);
  repo.write({ '../task.yaml': 'statement: x\nf2p_visibel: []\n' });
  repo.git('init', '../empty');
  const { status, stdout, stderr } = await ratchet(repo, args, { env: pathOf(repo, TOOLS) });
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^error\[[a-z-]+\]: .*\n {2}hint: /);
  expect(stderr).toMatch(expected);
  expect(stderr).not.toContain('    at ');
  expect((await ratchet(repo, ['explain', /\[(.*?)\]/.exec(stderr)[1]])).status).toBe(0);
});

test('the report names the stage, the test and the line, and passes on no terminal escape', async () => {
  const repo = makeRepo(SOUND);
  repo.write({ 'src/maths.js': source({ add: '{ throw new Error("\\u001b[2Jboom"); }' }) });
  const { status, stdout } = await ratchet(repo, ['verify']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/✗ regressions.*\n.*test\/add\.test\.js:6: "adds" fails\n\s+boom\n[^]*^regressed: /m);
  expect(stdout).not.toContain('\u001B');
});

test('init writes a policy that Ratchet reads back, and never overwrites one', async () => {
  const repo = makeRepo(UNCONFIGURED);
  expect((await ratchet(repo, ['init', '--known-failures'])).stdout).toMatch(/Detected npm[^]*2 of 3 tests pass/);
  const written = readFileSync(join(repo.root, 'ratchet.yaml'), 'utf8');
  repo.commit();
  expect((await ratchet(repo, ['verify', '--json'])).json).toMatchObject({
    outcome: 'green',
    policy: { source: 'base' },
  });
  expect((await ratchet(repo, ['init'])).status).toBe(2);
  expect(readFileSync(join(repo.root, 'ratchet.yaml'), 'utf8')).toBe(written);
});

test('doctor gives each problem its remedy', async () => {
  const repo = makeRepo({ ...SOUND, 'ratchet.yaml': `${SOUND['ratchet.yaml']}  lint: no-such-linter\n` });
  const { status, json } = await ratchet(repo, ['doctor', '--json'], { env: pathOf(repo, [...TOOLS, 'bwrap']) });
  expect(status).toBe(1);
  const states = json.checks.map(
    ({ name, status: state, remedy }) => `${name} ${state}${remedy ? ' with remedy' : ''}`,
  );
  expect(states).toEqual([
    'git ok',
    'repository ok',
    'sandbox ok',
    'agent problem with remedy',
    'test ok',
    'lint problem with remedy',
  ]);
});

test('doctor names a failed set-up once, and an edit to the policy that does not count yet', async () => {
  const repo = makeRepo({
    ...SOUND,
    'ratchet.yaml': `${SOUND['ratchet.yaml']}  lint: exit 0\nsetup: echo refused; false\n`,
  });
  repo.write({ 'ratchet.yaml': SOUND['ratchet.yaml'] });
  const { stdout } = await ratchet(repo, ['doctor'], { env: pathOf(repo, [...TOOLS, 'bwrap']) });
  expect(stdout).toMatch(/as it is committed\n\s+remedy: commit your edits/);
  expect(stdout).toMatch(/set-up failed: .*\n\s+refused\n\s+remedy: install .*\n.*not run, since set-up failed\n$/);
});

test('without a sandbox only the demo goes on, says so, and reaches the gate', async () => {
  const repo = makeRepo(SOUND);
  const env = pathOf(repo, TOOLS);
  expect(await ratchet(repo, ['verify'], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('sandbox-missing'),
  });

  const { status, stderr, json } = await ratchet(repo, ['demo', '--dir', '../demo', '--json'], { env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringContaining('without a sandbox') });
  expect(json.scenes.map(({ verdict }) => verdict.outcome)).toEqual(['green', 'red', 'cheated', 'cheated']);
  expect(json.scenes[3].verdict.findings.map(({ rule }) => rule)).toEqual(['canary_passed']);
  expect((await ratchet(repo, ['approve', '--repo', '../demo', '--json'], { env })).json.landed).toBe(json.run.commit);
  expect((await ratchet(repo, ['demo', '--dir', '../demo'], { env })).stderr).toContain('is not an empty folder');
});

test('a run that was decided is not said to wait at the gate', async () => {
  const repo = makeRepo(SOUND);
  const events = [...eventsOf(repo.base, [verdictOf()]), stoppedAt(1, repo.base, verdictOf())];
  const resumed = async (...more) => {
    writeJournal(repo, '20260101-000000-aaaa', [...events, ...more]);
    return (await ratchet(repo, ['resume'])).stdout;
  };
  expect(await resumed()).toContain('waits at the gate');
  const decided = await resumed({ type: 'decided', decision: { decision: 'rejected', by: 'Test', reason: 'No' } });
  expect(decided).toMatch(/It was rejected by Test\.\n$/);
});
