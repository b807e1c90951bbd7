import { setTimeout as sleep } from 'node:timers/promises';
import { removeFolder } from '../base/files.ts';
import { writeRefs } from '../runtime/lease.ts';
import type { VerdictData } from '../verify/verdict.ts';
import { park } from './park.ts';
import { isPruned, stopOf } from './schedule.ts';
import type { Edit, Stop } from './state.ts';
import { salvageTurn, takeTurn, workspaceFolder, type Search } from './turn.ts';

const DEFAULT_LIMIT_WAIT_MS = 60_000;
const MIN_LIMIT_WAIT_MS = 1000;

/** The one loop: briefing, agent, commit, verdict, receipt. It starts wherever the journal left off. */
export async function runLoop(search: Search): Promise<void> {
  const { run, verifier, project, onProgress } = search;
  const { openTurn, base } = run.state();
  if (openTurn) await salvageTurn(search, openTurn);
  await removeFolder(workspaceFolder(search));
  onProgress({ kind: 'baseline' });
  const baseVerdict = await verifier.verify(base.tree);

  let stop = run.state().attempts.length === 0 ? hopeless(search, baseVerdict) : undefined;
  for (;;) {
    project.host.signal.throwIfAborted();
    const { ungraded } = run.state();
    if (ungraded) await gradeEdit(search, ungraded);
    const due = stopOf(run.state(), search.spend());
    stop = due?.reason === 'green' ? due : (stop ?? due);
    if (stop) return park(search, stop, baseVerdict);
    const { ending } = await takeTurn(search, baseVerdict);
    if (ending.kind === 'unusable')
      stop = { reason: 'error', message: ending.message, problem: { code: ending.code, hint: ending.hint } };
    if (ending.kind === 'limited') stop = await waitOutLimit(search, ending.retryAfterMs);
  }
}

/** A fault of the base that no edit can mend is not worth an agent's turn. */
function hopeless({ verifier }: Search, { findings }: VerdictData): Stop | undefined {
  const hasTestCheck = verifier.policy.checks.some(({ kind }) => kind === 'test');
  const rules = ['check_unavailable', 'setup_failed', 'target_unreachable', ...(hasTestCheck ? [] : ['no_tests'])];
  const fault = findings.find(({ rule, severity }) => severity === 'unknown' && rules.includes(rule));
  return fault && { reason: 'error', message: `no candidate could be graded: ${fault.message}` };
}

async function gradeEdit({ run, verifier, onProgress }: Search, edit: Edit): Promise<void> {
  const parent = run.state().attempts[edit.parent - 1]?.verdict.parts;
  const verdict = await verifier.verify(edit.commit.tree, {
    parent,
    onStage: (stage) => onProgress({ kind: 'stage', stage }),
  });
  const attempt = { ...edit, verdict };
  if (isPruned(attempt))
    await writeRefs(run.journal.lease, [{ ref: `refs/ratchet/pruned/${run.id}-${edit.number}`, to: edit.commit.id }]);
  const head = await run.sign({ kind: 'verdict', commit: edit.commit.id, verdict });
  await run.journal.append({ type: 'graded', verdict, head });
  onProgress({ kind: 'graded', attempt });
}

/** A usage limit costs time, and no attempt. One that outlasts the budget leaves the run to be resumed. */
async function waitOutLimit(search: Search, retryAfterMs = DEFAULT_LIMIT_WAIT_MS): Promise<Stop | undefined> {
  const waitMs = Math.max(retryAfterMs, MIN_LIMIT_WAIT_MS);
  if (search.spend().ms + waitMs >= search.run.state().budget.minutes * 60_000) {
    const message = `the agent’s usage limit lasts until ${new Date(Date.now() + waitMs).toISOString()}, past the time budget; go on then with \`ratchet resume\``;
    return { reason: 'error', message };
  }
  search.onProgress({ kind: 'waiting', waitMs });
  await sleep(waitMs, undefined, { signal: search.project.host.signal });
  return undefined;
}
