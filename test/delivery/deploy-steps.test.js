import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit, evidenceFile, evidenceOf } from '../../src/index.ts';
import { WRITES, alone, endings, leaving } from '../support/queue.js';

test('steps run on the candidate, and what they leave is signed, shown and audited', async () => {
  const steps = {
    unit: 'test -s src/one.txt; echo "$RATCHET_COMMIT" > "$RATCHET_EVIDENCE/seen.txt"; ln -s /etc/hosts "$RATCHET_EVIDENCE/link"',
    integration: 'exit 1',
    smoke: 'exit 1',
  };
  const user = await alone({ one: {} }, { steps });
  const { worked } = await user.work(`${WRITES}; ${leaving('step-integration', 'skip: only text changes')}`);
  const [{ run, pull, item }] = worked;

  const { board, host } = await user.forge();
  const [{ body, state }, [comment]] = [await host.pull(pull.id), await board.comments(item)];
  expect(state).toBe('open');
  for (const text of [body, comment.body]) {
    expect(
      [...text.matchAll(/^\| (\w+) \| (passed|skipped|not \w+)/gm)].slice(-8).map((row) => `${row[1]} ${row[2]}`),
    ).toEqual([
      'static not configured',
      'unit passed',
      'integration skipped',
      'local_run not configured',
      'health not configured',
      'smoke not run',
      'end_to_end not configured',
      'visual not configured',
    ]);
  }
  expect(user.git('show', `${pull.commit}:src/one.txt`)).toContain('integration (decide in `step-integration.md`)');

  const { evidence } = (await evidenceOf({ ...user.at, run })).steps[1];
  expect(evidence).toMatchObject({ command: steps.unit, exit: 0, commit: pull.commit, environment: { network: [] } });
  expect(evidence.files.map(({ name }) => name)).toEqual(['output.txt', 'seen.txt']);
  const { sha256 } = evidence.files[1];
  expect(comment.body).toContain(sha256);
  expect(String(await evidenceFile({ ...user.at, run, sha256 }))).toBe(`${pull.commit}\n`);
  expect(await audit({ ...user.at, run })).toMatchObject({ intact: true, sealed: true });

  writeFileSync(join(user.root, '.git/ratchet/runs', run, 'evidence', sha256), 'edited');
  expect((await audit({ ...user.at, run })).fault.message).toMatch(/seen.txt, which was changed/);
  expect(await evidenceFile({ ...user.at, run, sha256 })).toBeUndefined();
});

test('work that fails a step of the base’s policy is not offered, whatever the agent writes', async () => {
  const integration = { run: 'echo "no rows" >&2; false | cat', paths: ['src/'] };
  const user = await alone({ one: {} }, { steps: { integration } });
  const dodges = `${WRITES}; sed -i 's/false/true/' ratchet.yaml; ${leaving('step-integration', 'skip: it is slow')}`;
  const result = await user.work(dodges, { until: 'once' });
  expect(endings(result)).toEqual(['one returned']);
  expect(result.worked[0].reason).toBe('the step integration exited with status 1\nno rows');
  expect(await (await user.forge()).host.pulls()).toEqual([]);
});
