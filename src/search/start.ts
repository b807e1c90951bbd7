import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../base/files.ts';
import { list } from '../base/markdown.ts';
import { uncommittedPaths } from '../git/folders.ts';
import type { Repository } from '../git/repository.ts';
import { LITTER } from '../project/stacks/index.ts';
import { defineTask, hiddenDirChoices, type Task } from '../project/task.ts';
import { roleByPath } from '../verify/roles.ts';
import { coveredBy } from '../verify/tests/names.ts';
import { isFailed, testsOf } from '../verify/tests/suite.ts';
import type { Verifier } from '../verify/verifier.ts';
import { searchError } from './errors.ts';
import type { Section } from './state.ts';
import { recentRuns } from './store.ts';

export const FAILING_TESTS_ID = 'failing-tests';

/** Work that the user can see and the run would not. */
export async function refuseUncommitted(repo: Repository, task: Task | undefined): Promise<void> {
  const { changed, untracked } = await uncommittedPaths(repo, LITTER);
  const tasksOwn = task ? [...(task.file ? [realpathSync(task.file)] : []), ...hiddenDirChoices(task, repo.root)] : [];
  const paths = [...changed, ...untracked.filter((path) => ['test', 'support'].includes(roleByPath(path)))];
  const left = paths.filter((path) => !tasksOwn.some((own) => isInside(own, join(repo.root, path))));
  if (left.length === 0) return;
  const named = `${left.slice(0, 3).join(', ')}${left.length > 3 ? ` and ${left.length - 3} more` : ''}`;
  throw searchError(
    'uncommitted-changes',
    `the run would not see the uncommitted work in ${named}`,
    'commit it, or pass --base HEAD to start without it',
  );
}

/** The tests that fail on the base and are not known to, as a task would name them. */
export async function failingTargets(verifier: Verifier): Promise<string[]> {
  const tests = testsOf(await verifier.baseline());
  const isKnown = coveredBy(verifier.policy.knownFailures, tests);
  const failing = tests.filter(
    (test) => isFailed(test) && !isKnown(test) && (test.file !== undefined || !test.isFault),
  );
  return [...new Set(failing.map(({ id, file, isFault }) => (isFault && file ? file : id)))];
}

/** The task of a bare `ratchet run`. `verifier` has no task. */
export async function failingTestsTask(verifier: Verifier): Promise<Task> {
  const { outcome, findings } = await verifier.verify(verifier.visible.tree);
  const targets = findings.some(({ stage, severity }) => stage === 'build' && severity !== 'note')
    ? []
    : await failingTargets(verifier);
  if (targets.length > 0)
    return defineTask({ task_id: FAILING_TESTS_ID, statement: 'Fix the failing tests', f2p_visible: targets });
  if (outcome === 'green' || findings.every(({ rule, severity }) => rule === 'no_report' || severity === 'note')) {
    throw searchError('nothing-to-fix', 'no test fails on the base', 'say what you want: ratchet run "goal"');
  }
  return defineTask({ task_id: FAILING_TESTS_ID, statement: 'Make the failing checks pass', proof: 'none' });
}

/** Why people rejected this task's runs since it last landed, and the latest run, whatever its task. */
export async function earlierRejections(repo: Repository, task: Task): Promise<Section[]> {
  // A damaged journal of another run is reported by whatever reads that run, and keeps no new one from starting.
  const runs = await recentRuns(repo, () => undefined);
  const relevant = runs.filter((run, index) => index === 0 || run.task.id === task.id);
  const landed = relevant.findIndex((run) => run.decision?.decision === 'approved' && run.task.id === task.id);
  const reasons = relevant
    .slice(0, landed < 0 ? undefined : landed)
    .flatMap(({ decision, task: earlier }) => {
      if (decision?.decision !== 'rejected') return [];
      return earlier.id === task.id
        ? `${decision.reason}`
        : `${decision.reason} (said of the task "${earlier.statement.split('\n')[0]}")`;
    })
    .toReversed();
  return reasons.length > 0 ? [{ title: 'A person rejected earlier work, and said why', text: list(reasons) }] : [];
}
