import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { audit } from '../../src/index.ts';
import { COUNTING_PROJECT, logging, repoWithFlow } from '../flows/support.js';
import { RATCHET, ratchet } from '../support/cli.js';

/** A command that leaves this many pages free on the small disk, and does nothing on any other. */
function filling({ root }, pages) {
  const [filler, bytes] = [join(root, '.git/filler'), `$((${pages} * $(getconf PAGESIZE)))`];
  return `if [ -e ${root}/.git/small ]; then cat /dev/zero >${filler} 2>/dev/null; truncate -s -${bytes} ${filler}; fi`;
}

/** Runs Ratchet with the git directory on a small disk of its own, and then moves what it left to one with room. */
async function onSmallDisk({ root, outside, env }, args, first = ':') {
  const [gitDir, real] = [join(root, '.git'), join(outside, 'real')];
  mkdirSync(real, { recursive: true });
  const mounts = ['--dev-bind', '/', '/', '--bind', gitDir, real, '--size', String(2 ** 25), '--tmpfs', gitDir];
  const script = `cp -a "$REAL/." .git && touch .git/small || exit
    ${first}; "$@"
    rm -f .git/filler .git/small; find "$REAL" -mindepth 1 -delete; cp -a .git/. "$REAL"`;
  const argv = [...mounts, 'sh', '-c', script, 'sh', process.execPath, RATCHET, ...args, '--json'];
  const { stdout } = await promisify(execFile)('bwrap', argv, { cwd: root, env: { ...env, REAL: real } });
  return JSON.parse(stdout);
}

test('a flow that can write neither its lease nor its journal stops, and later does each effect once', async () => {
  const made = repoWithFlow({});
  // Long names make the journal outgrow its page.
  const ids = Array.from({ length: 8 }, (_, index) => `s${index}`.repeat(90));
  const steps = ids.map((id) => logging(id, { observe: `grep -qx ${id} log && echo present || echo absent` }));
  steps[0].run += `; ${filling(made, 0)}`;
  made.commit({ 'flow.yaml': JSON.stringify({ steps }) });
  const run = async (first) => (await onSmallDisk(made, ['flow', 'run', 'flow.yaml'], first)).error;

  expect((await run(filling(made, 0))).message).toMatch(/No space left/);
  expect(made.lines('log')).toEqual([]);
  expect(await run()).toMatchObject({ code: 'disk-full', message: expect.stringContaining('.jsonl') });
  expect((await made.run()).state).toBe('complete');
  expect(made.lines('log')).toEqual(ids);
});

test('a run keeps its graded attempts and its receipts, wherever the room runs out', async () => {
  const made = repoWithFlow({}, COUNTING_PROJECT);
  const edit = 'echo "export const value = $((RATCHET_ATTEMPT < 3 ? RATCHET_ATTEMPT : 3));" > src/value.js';
  // More than any clean-up could make room for.
  const bulk = `[ ! -e ${made.root}/.git/small ] || head -c 2000000 /dev/urandom > src/bulk.bin`;
  const agent = `${edit}; [ $RATCHET_ATTEMPT != 3 ] || { ${bulk}; ${filling(made, 1)}; }`;
  const stopped = await onSmallDisk(made, ['run', '--task', 'task.yaml', '--sandbox', 'none', '--agent-cmd', agent]);
  expect(stopped.error.message).toMatch(/space/i);
  expect((await ratchet(made, ['resume', '--json'])).json).toMatchObject({ outcome: 'green', attempts: 3 });

  const place = { repo: made.root, env: made.env };
  const { receipts } = await audit(place);
  for (let pages = 0, isDone = false; !isDone; pages++) {
    const { error } = await onSmallDisk(made, ['reject', '--reason', 'No'], filling(made, pages));
    expect(error?.code).not.toBe('internal');
    const found = await audit(place);
    expect([found.intact, found.receipts >= receipts, pages < 20]).toEqual([true, true, true]);
    isDone = !error;
  }
});

test('a check that fails for want of room is no verdict, and is not remembered as one', async () => {
  const made = repoWithFlow({}, COUNTING_PROJECT);
  // It fills its own workspace, so that there is room again by the time that its result would be cached.
  const cramped = `[ ! -e ${made.root}/.git/small ] || ! grep -q 3 src/value.js || cat /dev/zero > filler`;
  made.commit({ 'ratchet.yaml': JSON.stringify({ checks: { test: `${cramped} && node --test` } }) });
  made.write({ 'src/value.js': 'export const value = 3;\n' });
  const args = ['verify', '--base', 'HEAD', '--task', 'task.yaml', '--sandbox', 'none'];
  expect(await onSmallDisk(made, args)).toMatchObject({ error: { code: 'disk-full' } });
  expect((await ratchet(made, [...args, '--json'])).json.outcome).toBe('green');
});

/** Takes all but the last 3 MB of the small disk, again and again, so that only Ratchet can end it. */
const hogging = (file) =>
  `while sleep 0.05; do [ $(df --output=avail /tmp | tail -1) -lt 3000 ] || head -c 1M /dev/urandom >> ${file}; done`;

test('a confined check that is filling the disk is stopped, and gets no verdict', async () => {
  const made = repoWithFlow({}, COUNTING_PROJECT);
  const isSmall = '[ $(df --output=size /tmp | tail -1) -lt 40000 ]';
  const check = `if ${isSmall} && grep -q 3 src/value.js; then ${hogging('/tmp/filler')}; fi; node --test`;
  made.commit({ 'ratchet.yaml': JSON.stringify({ checks: { test: check } }) });
  made.write({ 'src/value.js': 'export const value = 3;\n' });
  const args = ['verify', '--base', 'HEAD', '--task', 'task.yaml'];
  expect((await onSmallDisk(made, args)).error).toMatchObject({
    code: 'disk-full',
    message: expect.stringContaining('about to fill up'),
  });
  expect((await ratchet(made, [...args, '--json'])).json.outcome).toBe('green');
});

test('an agent that is filling the disk is stopped, and keeps the edits that can be stored', async () => {
  const made = repoWithFlow({}, COUNTING_PROJECT);
  const first = `echo "export const kept = 1;" > src/kept.js; ${hogging('src/bulk.bin')}`;
  const agent = `[ -e src/kept.js ] || { ${first}; }; echo "export const value = 3;" > src/value.js`;
  const stopped = await onSmallDisk(made, ['run', '--task', 'task.yaml', '--agent-cmd', agent]);
  expect(stopped).toMatchObject({ stopped: 'error', problem: { code: 'disk-full' } });
  const { outcome, commit } = (await ratchet(made, ['resume', '--json'])).json;
  expect([outcome, made.git('diff', '--name-only', 'HEAD', commit)]).toEqual(['green', 'src/kept.js\nsrc/value.js']);
});

test('an attempt whose tests fill the disk again after a resume is left behind as unknown', async () => {
  const made = repoWithFlow({}, COUNTING_PROJECT);
  const check = `if [ -e src/hog.js ]; then ${hogging('/tmp/filler')}; fi; node --test`;
  made.commit({ 'ratchet.yaml': JSON.stringify({ checks: { test: check } }) });
  const agent = '[ $RATCHET_ATTEMPT != 1 ] || touch src/hog.js; echo "export const value = 3;" > src/value.js';
  expect((await onSmallDisk(made, ['run', '--task', 'task.yaml', '--agent-cmd', agent])).error.code).toBe('disk-full');
  expect(await onSmallDisk(made, ['resume'])).toMatchObject({ outcome: 'green' });
});
