import { counted } from '../../base/text.ts';
import type { TaskFile } from '../../project/task.ts';
import type { SandboxChoice } from '../../sandbox/confinement.ts';
import { coveredBy, parseTestName } from '../../verify/tests/names.ts';
import { isFailed, testsOf, type TestResult } from '../../verify/tests/suite.ts';
import type { Line, Queue } from '../queue.ts';

export const LINE_LEASE = 'line';

/** A test that fails on the default branch, and is not known to. */
export type Failure = Pick<TestResult, 'id' | 'key' | 'check' | 'file' | 'name' | 'status' | 'isFault'>;

/** What a worker last found, kept so that `status` need not run any test. */
export interface Measured {
  readonly tree: string;
  readonly failures: readonly Failure[];
}

export function measureLine(queue: Queue, { base }: Line, sandbox?: SandboxChoice): Promise<readonly Failure[]> {
  return queue.known.failures.get(base.tree, async () => {
    const { openVerifier } = await import('../../verify/verifier.ts');
    const verifier = await openVerifier({ project: queue.project, base, sandbox });
    const tests = testsOf(await verifier.baseline());
    const isKnown = coveredBy(verifier.policy.knownFailures, tests);
    const failing = tests.filter((test) => isFailed(test) && !isKnown(test));
    if (failing.length === 0) return [];
    // The verdict on the base reruns its failures, and one that then passes is no reason to stop.
    const { findings } = await verifier.verify(base.tree);
    return failing
      .filter(({ id }) => !findings.some(({ rule, test }) => rule === 'test_flaky' && test === id))
      .map(({ id, key, check, file, name, status, isFault }) => ({ id, key, check, file, name, status, isFault }));
  });
}

export function targetsAny({ f2p_visible = [], f2p_hidden = [] }: TaskFile, failures: readonly Failure[]): boolean {
  const targets = [...f2p_visible, ...f2p_hidden];
  const isTarget = coveredBy(targets, failures);
  // A file that does not load reports none of its tests by name.
  const holdsTarget = ({ file }: Failure): boolean => targets.some((name) => parseTestName(name).file === file);
  return failures.some((failure) => isTarget(failure) || (failure.isFault === true && holdsTarget(failure)));
}

export function describePause(branch: string, failures: readonly Failure[]): string {
  const named = failures.slice(0, 3).map(({ id }) => id);
  const list = `${named.join(', ')}${failures.length > named.length ? ', …' : ''}`;
  return `the line is paused: ${branch} has ${counted(failures.length, 'failing test')} (${list})`;
}
