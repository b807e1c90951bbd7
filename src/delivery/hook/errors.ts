import { errorsOf } from '../../base/errors.ts';

export const HOOK_ERRORS = {
  'hook-input':
    '`ratchet hook start` and `ratchet hook stop` read the JSON that Claude Code gives a hook on standard input.',
} as const;

export const hookError = errorsOf(HOOK_ERRORS);
