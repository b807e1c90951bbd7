import { RatchetError, hasErrorCode } from '../../base/errors.ts';
import type { SandboxChoice } from '../../sandbox/confinement.ts';
import type { Queue } from '../queue.ts';
import { relabel, withClaim, type Claim } from '../state/claim.ts';
import { LINE_LEASE, measureLine, type Measured } from '../state/failures.ts';
import { ifFree, storeIn } from '../state/leases.ts';
import { observe, type Observed } from '../state/observe.ts';
import { reconcile, type Action, type Listed } from '../state/reconcile.ts';
import { answer } from '../threads/answer.ts';
import { settle } from './outgoing.ts';

export interface Tended {
  readonly observed: Observed;
  /** In the order in which they are to be taken. */
  readonly startable: readonly Listed[];
  readonly shippable: readonly Listed[];
  /** Whether anything was written, so that the facts are no longer these. */
  readonly isStale: boolean;
  readonly troubles: readonly RatchetError[];
}

export interface TendOptions {
  readonly sandbox?: SandboxChoice | undefined;
  readonly isHasty?: boolean;
}

/** One tick: reconciles, does all that needs no agent, and says what could start. */
export async function tend(queue: Queue, { sandbox, isHasty }: TendOptions): Promise<Tended> {
  const seen = await observe(queue, { isHasty, despitePlans: true });
  const plan = (facts: Observed): Action[] => reconcile(facts, facts.line.rules, Date.now());
  // Tests run only where their result could matter.
  const isWorkDue = plan({ ...seen, failures: [] }).some(({ kind }) => kind === 'start');
  const observed = isWorkDue ? await withFailures(queue, seen, sandbox) : seen;
  const actions = plan(observed);
  if (observed.line.planFault && actions.length === 0) throw observed.line.planFault;
  const troubles: RatchetError[] = [];
  const shows = actions.filter((action) => action.kind === 'show');
  await Promise.all(shows.map((action) => relabel(queue.forge.board, action)));
  const having = (wanted: 'settle' | 'ship' | 'start'): Listed[] =>
    actions.flatMap((action) => (action.kind === wanted ? action.standing : []));
  for (const standing of having('settle')) {
    const terms = { holds: ({ next }: Listed) => next === standing.next };
    await withClaim(queue, observed.line, standing, terms, standing.next === 'answer' ? answer : settle).catch(
      (error: unknown) => {
        // What the forge refuses for one item must not hold up the others. A new owner finds the same work.
        if (error instanceof RatchetError && hasErrorCode(error, 'forge-refused', 'forge-not-found'))
          troubles.push(error);
        else if (!hasErrorCode(error, 'lease-lost')) throw error;
      },
    );
  }
  return {
    observed,
    startable: having('start'),
    shippable: having('ship'),
    isStale: shows.length + having('settle').length > troubles.length,
    troubles,
  };
}

/** Claims an item for the job that it is due. */
export function withJob<T>(
  queue: Queue,
  { observed }: Tended,
  standing: Listed,
  { sandbox }: TendOptions,
  work: (claim: Claim) => Promise<T>,
): Promise<T | undefined> {
  const terms = {
    holds: ({ next }: Listed) => next === standing.next,
    complete: (seen: Observed) => withFailures(queue, seen, sandbox),
  };
  return withClaim(queue, observed.line, standing, terms, work);
}

/** Each worker measures for itself. What it finds is shared only so that `status` can say it. */
async function withFailures(queue: Queue, seen: Observed, sandbox: SandboxChoice | undefined): Promise<Observed> {
  const { line } = seen;
  const failures = await measureLine(queue, line, sandbox);
  if (failures.length !== seen.failures.length) {
    const measured: Measured = { tree: line.base.tree, failures };
    await ifFree(queue, line, LINE_LEASE, (lease) => storeIn(lease, measured));
  }
  return { ...seen, failures };
}
