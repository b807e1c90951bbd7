import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending } from '../agents/agent.ts';
import type { VerdictData } from '../verify/verdict.ts';
import { gradeEdit, gradeRoot } from './grading.ts';
import { park } from './park.ts';
import { playRound } from './round.ts';
import type { Search } from './search.ts';
import type { Stop } from './state.ts';
import { FOR_REVIEW, GREEN, hasGreen, stopOf } from './stop.ts';
import { salvageTurns } from './turn.ts';

const BASELINE_WAIT_MS = 5000;
const DEFAULT_LIMIT_WAIT_MS = 60_000;
const MIN_LIMIT_WAIT_MS = 1000;

/** The one loop: briefing, agent, commit, verdict, receipt. It starts wherever the journal left off. */
export async function runLoop(search: Search): Promise<void> {
  const { run, verifier, project, meter } = search;
  await salvageTurns(search);
  const rooting = gradeRoot(search);
  const early = await playEarlyRound(search, rooting);
  const rootVerdict = await rooting;
  if (search.agents.length === 0) return park(search, stopWithoutAgent(rootVerdict));

  let stop = run.state().attempts.length === 0 ? hopeless(search, rootVerdict) : undefined;
  for (const edit of run.state().ungraded) if (!hasGreen(run.state())) await gradeEdit(search, edit, true);
  if (early) stop ??= await afterEndings(search, early);
  for (;;) {
    project.host.signal.throwIfAborted();
    const due = stopOf(run.state(), meter.spend());
    stop = due?.reason === 'green' ? due : (stop ?? due);
    if (stop) return park(search, stop);
    stop = await afterEndings(search, await verifier.lab.use(() => playRound(search)));
  }
}

/** The first briefing is better for the base's failures, but not worth a long wait: a slow base is measured meanwhile. */
async function playEarlyRound(search: Search, rooting: Promise<VerdictData>): Promise<Ending[] | undefined> {
  const { attempts, ungraded, root, base } = search.run.state();
  if (search.agents.length === 0 || attempts.length + ungraded.length > 0 || root.id !== base.id) return undefined;
  if (await Promise.race([rooting, sleep(BASELINE_WAIT_MS, undefined, { ref: false })])) return undefined;
  // With no dependencies there is no workspace for an agent, and the base's verdict says why.
  if (!(await search.verifier.lab.specOf(search.verifier.visible.tree).catch(() => undefined))) return undefined;
  const isGradable = rooting.then((verdict) => !hopeless(search, verdict));
  return search.verifier.lab.use(() => playRound(search, isGradable)).finally(() => rooting);
}

function stopWithoutAgent({ outcome }: VerdictData): Stop {
  if (outcome === 'green') return GREEN;
  return outcome === 'review' ? FOR_REVIEW : { reason: 'budget', message: `the candidate is ${outcome}` };
}

/** A fault of the base that no edit can mend is not worth an agent's turn. */
function hopeless({ verifier, run }: Search, { findings }: VerdictData): Stop | undefined {
  const { root, base } = run.state();
  const hasTestCheck = verifier.policy.checks.some(({ kind }) => kind === 'test');
  const rules = ['check_unavailable', 'setup_failed', 'target_unreachable', ...(hasTestCheck ? [] : ['no_tests'])];
  const fault = findings.find(({ rule, severity }) => severity === 'unknown' && rules.includes(rule));
  const where = root.id === base.id ? 'no candidate' : 'nothing on top of the earlier work';
  return fault && { reason: 'error', message: `${where} could be graded: ${fault.message}` };
}

async function afterEndings(search: Search, endings: readonly Ending[]): Promise<Stop | undefined> {
  if (hasGreen(search.run.state())) return undefined;
  const unusable = endings.find((ending) => ending.kind === 'unusable');
  if (unusable)
    return { reason: 'error', message: unusable.message, problem: { code: unusable.code, hint: unusable.hint } };
  const waitsMs = endings.flatMap((ending) =>
    ending.kind === 'limited' ? (ending.retryAfterMs ?? DEFAULT_LIMIT_WAIT_MS) : [],
  );
  // While some agent can still work, a limit on another is no reason to wait.
  return waitsMs.length === endings.length
    ? waitOutLimit(search, Math.max(MIN_LIMIT_WAIT_MS, Math.min(...waitsMs)))
    : undefined;
}

/** A usage limit costs time, and no attempt. One that outlasts the budget leaves the run to be resumed. */
async function waitOutLimit({ meter, run, project, onProgress }: Search, waitMs: number): Promise<Stop | undefined> {
  if (meter.spend().ms + waitMs >= run.state().budget.minutes * 60_000) {
    const message = `the agent’s usage limit lasts until ${new Date(Date.now() + waitMs).toISOString()}, past the time budget; go on then with \`ratchet resume\``;
    return { reason: 'error', message };
  }
  onProgress({ kind: 'waiting', waitMs });
  await sleep(waitMs, undefined, { signal: project.host.signal });
  return undefined;
}
