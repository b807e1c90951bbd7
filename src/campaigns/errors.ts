import { errorsOf } from '../base/errors.ts';

export const CAMPAIGN_ERRORS = {
  'bad-campaign': 'The options of `ratchet improve` do not fit each other or the repository.',
  held_by_review: 'The reviewing agent raised a blocking finding on a pass, so it was not banked.',
  undone: 'A pass went back to where the campaign stood before, so it was not banked.',
  'campaign-checked-out':
    'A campaign moves its own branch as it banks passes, and never moves a branch that a checkout is on.',
  'unknown-entry': 'The schedule in the committed ratchet.yaml has no entry of that name, or no entries at all.',
  'cannot-install': 'The schedule could not be handed to cron or to Actions. Nothing was changed.',
} as const;

export const campaignError = errorsOf(CAMPAIGN_ERRORS);
