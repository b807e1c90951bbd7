import { hasErrorCode } from '../../../base/errors.ts';
import { ensureComment } from '../../../forges/comments.ts';
import type { SandboxChoice } from '../../../sandbox/confinement.ts';
import { isSameText } from '../../markers.ts';
import type { Line, Queue } from '../../queue.ts';
import { show, withClaim, type Claim } from '../../state/claim.ts';
import { ifFree } from '../../state/leases.ts';
import { observe } from '../../state/observe.ts';
import { reconcile, type Listed } from '../../state/reconcile.ts';
import { code } from '../../work/texts.ts';
import { withSteps } from '../texts.ts';
import { testDeployed } from './after-deploy.ts';
import type { Leg } from './course.ts';
import { deploy } from './deployment.ts';
import { merge } from './merge.ts';
import { mergeRevert, proposeRevert } from './revert.ts';
import { Voyage, undoFor } from './voyage.ts';

/** There is one deployed app, so one worker at a time merges, deploys and tests. */
const DEPLOY_LEASE = 'deploy';

/** Twice the longest way: grade, merge, deploy, test, revert and deploy again, with a comment after most. */
const MAX_LEGS = 24;

export interface ShipEvent {
  readonly kind: 'shipping';
  readonly item: number;
  readonly slug: string;
  readonly leg: Leg;
  readonly reason: string;
}

export interface ShipOptions {
  readonly sandbox?: SandboxChoice | undefined;
  readonly onEvent?: ((event: ShipEvent) => void) | undefined;
}

const LEGS: Readonly<Record<Leg, (voyage: Voyage) => Promise<void>>> = {
  tell,
  merge,
  deploy,
  test: testDeployed,
  reject,
  revert: proposeRevert,
  'merge-revert': mergeRevert,
  resume,
  end,
};

/** Takes each item as far as it can go without a person. True where anything was done. */
export async function ship(queue: Queue, line: Line, due: readonly Listed[], options: ShipOptions): Promise<boolean> {
  const terms = { holds: ({ next }: Listed) => next === 'ship' };
  let hasMoved = false;
  try {
    await ifFree(queue, line, DEPLOY_LEASE, async (lock) => {
      for (const standing of due) {
        await withClaim(queue, line, standing, terms, async (claim) => {
          let now: Claim | undefined = claim;
          for (let count = 0; now && count < MAX_LEGS; count++) {
            await lock.assertHeld();
            hasMoved = true;
            await takeLeg(now, options);
            now = await nextLeg(now);
          }
        });
      }
    });
  } catch (error) {
    // Its new owner finds the same work.
    if (!hasErrorCode(error, 'lease-lost')) throw error;
  }
  return hasMoved;
}

async function takeLeg(claim: Claim, { sandbox, onEvent }: ShipOptions): Promise<void> {
  const { leg, pull, ledger, item, order, reason } = claim;
  if (!leg || !pull || !ledger.shipment) return;
  if (leg !== 'tell') onEvent?.({ kind: 'shipping', item: item.id, slug: order.slug, leg, reason });
  if (leg === 'deploy') await show(claim, 'in-progress');
  await LEGS[leg](new Voyage(claim, pull, ledger.shipment, sandbox));
}

/** Reads everything again, and asks the one reconcile. */
async function nextLeg(claim: Claim): Promise<Claim | undefined> {
  const observed = await observe(claim.queue, { isHasty: true, own: claim.order.key });
  const { line } = observed;
  const [standing] = reconcile(observed, line.rules, Date.now()).flatMap((action) =>
    action.kind === 'ship' && action.standing.order.key === claim.order.key ? action.standing : [],
  );
  return standing && { ...standing, queue: claim.queue, owned: claim.owned, line };
}

/** Makes the writes that cannot be fenced, and only then drops the intent. */
async function tell(voyage: Voyage): Promise<void> {
  const {
    claim: {
      queue: { forge },
      item,
      owned,
    },
    pull,
    shipment,
  } = voyage;
  await owned.assertHeld();
  const body = withSteps(pull.body, shipment.steps);
  if (!isSameText(body, pull.body) && body.length <= forge.host.maxBodyLength)
    await forge.host.editPull(pull.id, { body });
  if (shipment.note) await ensureComment(forge.board, item.id, shipment.note.key, shipment.note.text);
  if (shipment.end && item.state === 'open') await forge.board.editItem(item.id, { state: 'closed' });
  await voyage.save({ note: undefined });
}

function reject(voyage: Voyage): Promise<void> {
  const decisions = voyage.claim.shipping?.decisions ?? [];
  const { author, text } = decisions.findLast(({ kind }) => kind === 'reject') ?? {};
  const heard = [...voyage.shipment.heard, ...decisions.map(({ key }) => key)];
  return voyage.save({ ...undoFor(`${author} rejected it${text ? `: ${text}` : ''}`), heard });
}

/** A person's `retry` is their word that a deployment which is not live may be made again. */
async function resume(voyage: Voyage): Promise<void> {
  const { deployment } = voyage.shipment;
  const heard = await voyage.heardSoFar();
  await voyage.save({
    stuck: undefined,
    stall: undefined,
    heard,
    deployment: deployment?.isLive ? deployment : undefined,
  });
}

function end(voyage: Voyage): Promise<void> {
  const {
    claim: { shipping },
    shipment: { undo, deployment, heard: earlier },
  } = voyage;
  const decisions = shipping?.decisions ?? [];
  const heard = [...earlier, ...decisions.map(({ key }) => key)];
  if (shipping?.revert?.state === 'merged') {
    const how = deployment?.isLive ? `, and ${deployment.commit} is deployed` : ', and its deployment is left to you';
    return voyage.announce('ended', `The change is reverted${how}. The work does not start again.`, {
      end: 'reverted',
      heard,
    });
  }
  const accepter = decisions.findLast(({ kind }) => kind === 'accept')?.author;
  if (accepter !== undefined)
    return voyage.announce('ended', `Accepted by ${code(accepter)}.`, { end: 'accepted', heard });
  const text = 'The item is closed, so Ratchet leaves the default branch and the deployment as they are.';
  return voyage.announce('ended', text, { end: undo ? 'closed' : 'accepted', heard });
}
