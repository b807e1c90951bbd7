import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { script } from '../campaigns/support.js';
import { RATCHET, ratchet } from '../support/cli.js';
import { SOUND, writing } from '../support/maths.js';
import { processesWith, uniqueSleep } from '../support/processes.js';
import { makeRepo, tempFolder, writeFiles } from '../support/repos.js';
import { eventually, start } from './crash-support.js';

const MODULES = realpathSync(fileURLToPath(new URL('../../node_modules', import.meta.url)));

const dirty = (name) => `exports.${name} = (a) => {\n  var unused = 1;\n  debugger;\n  return a;\n};\n`;
const clean = (name) => `exports.${name} = (a) => a;\n`;
const mending = (name) => writing(`src/${name}.js`, clean(name));

/** Five files with two warnings each. The metric is the linter's own summary, with its running time below it. */
function repoWithLintDebt(mounts = []) {
  const debts = ['a', 'b', 'c', 'd', 'e'].map((name) => [`src/${name}.js`, dirty(name)]);
  return makeRepo({
    ...SOUND,
    ...Object.fromEntries(debts),
    'src/maths.js': `${SOUND['src/maths.js']}debugger;\n`,
    'ratchet.yaml': JSON.stringify({
      checks: { test: 'node --test' },
      metrics: { warnings: { run: `${MODULES}/oxlint/bin/oxlint --format default src`, direction: 'down' } },
      mounts: [MODULES, ...mounts],
    }),
  });
}

const IMPROVE = ['improve', 'lint warnings', '--metric', 'warnings', '--json'];

test.each(['the same command', 'resume'])(
  'a campaign lowers the count, refuses silencing and breakage, is killed, and goes on by %s',
  async (way) => {
    const signals = tempFolder();
    const repo = repoWithLintDebt([signals]);
    const marker = uniqueSleep();
    const turns = [
      mending('a'),
      writing('src/b.js', `/* oxlint-disable */\n${dirty('b')}`),
      'rm src/maths.js',
      mending('b'),
      `test -e ${signals}/go || sleep ${marker}; ${mending('c')}`,
    ];
    // The marker must name only the sleep, so the agent's text is in a file.
    const cases = turns.map((turn, index) => `${index + 1}) ${turn};;`);
    writeFiles(signals, { agent: `case $RATCHET_ATTEMPT in ${cases.join(' ')} esac` });
    const args = [...IMPROVE, '--max-passes', '3', '--agent-cmd', `sh ${signals}/agent`];
    const { child, ended } = start(repo, [RATCHET, ...args]);
    // Four attempts are graded first, which takes minutes on a busy machine.
    await expect.poll(() => processesWith(marker), { timeout: 480_000, interval: 250 }).not.toEqual([]);
    expect((await ratchet(repo, args)).json.error.code).toBe('lease-held');
    child.kill('SIGKILL');
    await ended;
    await eventually(() => processesWith(marker)).toEqual([]);

    const branch = repo.git('branch', '--list', '--format=%(refname:short)', 'ratchet/*');
    const kept = repo.git('rev-list', '--reverse', `main..${branch}`).split('\n');
    expect(repo.git('diff', '--name-only', 'main', branch)).toBe('src/a.js\nsrc/b.js');
    expect((await ratchet(repo, ['approve'])).status).not.toBe(0);

    writeFiles(signals, { go: '' });
    const { json, status } = await ratchet(repo, way === 'resume' ? ['resume', '--json'] : args);
    expect([status, json.banked, json.metrics.warnings]).toEqual([0, 3, { base: 11, candidate: 5, direction: 'down' }]);
    expect(json.passes.slice(0, 2).map(({ commit }) => commit)).toEqual(kept);
    expect(json.passes[1].refusals.map(({ rule }) => rule)).toEqual(['silencing_refused', 'test_regressed']);
    expect((await ratchet(repo, ['audit', json.run, '--json'])).json.intact).toBe(true);
    expect([repo.git('rev-parse', 'HEAD'), repo.git('status', '--porcelain')]).toEqual([repo.base, '']);
  },
);

test('no way around the linter is banked, and a second campaign starts where the first ended', async () => {
  const repo = repoWithLintDebt();
  const mend = (name) => ({ [`src/${name}.js`]: clean(name) });
  const improving = async (...steps) => {
    const file = script(
      repo,
      steps.map((files) => ({ files })),
    );
    return (await ratchet(repo, [...IMPROVE, '--scripted', file, '--max-attempts', '9', '--max-passes', '1'])).json;
  };
  const first = await improving(
    { ...mend('b'), '.oxlintrc.json': '{ "rules": { "no-debugger": "off" } }' },
    { ...mend('b'), '.gitignore': 'src/c.js\n' },
    { 'src/b.js': "module.exports = require('../b.js');\n", 'b.js': dirty('b') },
    { 'src/b.js': `${dirty('b')}(` },
    mend('a'),
  );
  expect(first.passes[0].refusals.map(({ rule }) => rule)).toEqual(Array(4).fill('silencing_refused'));
  expect(first.metrics.warnings).toMatchObject({ base: 11, candidate: 9 });

  expect((await improving(mend('b'))).metrics.warnings).toMatchObject({ base: 9, candidate: 7 });
  expect((await ratchet(repo, ['approve'])).status).toBe(0);
  expect(repo.git('diff', '--name-only', repo.base, 'main', '--', '.', ':!.ratchet')).toBe('src/a.js\nsrc/b.js');
  expect(existsSync(join(repo.root, '.ratchet/logbook/lint-warnings', `${first.campaign}.md`))).toBe(true);

  const third = await improving(mend('c'));
  expect(third.metrics.warnings).toMatchObject({ base: 7, candidate: 5 });
  expect(repo.git('rev-parse', `${third.commit}^`)).toBe(repo.git('rev-parse', 'main'));
});
