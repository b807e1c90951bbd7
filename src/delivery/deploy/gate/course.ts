import { digest } from '../../../base/digest.ts';
import { firstLine } from '../../../base/text.ts';
import type { Pull } from '../../../forges/ports.ts';
import type { Line } from '../../queue.ts';
import type { Entry } from '../../state/observe.ts';
import type { State } from '../../state/standing.ts';
import { HIGH_RISK } from '../concerns.ts';
import { gateOf, type Shipment } from '../shipment.ts';
import { approversOf, whyNotMerge, type Offer } from './clearance.ts';
import { lastWord, openDoubt, type HostView } from './facts.ts';

/** One stretch of a shipment's way. Each is decided on fresh facts. */
export type Leg = 'tell' | 'merge' | 'deploy' | 'test' | 'reject' | 'revert' | 'merge-revert' | 'resume' | 'end';

export interface Course {
  readonly state: State;
  readonly reason: string;
  readonly next?: 'ship';
  readonly leg?: Leg;
}

/** What the course of one item depends on beyond its own facts. */
export interface Conditions {
  readonly line: Line;
  readonly nowMs: number;
  /** The slug of an item that is merged, and neither tested nor reverted yet. */
  readonly ahead: string | undefined;
}

type Shipped = Pick<Entry, 'ledger' | 'pull'>;

const go = (leg: Leg, reason: string): Course => ({ state: 'in-progress', reason, next: 'ship', leg });

/** True from the merge until the work is accepted or reverted, and the thread has been told. */
export function isShipping({ ledger: { shipment }, pull }: Shipped, line: Line): boolean {
  if (shipment?.gate !== 'after-deploy' || pull?.state !== 'merged') return false;
  return gateOf(line.policy) === 'after-deploy' && (!shipment.end || shipment.note !== undefined);
}

/** Merged work that was taken back is over, but nothing can build on it until a person files its plan as done. */
export function isTakenBack({ order, ledger: { shipment } }: Entry): boolean {
  return shipment?.undo !== undefined && shipment.end !== 'accepted' && order.stage !== 'done';
}

/** While the default branch holds work that is unproven or unwanted, a failure after another merge would say nothing. */
export function itemAhead(entries: readonly Entry[], line: Line): string | undefined {
  const isUnsettled = ({ end, isTested, undo }: Shipment): boolean => !end && (!isTested || undo !== undefined);
  return entries.find((entry) => isShipping(entry, line) && entry.ledger.shipment && isUnsettled(entry.ledger.shipment))
    ?.order.slug;
}

/** Undefined where the item is not Ratchet's to merge or deploy. */
export function courseOf(entry: Entry, conditions: Conditions): Course | undefined {
  const { item, order, pull, shipping } = entry;
  const { shipment } = entry.ledger;
  if (!shipment || !pull || !item) return undefined;
  if (shipment.note && (shipping || isShipping(entry, conditions.line))) return go('tell', 'its thread is to be told');
  if (!shipping) return undefined;
  if (pull.state === 'merged') return afterMerge(entry, shipment, conditions);
  const word = lastWord(shipping.decisions);
  if (word?.kind === 'reject') return { state: 'in-review', reason: `${word.author} rejected it` };
  const doubt = openDoubt(shipping.decisions);
  if (doubt)
    return { state: 'in-review', reason: `${doubt.author} may have rejected it, so it waits for \`@ratchet accept\`` };
  if (conditions.ahead) return { state: 'in-review', reason: `its merge waits until ${conditions.ahead} is through` };
  const concerns = [...(order.risk === 'high' ? [HIGH_RISK] : []), ...shipment.concerns];
  const reason = whyWait({ pull, commit: shipment.commit, concerns }, entry, conditions);
  return reason === undefined
    ? { ...go('merge', 'it is to be merged'), state: 'in-review' }
    : { state: 'in-review', reason };
}

function afterMerge(entry: Entry, shipment: Shipment, conditions: Conditions): Course {
  const { stuck, undo, deployment, isTested } = shipment;
  const decisions = entry.shipping?.decisions ?? [];
  const word = lastWord(decisions)?.kind;
  const isKept = (word === 'accept' && !openDoubt(decisions)) || entry.item?.state === 'closed';
  if (word === 'reject' && !undo) return go('reject', 'it is rejected');
  if (stuck !== undefined) {
    if (isKept) return go('end', 'a person has settled it');
    const isRetried = decisions.some(({ kind }) => kind === 'retry');
    return isRetried ? go('resume', 'it is to be tried again') : { state: 'needs-human', reason: stuck };
  }
  if (undo) return undoing(entry, shipment, conditions, isKept);
  if (!deployment?.isLive) return go('deploy', 'it is merged, and to be deployed');
  if (!isTested) return go('test', 'it is deployed, and to be tested');
  if (isKept) return go('end', 'it is accepted');
  return { state: 'in-review', reason: 'it is deployed, and waits for `@ratchet accept` or `@ratchet reject`' };
}

function undoing(entry: Entry, { undo, deployment }: Shipment, conditions: Conditions, isKept: boolean): Course {
  const pull = entry.shipping?.revert;
  if (!pull) return go('revert', `it is to be reverted: ${firstLine(undo?.reason ?? '')}`);
  if (pull.state === 'merged')
    return deployment?.isLive ? go('end', 'it is reverted') : go('deploy', 'its revert is to be deployed');
  if (pull.state === 'closed') {
    const reason = `its revert #${pull.id} was closed; reopen that, or keep the change with \`@ratchet accept\``;
    return isKept ? go('end', 'a person has settled it') : { state: 'needs-human', reason };
  }
  const reason = whyWait({ pull, commit: undo?.commit, concerns: [] }, entry, conditions);
  if (reason === undefined) return go('merge-revert', 'its revert is to be merged');
  return { state: 'in-review', reason: `its revert #${pull.id} waits: ${reason}` };
}

function whyWait(offer: Offer, { shipping, ledger }: Entry, { line, nowMs }: Conditions): string | undefined {
  const view = shipping?.view;
  if (!view) return 'the host has not been asked';
  const stall = ledger.shipment?.stall;
  const isStalled = stall && nowMs < stall.untilMs && stall.facts === mergeFacts(offer.pull, view, line);
  return whyNotMerge(offer, view, line) ?? (isStalled ? stall.reason : undefined);
}

/** Changes when a merge that failed is worth another try. */
export function mergeFacts(pull: Pull, view: HostView, { base }: Line): string {
  return digest([pull.head, base.id, approversOf(pull, view), view.protection]).slice(0, 16);
}

/** What is half done goes first, so that no older commit is deployed over a newer one. New merges go last. */
export function urgencyOf({ ledger, leg }: Pick<Entry, 'ledger'> & Pick<Course, 'leg'>): number {
  return leg === 'merge' ? 2 : ledger.shipment?.deployment && (leg === 'deploy' || leg === 'test') ? 0 : 1;
}
