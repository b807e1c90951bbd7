import { commitAsUser } from '../git/commits.ts';
import { mergeCommits } from '../git/diffs.ts';
import { currentBranch, isAncestor, type Commit } from '../git/revisions.ts';
import type { Project } from '../project/project.ts';
import { performEffect } from '../runtime/effects.ts';
import type { OwnedRun } from '../search/store.ts';
import type { Finding } from '../verify/finding.ts';
import { passes, type StageName } from '../verify/verdict.ts';
import { openVerifier } from '../verify/verifier.ts';
import type { Approval } from './approval.ts';
import { ownBranch, type Destination } from './destinations.ts';
import { gateError } from './errors.ts';

export interface Landing {
  /** A branch's short name, or `HEAD`. */
  readonly branch: string;
  /** Where it now stands: at the approved commit, or at a verified merge of it. */
  readonly landed: string;
}

export interface LandOptions {
  /** Defaults to the branch that the run started from. */
  readonly destination?: Destination | undefined;
  readonly onStage?: ((stage: StageName) => void) | undefined;
}

/** The only code that moves a user's branch. */
export async function land(
  project: Project,
  run: OwnedRun,
  approval: Approval,
  { destination, onStage }: LandOptions,
): Promise<Landing> {
  const { repo } = project;
  const { base, branch } = run.state();
  const onto = destination ?? ownBranch(repo, branch ?? (await currentBranch(repo)) ?? 'HEAD');
  const { name } = onto;
  const hasLanded = async (): Promise<boolean> => isAncestor(repo, approval.commit, (await onto.tip())?.id ?? base.id);
  const tip = await onto.tip();
  if (!tip || !(await isAncestor(repo, base.id, tip.id))) {
    const message = tip
      ? `${name} no longer holds the run’s base ${base.id.slice(0, 12)}`
      : `the branch ${name} is gone`;
    throw gateError(
      'branch-gone',
      message,
      `start another run, or take it over by hand: git cherry-pick ${approval.commit.slice(0, 12)}`,
    );
  }
  if (await hasLanded()) return { branch: name, landed: tip.id };

  const to =
    tip.id === base.id ? approval.commit : await verifiedMerge(project, run, approval, { ...tip, name }, onStage);
  const outcome = await performEffect(run.journal, {
    // Each try has seen for itself that the commit is absent, so an earlier one does not stand in for it.
    key: `land ${to} ${run.journal.records.length}`,
    observe: async () => ((await hasLanded()) ? 'present' : 'absent'),
    act: () => onto.advance(tip.id, to),
    check: async () => ((await hasLanded()) ? undefined : `${name} does not hold the commit`),
  });
  if (outcome.status !== 'failed') return { branch: name, landed: to };
  throw gateError('checkout-in-the-way', `nothing landed on ${name}:\n${outcome.reason}`, onto.remedy);
}

async function verifiedMerge(
  project: Project,
  run: OwnedRun,
  approval: Approval,
  tip: Commit & { readonly name: string },
  onStage: ((stage: StageName) => void) | undefined,
): Promise<string> {
  const { repo } = project;
  const hint = 'nothing landed; start another run from the branch as it is now';
  const merged = await mergeCommits(repo, tip.id, approval.commit);
  if ('problem' in merged)
    throw gateError('merge-conflict', `${tip.name} has moved, and conflicts in ${merged.problem}`, hint);

  const commitMerge = (trailer = ''): Promise<string> => {
    const message = `Merge run ${run.id} into ${tip.name}\n\nRatchet-Run: ${run.id}\n${trailer}`;
    return commitAsUser(repo, { tree: merged.tree, parents: [tip.id, approval.commit], message });
  };
  // A person has squashed or picked the change by hand. The merge only records that, and changes no file.
  if (merged.tree === tip.tree) return commitMerge();

  const { task, sandbox } = run.state();
  // The run has given its proof. What is left to show is that the two changes work together.
  const verifier = await openVerifier({ project, base: tip, task: { ...task, proof: 'none' }, sandbox });
  const verdict = await verifier.verify(merged.tree, { onStage });
  const commit = await commitMerge(`Ratchet-Verdict: ${verdict.outcome}\n`);
  await run.sign({ kind: 'verdict', commit, verdict }, { kind: 'seal', commit: approval.commit });

  const wasSeen = (item: Finding): boolean =>
    approval.verdict.findings.some(
      ({ rule, file, test }) => rule === item.rule && file === item.file && test === item.test,
    );
  // What fails on the moved branch by itself is not this change's to answer for.
  const unseen = verdict.findings.find(
    (item) =>
      item.severity !== 'note' && item.rule !== 'inherited_failure' && !(passes(verdict.outcome) && wasSeen(item)),
  );
  if (!unseen) return commit;
  throw gateError(
    'merge-fails',
    `${tip.name} has moved, and the merged result is ${verdict.outcome}: ${unseen.file ? `${unseen.file}: ` : ''}${unseen.message}`,
    hint,
  );
}
