import { hasErrorCode, messageOf } from '../base/errors.ts';
import { writeRefs } from '../runtime/lease.ts';
import { passes, type Verdict } from '../verify/verdict.ts';
import { readOnlyTurn } from './consult.ts';
import { openAt, settledAt } from './findings.ts';
import { reviewBriefing, reviewIn } from './review.ts';
import type { Search } from './search.ts';
import { bestOf, isPruned } from './standing.ts';
import { attemptNumbered, type Edit, type Review } from './state.ts';
import { attemptRef, prunedRef, runFile } from './store.ts';

/** The verdict on the node that the search starts from. Where that is earlier work, it gets a ref and a receipt. */
export async function gradeRoot({ run, verifier, onProgress }: Search): Promise<Verdict> {
  const { root, base } = run.state();
  const isWork = root.id !== base.id;
  if (isWork) await writeRefs(run.journal.lease, [{ ref: attemptRef(run.id, 0), to: root.id }]);
  onProgress({ kind: 'baseline' });
  const verdict = await verifier.verify(root.tree);
  const head = isWork ? await run.sign({ kind: 'verdict', commit: root.id, verdict }) : undefined;
  await run.journal.append({ type: 'rooted', verdict, head });
  return verdict;
}

/** `isRetry` where an earlier process left the edit ungraded. */
export async function gradeEdit(search: Search, edit: Edit, isRetry = false): Promise<void> {
  const { run, verifier, onProgress } = search;
  const { number, commit } = edit;
  const state = run.state();
  const grading = verifier.verify(commit.tree, {
    parent: (attemptNumbered(state, edit.parent)?.verdict ?? state.rootVerdict)?.parts,
    onStage: (stage) => onProgress({ kind: 'stage', attempt: number, stage }),
  });
  // An edit whose own tests fill the disk would otherwise stop the run at each resume.
  const verdict = await grading.catch((error: unknown) => {
    if (!isRetry || !hasErrorCode(error, 'disk-full')) throw error;
    return verifier.outOfRoom(commit.tree, messageOf(error));
  });
  const isReviewable = passes(verdict.outcome) && commit.tree !== state.base.tree;
  const attempt = { ...edit, verdict, review: isReviewable ? await reviewOf(search, edit) : undefined };
  if (isPruned(attempt)) await writeRefs(run.journal.lease, [{ ref: prunedRef(run.id, number), to: commit.id }]);
  const head = await run.sign({ kind: 'verdict', commit: commit.id, verdict });
  await run.journal.append({ type: 'graded', number, verdict, review: attempt.review, head });
  onProgress({
    kind: 'graded',
    attempt,
    isBest: !isPruned(attempt) && bestOf([attempt, ...state.attempts]) === attempt,
  });
}

async function reviewOf(search: Search, { number, parent, commit }: Edit): Promise<Review | undefined> {
  const { project, run, reviewer, meter, onProgress } = search;
  if (!reviewer) return undefined;
  const state = run.state();
  const reviewed = state.attempts.filter(({ review }) => review && !review.isUnfinished);
  // Asking again about the same tree would only roll the dice until it passed.
  const same = reviewed.find((attempt) => attempt.commit.tree === commit.tree);
  if (same) return same.review;

  onProgress({ kind: 'stage', attempt: number, stage: 'review' });
  const [settled, open] = [settledAt(state, parent), openAt(state, parent)];
  const briefing = await reviewBriefing(search, { statement: state.task.statement, tree: commit.tree, settled, open });
  const result = await meter.measure({ number, agent: reviewer.name }, (overBudget, onEvent) =>
    readOnlyTurn(search, reviewer, commit.tree, {
      briefing,
      attempt: state.firstAttempt - 1 + number,
      logFile: runFile(project.repo, run.id, `review-${number}.log`),
      signal: AbortSignal.any([overBudget, run.journal.lease.signal]),
      onEvent,
    }),
  );
  project.host.signal.throwIfAborted();
  return reviewIn(result, settled);
}
