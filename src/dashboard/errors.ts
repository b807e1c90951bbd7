import { errorsOf } from '../base/errors.ts';

export const DASHBOARD_ERRORS = {
  'port-unavailable': 'The dashboard cannot listen on that port: another program does, or only root may.',
  'dashboard-locked':
    'A request to the dashboard came without the token that `ratchet dashboard` printed at its start.',
  'foreign-origin':
    'A request to the dashboard named another host, or came from another site’s page. Only its own address and `dashboard_url` count.',
  'bad-request': 'The dashboard has no such address, or the request lacks something that it needs.',
} as const;

export const dashboardError = errorsOf(DASHBOARD_ERRORS);
