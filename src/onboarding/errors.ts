import { errorsOf } from '../base/errors.ts';

export const ONBOARDING_ERRORS = {
  'already-there': 'Ratchet never overwrites a file of yours, and never fills a folder that holds something.',
  'no-workflows':
    'Ratchet writes workflows for GitHub Actions and Gitea Actions. docs/ci.md gives the commands for any other CI.',
} as const;

export const onboardingError = errorsOf(ONBOARDING_ERRORS);
