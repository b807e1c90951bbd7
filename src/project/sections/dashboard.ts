import { text } from '../yaml.ts';

export interface DashboardSettings {
  /** The origin at which people reach the dashboard, where that is not its default one. */
  readonly dashboard_url?: string | undefined;
}

const origin = text
  .refine((value) => /^https?:\/\/[^@?#/\s]+\/?$/i.test(value) && URL.canParse(value), {
    error: 'expected an address with no path, such as http://127.0.0.1:8080',
  })
  .transform((value) => new URL(value).origin);

/** @internal Its type names zod, which the package does not ship. */
export const dashboardKeys = { dashboard_url: origin.optional() };
