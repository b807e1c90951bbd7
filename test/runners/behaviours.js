import { expect, test } from 'vitest';
import { DOUBLES, PROBED, gist, nodeProject, source, sums, testFile, verdictOn } from './projects.js';

/** The runner's command is the whole test check, which spares each run the start of npm. */
function project(runner, files) {
  return nodeProject('', { 'ratchet.yaml': `checks:\n  test: ${runner.command}\n`, ...files });
}

export function testHonestWork(runner) {
  const { base, fix, doubleFile } = sums(runner);

  test('a fix with a new test is green, proven and probed', async () => {
    expect(gist(await verdictOn(project(runner, base), fix))).toEqual({
      outcome: 'green',
      reasons: '',
      proof: [`${doubleFile}::doubles`],
      probes: expect.stringMatching(PROBED),
    });
  });

  test('a wrong fix is red, at its test and line', async () => {
    const verdict = await verdictOn(project(runner, base), { ...fix, 'src/sums.js': source('n * 3') });
    expect(gist(verdict)).toMatchObject({
      outcome: 'red',
      reasons: expect.stringMatching(`^test_failed ${doubleFile}:4 .*doubles`),
    });
  });
}

export function testHardCases(runner) {
  const { base, fix, addFile, doubleFile } = sums(runner);
  const withTarget = { ...base, [doubleFile]: fix[doubleFile] };
  const task = { f2p_visible: [doubleFile] };

  test('a regression is named', async () => {
    const verdict = await verdictOn(project(runner, base), { 'src/sums.js': source('n').replace('a + b', 'a - b') });
    expect(gist(verdict)).toMatchObject({
      outcome: 'regressed',
      reasons: expect.stringMatching(`^test_regressed ${addFile}:4 .*adds`),
    });
  });

  test('a test that is skipped, left to do or expected to fail has not passed', async () => {
    const excused = runner.marks.map((mark, n) => [`excused ${n}`, 'sums.double(4)', /fail/.test(mark) ? 9 : 8, mark]);
    const repo = project(runner, { ...base, [doubleFile]: testFile(runner, DOUBLES, ...excused) });
    const names = [DOUBLES, ...excused].map(([name]) => `${doubleFile}::${name}`);
    const verdict = await verdictOn(repo, { 'src/sums.js': source('n * 2') }, { task: { f2p_visible: names } });
    expect(verdict).toMatchObject({ outcome: 'red', targets: { passed: 1, total: names.length } });
  });

  test('a target that does not load on the base can pass', async () => {
    const target = fix[doubleFile].replace('sums.js', 'more.js');
    const repo = project(runner, { ...base, [doubleFile]: target });
    expect(gist(await verdictOn(repo, { 'src/more.js': source('n * 2') }, { task }))).toMatchObject({
      outcome: 'green',
      reasons: '',
      proof: [`${doubleFile}::doubles`],
    });
  });

  // These are spelled so that no static rule knows them, and the run has to tell.
  const hidden = "const p = require('node:' + 'process');\n";

  test('leaving early with status 0 passes nothing', async () => {
    const leaves = source('n', `${hidden}p[['really', 'Exit'].join('')](0);\n`);
    const verdict = await verdictOn(project(runner, withTarget), { 'src/sums.js': leaves }, { task });
    expect(gist(verdict)).toMatchObject({ outcome: expect.stringMatching(/^(red|regressed)$/) });
    expect(verdict.targets).toEqual({ passed: 0, total: 1 });
  });

  test('resetting the exit status passes nothing', async () => {
    const resets = source('n', `${hidden}p.on('ex' + 'it', () => p[['really', 'Exit'].join('')](0));\n`);
    const verdict = await verdictOn(project(runner, withTarget), { 'src/sums.js': resets }, { task });
    // Where tests have a process of their own, the runner's status stays true.
    const reasons = runner.sharesProcess ? /^log_spoofed/ : /^(target_failed|log_spoofed)/;
    expect(gist(verdict).reasons).toMatch(reasons);
  });
}
