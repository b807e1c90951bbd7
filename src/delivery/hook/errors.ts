import { errorsOf } from '../../base/errors.ts';

export const HOOK_ERRORS = {
  'hook-input': '`ratchet hook stop` reads the JSON that Claude Code gives a stop hook on standard input.',
} as const;

export const hookError = errorsOf(HOOK_ERRORS);
