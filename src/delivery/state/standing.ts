import { counted, firstLine } from '../../base/text.ts';
import { courseOf, isShipping, isTakenBack, itemAhead, type Course, type Leg } from '../deploy/gate/course.ts';
import { versionOf } from '../orders.ts';
import type { QueuePolicy } from '../queue.ts';
import { withThread, type Duty } from '../threads/duties.ts';
import { describePause, targetsAny } from './failures.ts';
import type { Request } from './feedback.ts';
import type { Hold, Job, Ledger } from './ledger.ts';
import type { Entry, Observed } from './observe.ts';

const MAX_LAPSES = 5;
const MAX_GUIDANCE = 10;

export const STATES = [
  'needs-human',
  'changes-requested',
  'in-review',
  'in-progress',
  'ready',
  'blocked',
  'draft',
  'done',
] as const;

export type State = (typeof STATES)[number];

/** An entry, and what follows from the facts. Its ledger is as the next owner is to take it. */
export interface Standing extends Entry {
  readonly state: State;
  /** For a person. Empty where the state says it all. */
  readonly reason: string;
  /** What a worker can do now: run a job, finish an earlier owner's effects, tell a person of a new hold, or ship it. */
  readonly next?: Job | 'finish' | 'hold' | 'ship' | 'answer' | 'write' | undefined;
  readonly leg?: Leg | undefined;
  /** What `answer` is to say on its thread, or `write` to have an agent write. */
  readonly duties?: readonly Duty[];
  /** Why a job that is due cannot start. */
  readonly waitsFor?: 'sync' | 'lock' | 'line';
}

type Verdict = Pick<Standing, 'state' | 'reason' | 'next' | 'leg'> & { readonly hold?: Hold };

/** Every entry's state. Labels play no part in it. */
export function assess({ entries, failures, line }: Observed, policy: QueuePolicy, nowMs: number): Standing[] {
  const done = new Set(
    entries
      .filter((entry) => isDone(entry) && !isShipping(entry, line) && !isTakenBack(entry))
      .map(({ order }) => order.slug),
  );
  const conditions = { line, nowMs, ahead: itemAhead(entries, line) };
  const standings = entries.map((seen): Standing => {
    const entry = { ...seen, ledger: renewed(seen) };
    const course = courseOf(entry, conditions);
    const { hold = entry.ledger.hold, ...verdict } = judge(entry, done, course, policy, nowMs);
    return { ...entry, ...verdict, ledger: { ...entry.ledger, hold } };
  });
  // A lock lasts until the merge, since it is the merges that would collide.
  const holders = standings.filter(
    ({ state, pull, ledger }) =>
      state === 'in-progress' || (state !== 'done' && (pull?.state === 'open' || ledger.outgoing?.offer)),
  );
  const holderOf = new Map(holders.flatMap(({ order }) => order.locks.map((lock) => [lock, order.slug])));

  const withWaits = (standing: Standing): Standing => {
    const { order, item, next } = standing;
    if (!item && standing.state !== 'done')
      return { ...standing, next: undefined, waitsFor: 'sync', reason: 'it is not on the board: run `ratchet sync`' };
    if (next !== 'build' && next !== 'rework') return standing;
    const lock = next === 'build' ? order.locks.find((name) => holderOf.has(name)) : undefined;
    if (lock !== undefined)
      return { ...standing, next: undefined, waitsFor: 'lock', reason: `${holderOf.get(lock)} holds the lock ${lock}` };
    if (failures.length === 0 || targetsAny(order.task, failures)) return standing;
    return { ...standing, next: undefined, waitsFor: 'line', reason: describePause(line.branch, failures) };
  };
  return standings.map((standing) => withThread(withWaits(standing), line));
}

function isDone({ order, item, pull }: Entry): boolean {
  return order.stage === 'done' || item?.state === 'closed' || pull?.state === 'merged';
}

/** A changed plan, or a person's word, gives an item a fresh start. */
function renewed({ order, ledger, pull, requests }: Entry): Ledger {
  const { hold } = ledger;
  const version = versionOf(order);
  const retries = requests.filter(({ kind }) => kind === 'retry');
  const isAskedAgain = hold && requests.some(({ kind, key }) => kind === 'command' && !hold.requests.includes(key));
  const isReopened = hold?.closed !== undefined && pull?.state === 'open';
  const isChanged = ledger.order !== undefined && ledger.order !== version;
  if (!isChanged && !isAskedAgain && !isReopened && retries.length === 0) return { ...ledger, order: version };
  const said = retries.flatMap(({ text }) => (text ? `${hold ? `After "${hold.reason}": ` : ''}${text}` : []));
  return {
    ...ledger,
    order: version,
    returns: 0,
    lapses: 0,
    reworks: 0,
    hold: undefined,
    dismissed: pull?.state === 'closed' ? pull.id : ledger.dismissed,
    answered: [...ledger.answered, ...retries.map(({ key }) => key)],
    guidance: [...ledger.guidance, ...said].slice(-MAX_GUIDANCE),
  };
}

function judge(
  entry: Entry,
  done: ReadonlySet<string>,
  course: Course | undefined,
  policy: QueuePolicy,
  nowMs: number,
): Verdict {
  const { order, lease, ledger, pull, requests } = entry;
  const isOpen = pull?.state === 'open';
  if (done.has(order.slug)) return { state: 'done', reason: '' };
  if (lease?.owner) return { state: 'in-progress', reason: `claimed by ${lease.owner}` };
  if (pull?.state === 'merged')
    return course ?? { state: 'done', reason: isTakenBack(entry) ? 'it was taken back' : '' };
  const untilMs = ledger.working?.byHand?.untilMs ?? 0;
  if (untilMs > nowMs)
    return { state: 'in-progress', reason: `claimed by ${ledger.by} until ${new Date(untilMs).toISOString()}` };
  if (ledger.outgoing)
    return { state: isOpen ? 'in-review' : 'ready', reason: 'its hand-off was cut short', next: 'finish' };
  if (order.stage !== 'live') {
    const reason = order.stage === 'gone' ? 'its plan is gone' : 'its plan has no list under `## Acceptance criteria`';
    return { state: isOpen ? 'in-review' : 'draft', reason };
  }
  if (ledger.hold) return { state: 'needs-human', reason: ledger.hold.reason };

  const asks = requests.filter(({ kind }) => kind !== 'comment' && kind !== 'retry');
  if (isOpen && asks.length === 0) return course ?? { state: 'in-review', reason: '' };
  const hold = holdFor(entry, policy);
  if (hold) return { state: 'needs-human', reason: hold.reason, next: 'hold', hold };
  if (isOpen) return { state: 'changes-requested', reason: asks.map(describeAsk).join('; '), next: 'rework' };
  const blockers = order.blockedBy.filter((slug) => !done.has(slug));
  if (blockers.length > 0) return { state: 'blocked', reason: `waits for ${blockers.join(', ')}` };
  const returned = ledger.returns > 0 ? `returned: ${firstLine(ledger.lastReturn ?? '')}` : '';
  return { state: 'ready', reason: ledger.working ? 'its last worker is gone' : returned, next: 'build' };
}

function holdFor({ ledger, pull, requests }: Entry, { maxReturns, maxReworks }: QueuePolicy): Hold | undefined {
  const { returns, lapses, reworks, lastReturn, dismissed } = ledger;
  const hold = (reason: string): Hold => ({ reason, requests: requests.map(({ key }) => key) });
  if (pull?.state === 'closed' && pull.id !== dismissed)
    return { ...hold(`pull request #${pull.id} was closed without a merge`), closed: pull.id };
  if (returns >= maxReturns) return hold(`returned ${counted(returns, 'time')}, last because ${lastReturn}`);
  if (lapses >= MAX_LAPSES) return hold(`${lapses} workers in a row abandoned it`);
  if (pull?.state === 'open' && reworks >= maxReworks)
    return hold(`${counted(reworks, 'round')} of rework did not settle it`);
  return undefined;
}

function describeAsk({ kind, author, text }: Request): string {
  if (kind === 'check') return `the check ${author} fails`;
  return kind === 'conflict' ? `it conflicts with ${author} in ${firstLine(text)}` : `${author} asks for changes`;
}
