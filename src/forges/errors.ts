import { errorsOf, hasErrorCode, type RatchetError } from '../base/errors.ts';

export const FORGE_ERRORS = {
  'forge-unknown':
    'Ratchet works out the forge from the git remote, and `forge:` or `board:` in ratchet.yaml supplies the rest.',
  'forge-untrusted':
    'A candidate can edit ratchet.yaml, so a token goes only to the server of the git remote, or to one that the default branch names.',
  'forge-no-token':
    'A hosted forge needs a token: RATCHET_FORGE_TOKEN, the forge’s usual variable, or the login of its own CLI.',
  'forge-denied': 'The forge does not accept the token, or the token lacks a permission. docs/forges.md lists them.',
  'forge-unreachable':
    'The forge did not answer, failed on each of several tries, or answered with something that its API does not describe.',
  'forge-rate-limited': 'Ratchet waits out a rate limit for up to an hour. This one lasts longer, or keeps returning.',
  'forge-not-found': 'The forge has no such repository, item, pull request or branch, or hides it from this token.',
  'forge-refused': 'The forge refused a request. The message quotes its reason.',
} as const;

export const forgeError = errorsOf(FORGE_ERRORS);

export function garbled(what: string, cause?: unknown): RatchetError {
  const hint = 'check `kind:` and `url:` in ratchet.yaml, and that no proxy or maintenance page answers for the forge';
  return forgeError('forge-unreachable', `the forge’s answer cannot be read (${what})`, hint, { cause });
}

export function missing(what: string): never {
  throw forgeError('forge-not-found', `the forge has no ${what}`, 'see what there is with `ratchet status`');
}

/** The forge or its git remote is down or busy, which says nothing of the work or the configuration. */
export function isOutage(error: unknown): error is RatchetError {
  return hasErrorCode(error, 'forge-unreachable', 'forge-rate-limited', 'remote-unreachable');
}
