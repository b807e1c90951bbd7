import { baseError, errorsOf, type RatchetError } from '../base/errors.ts';
import { outOfReach } from '../git/errors.ts';

export const RUNTIME_ERRORS = {
  'lease-held':
    'Another process owns this run or flow. A dead owner on this machine is replaced at once; any other owner is replaced when its lease has gone unrenewed for its whole length.',
  'lease-lost':
    'This process was paused or cut off for longer than its lease, and may have been replaced. It stopped without writing anything more.',
  'ref-refused': 'Git or the remote did not accept a write to a ref. The ref may have moved or be protected.',
} as const;

export const runtimeError = errorsOf(RUNTIME_ERRORS);

export function tooNew(place: string): RatchetError {
  return baseError('state-too-new', `${place} was written by a later Ratchet`, 'upgrade Ratchet');
}

/** `reason` is git's. A remote that is down has refused nothing. */
export function unwritten(refs: string, reason: string, hint: string): RatchetError {
  const message = `cannot write ${refs}: ${reason}`;
  return outOfReach(message) ?? runtimeError('ref-refused', message, hint);
}
