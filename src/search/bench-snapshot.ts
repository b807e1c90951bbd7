import { resolveCommit } from '../git/revisions.ts';
import { openProject, type ProjectOptions } from '../project/project.ts';
import type { Sandbox } from '../sandbox/confinement.ts';
import { openVerifier, type Verifier } from '../verify/verifier.ts';

const ROUNDS = 5;
const COMMAND_TIMEOUT_MS = 60_000;

export interface ForkTiming {
  readonly kind: Sandbox['forks'];
  /** The first fork also lays out the base. */
  readonly firstMs: number;
  /** The median of the later ones. */
  readonly laterMs: number;
}

export interface SnapshotBench {
  readonly files: number;
  readonly used: Sandbox['forks'];
  /** A kind that this machine lacks is absent. */
  readonly forks: readonly ForkTiming[];
}

/** Times each kind of fork on this repository: fork, write a file in the sandbox, snapshot, remove. */
export async function benchSnapshot(options: ProjectOptions = {}): Promise<SnapshotBench> {
  const project = await openProject(options);
  const base = await resolveCommit(project.repo, 'HEAD');
  const best = await openVerifier({ project, base });
  const used = await timeForks(best);
  const others = used.kind === 'copy' ? [] : [await timeForks(await openVerifier({ project, base, sandbox: 'copy' }))];
  return { files: best.visible.entries.size, used: used.kind, forks: [used, ...others] };
}

function timeForks({ lab, visible }: Verifier): Promise<ForkTiming> {
  return lab.use(async () => {
    const [workspaces, spec] = await Promise.all([lab.workspaces(), lab.specOf(visible.tree)]);
    const timesMs: number[] = [];
    for (let round = 0; round <= ROUNDS; round++) {
      const startedMs = performance.now();
      await workspaces.use(spec, async (workspace) => {
        await workspace.run({ argv: ['/bin/sh', '-c', 'echo timed > ratchet-timing'], timeoutMs: COMMAND_TIMEOUT_MS });
        await workspace.fork.snapshot();
      });
      timesMs.push(Math.round(performance.now() - startedMs));
    }
    const [firstMs = 0, ...later] = timesMs;
    return { kind: workspaces.sandbox.forks, firstMs, laterMs: later.toSorted((a, b) => a - b)[ROUNDS >> 1] ?? 0 };
  });
}
