import { digest } from '../../base/digest.ts';
import { signingKey } from '../../receipts/keys.ts';
import { ensureComment } from '../markers.ts';
import { record, type Claim } from '../state/claim.ts';
import { STATUS_KEY } from './duties.ts';
import { resultComment, type Result } from './results.ts';
import { statusText } from './texts.ts';

const MAX_REMEMBERED = 200;

/** Says all that is due. The thread was read under this lease, so nothing in it is said twice. */
export async function answer(claimed: Claim): Promise<void> {
  const { host } = claimed.queue.forge;
  let claim = claimed;
  for (const duty of claim.duties ?? []) {
    if (duty.kind === 'note') claim = await tell(claim, duty.key, duty.text);
    if (duty.kind === 'reply') {
      await claim.owned.assertHeld();
      await ensureComment(host, duty.pull, duty.key, duty.text);
    }
    if (duty.kind !== 'result') continue;
    await claim.owned.assertHeld();
    if (duty.closes !== undefined) await host.editPull(duty.closes, { state: 'closed' });
    claim = await postResult(claim, duty.result);
  }
}

export async function postResult(claim: Claim, result: Result): Promise<Claim> {
  const { queue, item, ledger, owned } = claim;
  const body = resultComment(queue.forge.board, item, result, await signingKey(queue.project.host));
  await owned.assertHeld();
  await queue.forge.board.addComment(item.id, body);
  return record(claim, { ...ledger, results: [...(ledger.results ?? []), ...result.answers].slice(-MAX_REMEMBERED) });
}

/** The milestone that no sweep can see, since a sweep leaves a claimed item alone. */
export function tellOfStart(claim: Claim): Promise<Claim> {
  const text = statusText({ ...claim, state: 'in-progress', reason: '' }, claim.line);
  return claim.chapter ? tell(claim, STATUS_KEY, text) : Promise.resolve(claim);
}

async function tell(claim: Claim, key: string, text: string): Promise<Claim> {
  await claim.owned.assertHeld();
  await ensureComment(claim.queue.forge.board, claim.item.id, key, text);
  return key === STATUS_KEY
    ? record(claim, { ...claim.ledger, told: { digest: digest(text), isFinal: claim.state === 'done' } })
    : claim;
}
