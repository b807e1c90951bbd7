import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { RATCHET, ratchet, startRatchet } from '../support/cli.js';
import { eventsOf, stoppedAt, verdictOf, writeJournal } from '../support/journals.js';
import { BUGGY, FIXING, SOUND, agentOf, source, testFile, writing } from '../support/maths.js';
import { processesWith, uniqueSleep } from '../support/processes.js';
import { makeRepo } from '../support/repos.js';
import { PATIENTLY, inTerminal } from '../support/terminal.js';

const ESCAPE = '\u001B';
const WRONG = writing('src/maths.js', source({ add: 'a * b' }));

/** A command that keeps an agent waiting until `release` is called. */
function pause() {
  const seconds = uniqueSleep();
  const sleepers = () => processesWith(`sleep\0${seconds}`);
  const wake = () => sleepers().forEach((pid) => process.kill(Number(pid)));
  onTestFinished(wake);
  const release = async () => {
    await expect.poll(sleepers, PATIENTLY).not.toEqual([]);
    wake();
  };
  return { command: `sleep ${seconds}`, release };
}

function recorded(verdicts, words) {
  const repo = makeRepo(BUGGY);
  const events = [...eventsOf(repo.base, verdicts, words), stoppedAt(verdicts.length, repo.base, verdicts.at(-1))];
  return { ...repo, journal: writeJournal(repo, 'recorded', events) };
}

test('a live run is watched, closed, reopened and approved', async () => {
  const repo = makeRepo(BUGGY);
  const { command, release } = pause();
  const first = inTerminal(repo, []);
  await first.shows('No run yet');
  const agent = agentOf(WRONG, `echo reading the tests; ${command}; ${FIXING}`);
  const { child, done } = startRatchet(repo, ['run', '--agent-cmd', agent]);
  onTestFinished(() => child.kill());
  await first.shows(/running[^]*1 of 12[^]*Attempt 2: reading the tests[^]*▶ ★ 1 +red +0\.50[^]*○ 2 +working/);
  await first.press('Down', /The agent is at work:\n +reading the tests/);
  await first.press('Up', /Attempt 1 ─[^]*✗ targets[^]*6 !== 5/);
  await first.press('Enter', /\+exports\.add = \(a, b\) => a \* b/);
  await first.press('q', 'restored after 0');

  const second = inTerminal(repo, ['console'], { columns: 160, rows: 40 });
  await second.shows(/○ 2 +working/);
  await release();
  await second.shows(/waits at the gate[^]*▶ ★ 2 +green/);
  await done;
  const { commit } = (await ratchet(repo, ['diff', '--json'])).json;
  await second.press('a', /\+exports\.add = \(a, b\) => a \+ b[^]*a approve/);
  await second.press('a', `Land ${commit.slice(0, 12)} on main?`);
  await second.press('n', 'a approve');
  expect(repo.git('rev-parse', 'HEAD')).toBe(repo.base);

  await second.press('a', 'y yes');
  repo.write({ 'src/maths.js': 'my own edit' });
  await second.press('y', /src\/maths\.js[^]*hint: [^]*a approve/);
  repo.git('checkout', '.');
  await second.press('a', 'y yes');
  await second.press('y', /Approved by Test[^]*Landed/);
  expect(repo.git('rev-parse', 'HEAD')).toBe(commit);
  await second.press('q', /Landed \w+ on main\.\nrestored after 0/);
});

test('a failed run is rejected and rewound, and the new run outlives the terminal', async () => {
  const repo = makeRepo(BUGGY);
  const { command, release } = pause();
  const agent = `if grep -q -e '--use plus'; then ${command}; ${FIXING}; else ${WRONG}; fi`;
  await ratchet(repo, ['run', '--agent-cmd', agent, '--max-attempts', '1']);
  const terminal = inTerminal(repo, ['console']);
  await terminal.shows(/ended[^]*Stopped: /);
  await terminal.press('x', 'Why?');
  await terminal.press('it multiplies', '> it multiplies');
  await terminal.press('Enter', /Rejected by Test.*: it multiplies[^]*r rewind/);
  await terminal.press('r', 'Go on from attempt 1');
  await terminal.press('--use plus', '> --use plus');
  await terminal.press('Enter', /▶ ○ 1 +working[^]*runs as process/);
  const [, rewinding] = /runs as process (\d+)/.exec(terminal.screen());
  terminal.close();
  await expect.poll(() => processesWith(RATCHET), PATIENTLY).not.toContain(terminal.pid());
  await release();
  await expect.poll(() => processesWith(RATCHET), PATIENTLY).not.toContain(rewinding);
  const { runs } = (await ratchet(repo, ['runs', '--json'])).json;
  expect(runs.map(({ status }) => status)).toEqual(['at-gate', 'rejected']);
});

test('an item on the local board is reviewed from the queue, and lands', async () => {
  const plan = (keys) => `---\n${keys}\n---\n\n## Acceptance criteria\n\n- [ ] It works\n`;
  const repo = makeRepo({
    ...SOUND,
    'plan/0001-add.md': plan('title: Add twice'),
    'plan/0002-more.md': plan('title: Add more\nblocked_by: [0001-add]'),
  });
  await ratchet(repo, ['sync']);
  const twice = source({ more: 'exports.twice = (n) => n * 2;' });
  const proof = testFile({ doubles: 'assert.equal(maths.twice(4), 8);' });
  const agent = `${writing('src/maths.js', twice)}; ${writing('test/twice.test.js', proof)}`;
  expect(await ratchet(repo, ['work', '--once', '--agent-cmd', agent])).toMatchObject({ status: 0 });
  const terminal = inTerminal(repo, ['console']);
  await terminal.shows('decide on its item');
  await terminal.press('4', /▶ #1 +in-review +Add twice\n +#2 +blocked +Add more/);
  await terminal.press('Enter', 'a approve');
  await terminal.press('G', /\+ +assert\.equal\(maths\.twice/);
  await terminal.press('a', /Land #1, at \w{12}, on main\?/);
  await terminal.press('y', /#2 +ready[^]*#1 +done[^]*Landed/);
  expect(repo.git('show', 'main:src/maths.js')).toBe(twice);
});

test('a replay plays to the gate, and steps back', async () => {
  const terminal = inTerminal(recorded([verdictOf('cheated'), verdictOf()]), ['console', '--replay']);
  await terminal.shows('replay');
  await terminal.press('++++', /11\/11 · over[^]*waits at the gate[^]*✗ 1 +cheated[^]*★ 2 +green/);
  await terminal.press(',,', /9\/11 · paused[^]*○ 2 +grading/);
  expect(terminal.screen()).not.toMatch(/green|waits at the gate/);
});

test('a thousand attempts can be walked and resized, with CI and DEV set, and in no colour', async () => {
  const verdicts = Array.from({ length: 1000 }, (_, index) => verdictOf(index % 3 ? 'red' : 'regressed'));
  const env = { NO_COLOR: '1', CI: 'true', DEV: 'true' };
  const terminal = inTerminal(recorded(verdicts), ['console', 'recorded'], { env });
  await terminal.shows(/1000 of 1005[^]*Attempt 1000/);
  await terminal.press('g', /▶ ● 0 [^]*The start/);
  expect(terminal.screen('-e')).not.toContain(ESCAPE);
  terminal.resize(180, 50);
  await terminal.shows(/Attempts ━+.*The start ─+\n(.*\n){42}.*q quit\n$/);
  terminal.resize(40, 10);
  await terminal.shows('too small');
  terminal.resize(80, 24);
  await terminal.shows(/^ Ratchet.*\n(.*\n){22}.*q quit\n$/);
});

test('the terminal obeys nothing that agents and tests wrote, and damage is shown', async () => {
  const hostile = `before${ESCAPE}]2;taken\u0007${ESCAPE}[?1049l${ESCAPE}[45m\rafter`;
  const repo = recorded([verdictOf('red', hostile)], { statement: hostile, outbox: { summary: hostile } });
  const terminal = inTerminal(repo, ['console'], { columns: 140, rows: 40 });
  await terminal.shows(/In the agent’s words:\n +beforeafter/);
  expect(terminal.ask('#{alternate_on} #{pane_title}')).toMatch(/^1 (?!taken)/);
  expect(terminal.screen('-e')).toContain(`${ESCAPE}[31m`);
  expect(terminal.screen('-e')).not.toContain('[45m');
  appendFileSync(repo.journal, 'nonsense\n');
  await terminal.shows(/1 damaged[^]*cannot be read/);
});

test.each(['C-c', 'SIGTERM', 'SIGINT', 'SIGQUIT'])('the terminal is as it was after %s', async (way) => {
  const terminal = inTerminal(makeRepo(BUGGY), ['console']);
  await terminal.shows('No run yet');
  if (way === 'C-c') await terminal.press(way, 'after');
  else process.kill(Number(terminal.pid()), way);
  await terminal.shows(/^earlier output\n[^]*restored after/);
  expect(terminal.ask('#{alternate_on} #{cursor_flag} #{wrap_flag}')).toBe('0 1 1');
});

test('outside a repository the bare command prints the help, and an unknown run never takes the screen', async () => {
  const repo = makeRepo(BUGGY);
  await inTerminal(repo, [], { cwd: repo.outside, rows: 200 }).shows(/Usage: ratchet[^]*restored after 0/);
  const terminal = inTerminal(repo, ['console', 'nope']);
  await terminal.shows('restored after 2');
  expect(terminal.screen()).toContain('no run is named "nope"');
});
