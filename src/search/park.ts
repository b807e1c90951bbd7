import { clip } from '../base/text.ts';
import { commitAsUser } from '../git/commits.ts';
import type { Task } from '../project/task.ts';
import { writeRefs } from '../runtime/lease.ts';
import type { VerdictData } from '../verify/verdict.ts';
import { bestOf } from './schedule.ts';
import type { Attempt, Stop } from './state.ts';
import type { Search } from './turn.ts';

const MAX_SUBJECT_LENGTH = 72;
const MAX_LISTED_PROOF = 10;

/** Ends a run: its best candidate becomes one commit on the base, and the receipts are sealed. */
export async function park({ project, run }: Search, stop: Stop, baseVerdict: VerdictData): Promise<void> {
  const { attempts, base, task } = run.state();
  const best = bestOf(attempts);
  const isOffered = best && best.verdict.outcome !== 'cheated' && best.commit.tree !== base.tree;
  const commit = isOffered
    ? await commitAsUser(project.repo, {
        tree: best.commit.tree,
        parents: [base.id],
        message: commitMessage(run.id, task, best),
      })
    : null;
  if (commit) await writeRefs(run.journal.lease, [{ ref: `refs/ratchet/runs/${run.id}/gate`, to: commit }]);
  const head = await run.sign({ kind: 'seal', commit });
  await run.journal.append({ type: 'stopped', stop, commit, verdict: best?.verdict ?? baseVerdict, head });
}

function commitMessage(run: string, { statement }: Task, { verdict, outbox }: Attempt): string {
  const subject = clip(statement.trim().split('\n')[0] ?? '', MAX_SUBJECT_LENGTH);
  const more = verdict.proof.length - MAX_LISTED_PROOF;
  const proof = [...verdict.proof.slice(0, MAX_LISTED_PROOF), ...(more > 0 ? [`and ${more} more`] : [])];
  const paragraphs = [
    subject,
    subject !== statement.trim() && statement.trim(),
    outbox.summary && `In the agent's words:\n${outbox.summary.trim().replace(/^/gm, '> ')}`,
    proof.length > 0 &&
      `Tests that went from failing to passing:\n${proof.map((id) => `- ${id.replaceAll('\n', ' ')}`).join('\n')}`,
    `Ratchet-Run: ${run}\nRatchet-Verdict: ${verdict.outcome}`,
  ];
  return `${paragraphs.filter(Boolean).join('\n\n').replaceAll('\0', '')}\n`;
}
