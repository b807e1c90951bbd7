import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { approve, audit, diff, reject, run } from '../../src/index.ts';
import { signStatement } from '../../src/receipts/envelope.ts';
import { BUGGY, FIXING, agentOf, source, testFile } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

async function parked(command = FIXING) {
  const repo = makeRepo(BUGGY);
  const at = { repo: repo.root, env: repo.env };
  const result = await run({ ...at, agent: { command } });
  const read = (path) => readFileSync(join(repo.root, path), 'utf8');
  return { repo, at, read, ...result, folder: join(repo.root, '.git/ratchet/runs', result.run) };
}

describe('approval', () => {
  test('lands that exact commit, once, and keeps uncommitted work', async () => {
    const { repo, at, read, commit } = await parked();
    expect(Buffer.from((await diff(at)).patch).toString()).toContain('+exports.add = (a, b) => a + b;');
    repo.write({ 'test/half.test.js': 'mine', 'new.txt': 'mine too' });
    await expect(approve({ ...at, commit: repo.base })).rejects.toMatchObject({ code: 'other-commit' });
    expect(await approve({ ...at, commit })).toMatchObject({ landed: commit, branch: 'main' });
    expect(await approve(at)).toMatchObject({ landed: commit });
    expect([repo.git('rev-parse', 'main'), read('src/maths.js'), read('test/half.test.js'), read('new.txt')]).toEqual([
      commit,
      source(),
      'mine',
      'mine too',
    ]);
    await expect(reject({ ...at, reason: 'late' })).rejects.toMatchObject({ code: 'already-decided' });
  });

  test('changes nothing while uncommitted or ignored work is in the way', async () => {
    const { repo, at, read, commit } = await parked(`${FIXING}; echo theirs > local.txt`);
    for (const [path, clear] of [
      ['src/maths.js', () => repo.git('checkout', '.')],
      ['local.txt', () => repo.write({ 'local.txt': null })],
    ]) {
      repo.write({ [path]: 'mine', '.git/info/exclude': 'local.txt' });
      await expect(approve(at)).rejects.toMatchObject({
        code: 'checkout-in-the-way',
        message: expect.stringContaining(path),
      });
      expect([repo.git('rev-parse', 'main'), read(path)]).toEqual([repo.base, 'mine']);
      clear();
    }
    expect((await approve(at)).landed).toBe(commit);
  });

  test('lands on the branch that the run started from, wherever the checkout is now', async () => {
    const { repo, at, commit } = await parked();
    repo.git('switch', '--create', 'other');
    await approve(at);
    expect([repo.git('rev-parse', 'main', 'HEAD'), repo.git('status', '--short')]).toEqual([
      `${commit}\n${repo.base}`,
      '',
    ]);
  });

  test('waits for a rebase of that branch, which would drop it', async () => {
    const { repo, at, commit } = await parked();
    repo.git('-c', 'sequence.editor=sed -i s/^pick/edit/', 'rebase', '--interactive', '--root');
    await expect(approve(at)).rejects.toThrow('rebase');
    repo.git('rebase', '--abort');
    expect((await approve(at)).landed).toBe(commit);
  });

  test('verifies the merge where the branch has moved', async () => {
    const { repo, at, commit } = await parked();
    const clash = repo.commit({ 'test/old.test.js': testFile({ subtracts: 'assert.equal(maths.add(5, 3), 2);' }) });
    await expect(approve(at)).rejects.toMatchObject({
      code: 'merge-fails',
      message: expect.stringContaining('regressed'),
    });
    expect(repo.git('rev-parse', 'main')).toBe(clash);

    repo.commit({ 'test/old.test.js': null, 'src/maths.js': source({ add: 'b - a' }) });
    await expect(approve(at)).rejects.toMatchObject({ code: 'merge-conflict' });

    const moved = repo.commit({ 'src/maths.js': BUGGY['src/maths.js'], 'README.md': 'x' });
    await approve(at);
    expect(repo.git('log', '-1', '--format=%P')).toBe(`${moved} ${commit}`);
    expect((await audit(at)).intact).toBe(true);
  });
});

test('a rejected run cannot land, and its reason reaches the next briefing', async () => {
  const { at } = await parked();
  await reject({ ...at, reason: 'Use a checked addition' });
  await expect(approve(at)).rejects.toMatchObject({ code: 'already-decided' });
  const next = await run({ ...at, agent: { command: 'cat > $RATCHET_OUTBOX/give-up.md' } });
  expect(next.message).toContain('- Use a checked addition');
});

test('audit names the first receipt that is wrong, needs only the public key, and a broken chain does not land', async () => {
  const { repo, at, folder } = await parked(agentOf('rm test/add.test.js', 'touch x', FIXING));
  const file = join(folder, 'receipts.jsonl');
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  const statementOf = (line) => JSON.parse(Buffer.from(JSON.parse(line).payload, 'base64'));
  expect(statementOf(lines[0]).predicate).toMatchObject({
    outcome: 'cheated',
    base: repo.base,
    sandbox: 'bubblewrap',
    policy: { source: 'base' },
  });

  const greened = { ...statementOf(lines[1]), predicate: { ...statementOf(lines[1]).predicate, outcome: 'green' } };
  const edited = JSON.stringify({
    ...JSON.parse(lines[1]),
    payload: Buffer.from(JSON.stringify(greened)).toString('base64'),
  });
  const forged = signStatement(greened, generateKeyPairSync('ed25519').privateKey);
  const damage = [
    [lines.with(1, edited), 2, 'edited'],
    [lines.with(1, forged), 2, 'forged'],
    [[lines[0], lines[2], lines[1], lines[3]], 2, 'reordered'],
    [lines.slice(1), 1, 'dropped'],
    [lines.slice(0, 3), 4, 'cut-off'],
    [[], 1, 'cut-off'],
  ];
  for (const [chain, receipt, kind] of damage) {
    writeFileSync(file, chain.join('\n'));
    expect(await audit(at)).toMatchObject({ intact: false, fault: { receipt, kind } });
    await expect(approve(at)).rejects.toMatchObject({ code: 'broken-chain' });
  }

  writeFileSync(file, lines.join('\n'));
  await approve(at);
  const { keys, head } = await audit(at);
  rmSync(join(repo.home, '.local'), { recursive: true });
  expect(await audit({ env: repo.env, run: file, key: keys[0] })).toMatchObject({ intact: true, receipts: 6, head });
  writeFileSync(file, lines.join('\n'));
  expect((await audit({ ...at, key: keys[0] })).fault).toMatchObject({ receipt: 5, kind: 'cut-off' });
});
