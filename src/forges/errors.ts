import { errorsOf } from '../base/errors.ts';

export const FORGE_ERRORS = {
  'forge-unknown':
    'Ratchet works out the forge from the git remote, and `forge:` or `board:` in ratchet.yaml supplies the rest.',
  'forge-untrusted':
    'A candidate can edit ratchet.yaml, so a token goes only to the server of the git remote, or to one that the default branch names.',
  'forge-no-token':
    'A hosted forge needs a token: RATCHET_FORGE_TOKEN, the forge’s usual variable, or the login of its own CLI.',
  'forge-denied': 'The forge does not accept the token, or the token lacks a permission. docs/forges.md lists them.',
  'forge-unreachable': 'The forge did not answer, or answered with a fault of its own, on each of several tries.',
  'forge-rate-limited': 'Ratchet waits out a rate limit for up to an hour. This one lasts longer, or keeps returning.',
  'forge-not-found': 'The forge has no such repository, item, pull request or branch, or hides it from this token.',
  'forge-refused': 'The forge refused a request. The message quotes its reason.',
} as const;

export const forgeError = errorsOf(FORGE_ERRORS);
