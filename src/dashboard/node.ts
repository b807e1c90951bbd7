import { statBetween } from '../git/diffs.ts';
import type { Repository } from '../git/repository.ts';
import { findCommit } from '../git/revisions.ts';
import type { NodeDetail } from '../search/nodes.ts';
import { attemptNumbered, commitAt, type RunState } from '../search/state.ts';

export type NodeView = Pick<NodeDetail, 'verdict' | 'review' | 'ending' | 'outbox' | 'stat'>;

/** From the run in memory, since `show` reads the whole journal and a held key asks many times a second. */
export async function nodeViewOf(repo: Repository, run: RunState, number: number): Promise<NodeView> {
  const attempt = attemptNumbered(run, number);
  const edit = attempt ?? run.ungraded.find((item) => item.number === number);
  const isKept = edit && (await findCommit(repo, edit.commit.id));
  return {
    verdict: (number === 0 ? run.rootVerdict : attempt?.verdict) ?? null,
    review: attempt?.review ?? null,
    ending: edit?.ending ?? null,
    outbox: edit?.outbox ?? null,
    stat: isKept ? await statBetween(repo, commitAt(run, edit.parent).id, edit.commit.id) : '',
  };
}
