import { amount, mapping } from '../yaml.ts';

export interface QueueSettings {
  readonly queue?: {
    readonly max_returns?: number | undefined;
    readonly max_reworks?: number | undefined;
    readonly poll_s?: number | undefined;
    readonly lease_s?: number | undefined;
    readonly claim_hours?: number | undefined;
  };
}

/** @internal Its type names zod, which the package does not ship. */
export const queueKeys = {
  queue: mapping({
    max_returns: amount('whole').optional(),
    max_reworks: amount('whole').optional(),
    poll_s: amount('any').optional(),
    lease_s: amount('any').optional(),
    claim_hours: amount('any').optional(),
  }).optional(),
};
