import { errorsOf } from '../base/errors.ts';

export const ONBOARDING_ERRORS = {
  'already-there': 'Ratchet never overwrites a file of yours, and never fills a folder that holds something.',
} as const;

export const onboardingError = errorsOf(ONBOARDING_ERRORS);
