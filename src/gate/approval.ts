import { userIdentity } from '../git/commits.ts';
import { isAncestor, resolveCommit } from '../git/revisions.ts';
import type { Project } from '../project/project.ts';
import { receiptError } from '../receipts/errors.ts';
import type { RunState } from '../search/state.ts';
import { passes, type VerdictData } from '../verify/verdict.ts';
import { auditRun } from './audit.ts';
import { gateError } from './errors.ts';

declare const granted: unique symbol;

/** A person's yes to one exact commit that the verifier passed. Only `grantApproval` makes one. */
export interface Approval {
  readonly commit: string;
  readonly verdict: VerdictData;
  readonly by: string;
  readonly [granted]: true;
}

export function parkedIn({ id, end }: RunState): { readonly commit: string; readonly verdict: VerdictData } {
  if (!end)
    throw gateError('nothing-at-gate', `the run ${id} has not ended`, 'wait for it, or go on with `ratchet resume`');
  const { commit, verdict } = end;
  if (commit && verdict) return { commit, verdict };
  throw gateError(
    'nothing-at-gate',
    `the run ${id} ended with no candidate to offer`,
    'start another with `ratchet run`',
  );
}

export async function whoDecides({ repo, host }: Project): Promise<string> {
  return (await userIdentity(repo)) ?? host.env['USER'] ?? 'unknown';
}

export interface Approved {
  /** The commit that the person saw. The approval fails if the gate holds another. */
  readonly commit?: string | undefined;
  /** A pull request's head, to land in place of the parked commit. It must have the graded tree, on the same base. */
  readonly head?: string | undefined;
}

export function refuseOtherCommit(commit: string, named: string | undefined): void {
  if (named === undefined || (named.length >= 7 && commit.startsWith(named))) return;
  throw gateError('other-commit', `the gate holds ${commit}, not ${named}`, 'look at it again with `ratchet diff`');
}

export async function grantApproval(project: Project, run: RunState, approved: Approved): Promise<Approval> {
  const { commit: parked, verdict } = parkedIn(run);
  const commit = approved.head ?? parked;
  refuseOtherCommit(commit, approved.commit);
  if (!passes(verdict.outcome)) {
    throw gateError(
      'not-approvable',
      `the candidate of run ${run.id} is ${verdict.outcome}`,
      `start another run, or take it over by hand: git cherry-pick --no-commit ${commit.slice(0, 12)}`,
    );
  }
  // The journal is not signed, so the receipts must vouch for this very commit.
  const [{ fault, claims }, { tree }] = await Promise.all([
    auditRun(project, run),
    resolveCommit(project.repo, commit),
  ]);
  const isGraded = claims.some(
    (claim) => claim.tree === tree && claim.base === run.base.id && claim.outcome === verdict.outcome,
  );
  const isSealed = [parked, commit].includes(claims.at(-1)?.commit ?? '');
  const isOnBase = commit === parked || (await isAncestor(project.repo, run.base.id, commit));
  if (fault || !isGraded || !isSealed || !isOnBase) {
    const message = `the receipts of run ${run.id} do not hold: ${fault?.message ?? 'none vouches for this commit'}`;
    throw receiptError('broken-chain', message, 'see `ratchet audit`; nothing lands from this run, so start another');
  }
  return { commit, verdict, by: await whoDecides(project) } as Approval;
}
