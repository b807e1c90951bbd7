import type { Protection, Pull, Review, Status } from '../../../forges/ports.ts';
import type { Line, Queue } from '../../queue.ts';
import type { Entry } from '../../state/observe.ts';
import { isDecision } from '../../threads/command.ts';
import { commandsIn, commandsInReviews, speakersOf } from '../../threads/commands.ts';
import { gateOf, type Shipment } from '../shipment.ts';

/** A word on deployed work, from someone with write access. */
export interface Decision {
  readonly key: string;
  readonly kind: 'accept' | 'reject' | 'retry' | 'unclear';
  readonly author: string;
  readonly text: string;
  readonly createdMs: number;
}

export function lastWord(decisions: readonly Decision[]): Decision | undefined {
  return decisions.findLast(({ kind }) => kind === 'accept' || kind === 'reject');
}

/** The latest word, where it is unclear. It suspends a yes, and a merge that needs none. */
export function openDoubt(decisions: readonly Decision[]): Decision | undefined {
  const latest = decisions.findLast(({ kind }) => kind !== 'retry');
  return latest?.kind === 'unclear' ? latest : undefined;
}

/** How an open pull request stands with the host. */
export interface HostView {
  readonly statuses: readonly Status[];
  readonly protection: Protection;
  /** Only those of people with write access, oldest first. */
  readonly reviews: readonly Review[];
}

export interface ShippingFacts {
  /** Those that have had no answer, oldest first. */
  readonly decisions: readonly Decision[];
  readonly revert: Pull | undefined;
  /** Of the pull request that is to be merged next: the item's own, or its revert. */
  readonly view: HostView | undefined;
}

/** Undefined where the gate is before the merge, or there is nothing to ship. */
export async function readShipping(
  queue: Queue,
  line: Line,
  entry: Omit<Entry, 'requests'>,
): Promise<ShippingFacts | undefined> {
  const { item, lease, pull } = entry;
  const { shipment } = entry.ledger;
  if (shipment?.gate !== 'after-deploy' || gateOf(line.policy) !== 'after-deploy' || shipment.end) return undefined;
  if (!item || !pull || lease?.owner || (pull.state !== 'merged' && (pull.state !== 'open' || item.state !== 'open')))
    return undefined;
  const revert = shipment.undo?.pull === undefined ? undefined : await queue.forge.host.pull(shipment.undo.pull);
  const next = revert ?? pull;
  const [decisions, view] = await Promise.all([
    readDecisions(queue, { item: item.id, pull: pull.id }, shipment),
    next.state === 'open' ? readView(queue, next) : undefined,
  ]);
  // A person who merges by hand has overruled what was said before.
  const isByHand = pull.state === 'merged' && !shipment.effects.some(({ key }) => key.startsWith(`merge ${pull.id} `));
  const sinceMs = isByHand ? (pull.closedMs ?? 0) : 0;
  return { decisions: decisions.filter(({ createdMs }) => createdMs >= sinceMs), revert, view };
}

export async function readDecisions(
  queue: Queue,
  threads: { readonly item: number; readonly pull: number },
  { sinceMs, heard }: Shipment,
): Promise<Decision[]> {
  const on = async (place: 'board' | 'host', thread: number, prefix: string): Promise<Decision[]> => {
    const comments = await queue.forge[place].comments(thread);
    return commandsIn(comments, await speakersOf(queue, place, comments)).flatMap(
      ({ id, verb, author, text, createdMs }) =>
        verb === 'accept' || verb === 'reject' || verb === 'retry' || verb === 'unclear'
          ? { key: prefix + id, kind: verb, author, text, createdMs }
          : [],
    );
  };
  return (
    await Promise.all([
      on('board', threads.item, ''),
      on('host', threads.pull, 'pull-'),
      readDoubts(queue, threads.pull),
    ])
  )
    .flat()
    .filter(({ key, createdMs }) => createdMs >= sinceMs && !heard.includes(key))
    .toSorted((a, b) => a.createdMs - b.createdMs);
}

/** Words in a review decide nothing, but any that is not a plain yes is reason to wait. */
async function readDoubts(queue: Queue, pull: number): Promise<Decision[]> {
  const { host } = queue.forge;
  const [reviews, inline] = await Promise.all([host.reviews(pull), host.inlineComments(pull)]);
  return commandsInReviews(reviews, inline, await speakersOf(queue, 'host', [...reviews, ...inline]))
    .filter((command) => isDecision(command) && command.verb !== 'accept')
    .map(({ origin, id, author, text, createdMs }) => ({
      key: `${origin}-${id}`,
      kind: 'unclear',
      author,
      text,
      createdMs,
    }));
}

async function readView({ forge: { host } }: Queue, { id, head, base }: Pull): Promise<HostView> {
  const [statuses, protection, all] = await Promise.all([host.statuses(head), host.protection(base), host.reviews(id)]);
  const decided = all.filter(({ decision }) => decision !== 'commented');
  const writers = new Set<string>();
  // A merge rests on these, so no remembered answer serves.
  for (const author of new Set(decided.map((review) => review.author)))
    if (await host.canWrite(author)) writers.add(author);
  return { statuses, protection, reviews: decided.filter(({ author }) => writers.has(author)) };
}
