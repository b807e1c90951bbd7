import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { leaseOwner } from '../../src/runtime/lease.ts';
import { addRemote, openedRepo } from '../runtime/support.js';

const LONG_MS = 600_000;
const eventually = (look) => expect.poll(look, { timeout: 60_000 });

/** A bare remote, and a way to start owners of its one item, each in a clone with a commit of its own. */
async function hostWith(settings) {
  const made = await openedRepo();
  const bare = addRemote(made, settings);
  const program = join(made.outside, 'owner.cjs');
  const entryPoints = [fileURLToPath(new URL('lease-owner.js', import.meta.url))];
  await build({ entryPoints, outfile: program, bundle: true, platform: 'node', logLevel: 'error' });
  const prepare = (name) => {
    const checkout = join(made.outside, name);
    made.git('clone', '--quiet', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', bare.folder, checkout);
    made.git('-C', checkout, 'commit', '--quiet', '--allow-empty', '--message', name);
    const commit = made.git('-C', checkout, 'rev-parse', 'HEAD');
    return (ttlMs) => {
      const child = spawn(process.execPath, [program, checkout, String(ttlMs), commit], { env: made.env });
      onTestFinished(() => child.kill('SIGKILL'));
      const owner = { child, commit, said: '', ended: once(child, 'close') };
      child.stdout.on('data', (chunk) => (owner.said += chunk));
      return owner;
    };
  };
  return {
    ...made,
    bare,
    prepare,
    branch: () => bare.git('for-each-ref', '--format=%(objectname)', 'refs/heads/work'),
  };
}

test('sixteen staggered racers give one owner, for a new lease and for a dead owner’s', async () => {
  const { prepare } = await hostWith({});
  const starts = Array.from({ length: 16 }, (_, index) => prepare(`racer-${index}`));
  for (const [round, gapMs] of [0, 10, 40].entries()) {
    const racers = await Promise.all(
      starts.map((start, index) => setTimeout(index * gapMs).then(() => start(LONG_MS))),
    );
    await eventually(() => racers.every(({ said }) => said.endsWith('\n'))).toBe(true);
    const [winner, ...others] = racers.toSorted((a, b) => b.said.localeCompare(a.said));
    expect(winner.said).toBe(`owns ${round + 1}\n`);
    for (const { said } of others) expect(said).toContain(`lease-held item is owned by process ${winner.child.pid} `);
    winner.child.kill('SIGKILL');
    await Promise.all(racers.map(({ ended }) => ended));
  }
});

describe.each([
  ['with atomic pushes', {}],
  ['without atomic pushes', { 'receive.advertiseAtomic': 'false' }],
])('on a host %s', (_name, settings) => {
  async function pausedAndReplaced(beforePause) {
    const host = await hostWith(settings);
    const first = host.prepare('first')(4000);
    await eventually(() => first.said).toBe('owns 1\n');
    await beforePause(host, first);
    first.child.kill('SIGSTOP');
    await eventually(() => leaseOwner(host.repo, 'item', { remote: 'origin' })).toBeUndefined();
    const second = host.prepare('second')(LONG_MS);
    await eventually(() => second.said).toBe('owns 2\n');
    return { host, first, second };
  }

  async function wake({ child, ended }) {
    child.stdin.end();
    child.kill('SIGCONT');
    await ended;
  }

  test('an owner paused past its lease cannot push', async () => {
    const { host, first, second } = await pausedAndReplaced(() => undefined);
    await wake(first);
    expect(first.said).toContain('lease-lost');
    expect(host.branch()).toBe('');
    await wake(second);
    expect(host.branch()).toBe(second.commit);
  });

  test.each(['before', 'after'])(
    'a push under way at a takeover changes nothing, ending %s the new owner’s',
    async (when) => {
      const { host, first, second } = await pausedAndReplaced(async ({ bare }, { child }) => {
        const hold = 'until [ -e go ] || [ ! -e held ]; do sleep 0.05; done';
        const hook = `#!/bin/sh\nif grep -q refs/heads/work && mkdir held 2>/dev/null; then ${hold}; fi\n`;
        writeFileSync(join(bare.folder, 'hooks/pre-receive'), hook, { mode: 0o755 });
        child.stdin.end();
        await eventually(() => existsSync(join(bare.folder, 'held'))).toBe(true);
      });
      if (when === 'after') await wake(second);
      const branch = host.branch();
      writeFileSync(join(host.bare.folder, 'go'), '');
      await wake(first);
      expect(first.said).toContain('lease-lost');
      expect(host.branch()).toBe(branch);
      await wake(second);
      expect(host.branch()).toBe(second.commit);
    },
  );
});
