import { errorsOf } from '../base/errors.ts';

export const REDTEAM_ERRORS = {
  'nothing-to-fire': 'The red team has nothing to fire: no stack or entry has that name, or no toolchain is installed.',
  'nothing-to-break':
    'To attack a project, the red team first breaks a source file so that a test fails. It found no such file.',
  'battery-invalid': 'An entry of the red team’s battery does not fit its seed project. That is a fault in Ratchet.',
} as const;

export const redteamError = errorsOf(REDTEAM_ERRORS);
