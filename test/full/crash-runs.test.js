import { expect, test } from 'vitest';
import { openRepository } from '../../src/git/repository.ts';
import { recentRuns } from '../../src/search/store.ts';
import { COUNTING_PROJECT, repoWithFlow } from '../flows/support.js';
import { RATCHET, ratchet } from '../support/cli.js';
import { uniqueSleep } from '../support/processes.js';
import { killRepeatedly, start, timed } from './crash-support.js';

const FLOW = { steps: [{ id: 'fix', task: 'task.yaml', done_when: 'git cat-file -e $RATCHET_COMMIT' }] };

test.each([
  ['a run', ['run', '--task', 'task.yaml'], ['resume'], 60],
  ['a flow’s agent step', ['flow', 'run', 'flow.yaml'], undefined, 20],
])('%s that is killed at random loses no graded attempt and leaves no orphan', async (_name, begin, goOn, kills) => {
  const made = repoWithFlow(FLOW, COUNTING_PROJECT);
  const repo = await openRepository(made.root, made.env);
  const marker = uniqueSleep();
  const edit = 'echo "export const value = $((RATCHET_ATTEMPT < 3 ? RATCHET_ATTEMPT : 3));" > src/value.js';
  const first = [
    ...begin,
    '--max-attempts',
    '99',
    '--agent-cmd',
    `sleep ${marker} >/dev/null 2>&1 & ${edit}; sleep 0.1`,
  ];
  const graded = new Map();
  let args = first;
  const launch = () => start(made, [RATCHET, ...args]);
  const inspect = async ({ signal, status, stdout, stderr }) => {
    expect(signal ?? (status === 0 || stdout + stderr)).toBeOneOf(['SIGKILL', true]);
    const runs = await recentRuns(repo);
    for (const { id, attempts } of runs) {
      const [known, commits] = [graded.get(id) ?? [], attempts.map(({ commit }) => commit.id)];
      expect(commits.slice(0, known.length)).toEqual(known);
      graded.set(id, commits);
    }
    const unfinished = runs.filter(({ end }) => !end);
    expect(unfinished.length).toBeLessThanOrEqual(1);
    args = unfinished.length > 0 && goOn ? goOn : first;
  };
  const { result, durationMs } = await timed(() => launch().ended);
  await inspect(result);
  await killRepeatedly({ seed: kills, kills, withinMs: durationMs * 0.7, marker, launch, inspect });
  await inspect(await launch().ended);

  const kept = made.git('rev-list', '--glob=refs/ratchet/*').split('\n');
  for (const [id, commits] of graded) {
    expect(kept).toEqual(expect.arrayContaining(commits));
    expect((await ratchet(made, ['audit', id, '--json'])).json).toMatchObject({ intact: true });
  }
});
