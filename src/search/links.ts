import type { DashboardSettings } from '../project/sections/dashboard.ts';

/** Fixed, so that a link written today opens whenever a dashboard runs. */
export const DASHBOARD_PORT = 7282;

/** A run's page in the dashboard. It holds no token, so it is fit for a comment. */
export function runLink(run: string, { dashboard_url: origin }: DashboardSettings = {}): string {
  return `${origin ?? `http://127.0.0.1:${DASHBOARD_PORT}`}/#/runs/${encodeURIComponent(run)}`;
}
