import { errorsOf } from '../base/errors.ts';

export const SEARCH_ERRORS = {
  'uncommitted-changes':
    'A run starts from a commit. Uncommitted changes and untracked tests would be left out without a word.',
  'nothing-to-fix': 'With no goal, `ratchet run` fixes what fails on the base, and nothing does.',
  'unknown-run': 'No run of that name has a journal in this repository.',
} as const;

export const searchError = errorsOf(SEARCH_ERRORS);
