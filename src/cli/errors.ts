import { errorsOf } from '../base/errors.ts';

export const CLI_ERRORS = {
  usage: 'The command line is not one that Ratchet understands.',
  interrupted: 'Ratchet was told to stop. Its processes are gone, and all that was recorded is kept.',
  system: 'The operating system refused something, as on a full disk or a folder without permission.',
  internal: 'A fault in Ratchet itself. Set RATCHET_DEBUG=1 to see where, and please report it.',
} as const;

export const usageError = errorsOf(CLI_ERRORS);
