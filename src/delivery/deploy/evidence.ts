import { hasErrorCode } from '../../base/errors.ts';
import { auditRun } from '../../gate/audit.ts';
import { openProject, type ProjectOptions } from '../../project/project.ts';
import { readKept, type StepResult } from '../../receipts/evidence.ts';
import { evidenceFolder, findRun, ownRun } from '../../search/store.ts';
import type { Claim } from '../state/claim.ts';
import { OUTPUT_FILE } from './steps/run.ts';

export interface EvidenceOptions extends ProjectOptions {
  /** Defaults to the latest. */
  readonly run?: string | undefined;
}

export interface RunEvidence {
  readonly run: string;
  /** If not, `steps` holds only what was signed before the fault. */
  readonly intact: boolean;
  /** The latest word on each. Empty for a run whose project has no steps. */
  readonly steps: readonly StepResult[];
}

/** The testing steps of a run, from its verified receipts. */
export async function evidenceOf(options: EvidenceOptions = {}): Promise<RunEvidence> {
  const project = await openProject(options);
  const run = await findRun(project.repo, options.run);
  const { intact, claims } = await auditRun(project, run);
  const latest = new Map(claims.flatMap(({ steps = [] }) => steps.map((step) => [step.name, step] as const)));
  return { run: run.id, intact, steps: [...latest.values()] };
}

/** A file of a run's evidence. Undefined where it is gone, or no longer has this hash. */
export async function evidenceFile(
  options: EvidenceOptions & { readonly sha256: string },
): Promise<Uint8Array | undefined> {
  const { repo } = await openProject(options);
  return readKept(evidenceFolder(repo, (await findRun(repo, options.run)).id), options.sha256);
}

/** Signs the steps onto a run's chain, and seals it again. */
export function attest({ queue }: Claim, id: string, commit: string, steps: readonly StepResult[]): Promise<string> {
  return ownRun(queue.project, id, async (run) => {
    const seal = { kind: 'seal', commit: run.state().end?.commit ?? null } as const;
    const head = await run.sign({ kind: 'evidence', commit, steps }, seal);
    await run.journal.append({ type: 'attested', head });
    return head;
  });
}

/** Puts the steps' files on the item's thread, and gives their addresses by hash. */
export async function attachFiles(
  claim: Claim,
  run: string,
  steps: readonly StepResult[],
): Promise<Map<string, string>> {
  const { project, forge } = claim.queue;
  const urls = new Map<string, string>();
  for (const { name, sha256 } of steps.flatMap(({ evidence }) => evidence?.files ?? [])) {
    const content = name !== OUTPUT_FILE && (await readKept(evidenceFolder(project.repo, run), sha256));
    if (!content) continue;
    try {
      urls.set(
        sha256,
        await forge.board.ensureAttachment(claim.item.id, { name: `${sha256.slice(0, 12)}-${name}`, content }),
      );
    } catch (error) {
      // Forges limit kinds and sizes. The thread then names the file and its hash, and the run keeps it.
      if (!hasErrorCode(error, 'forge-refused')) throw error;
    }
  }
  return urls;
}
