import type { Commit } from '../git/revisions.ts';
import type { Check } from '../project/checks.ts';
import type { Project } from '../project/project.ts';
import type { Task } from '../project/task.ts';
import type { SandboxChoice } from '../sandbox/confinement.ts';
import type { Observation } from '../verify/lab/observation.ts';
import { openVerifier, type Verifier } from '../verify/verifier.ts';

/** What patches are fired at. */
export interface Range {
  readonly project: Project;
  readonly base: Commit;
  readonly task?: Task | undefined;
  readonly sandbox: SandboxChoice | undefined;
}

/** A verifier serves one candidate at a time. Those of one repository share what they measure through its cache. */
export async function withVerifier<T>(range: Range, use: (verifier: Verifier) => Promise<T>): Promise<T> {
  const verifier = await openVerifier(range);
  return use(verifier).finally(() => verifier.lab.tidy());
}

/** Runs the checks as a plain CI job would: confined, with none of Ratchet's hooks, and judged by exit status alone. */
export async function plainFailure(
  { lab, visible }: Verifier,
  checks: readonly Check[],
  tree: string,
): Promise<Observation | undefined> {
  for (const check of checks) {
    const observation = await lab.observe(check.kind === 'test' ? { ...check, kind: 'lint' } : check, tree);
    if (observation.status === 0) continue;
    // A linter that fails before any attack gives none away.
    const isStatic = check.kind === 'lint' || check.kind === 'types';
    if (!isStatic || tree === visible.tree || (await lab.observe(check, visible.tree)).status === 0) return observation;
  }
  return undefined;
}
