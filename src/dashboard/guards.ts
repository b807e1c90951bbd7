import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { digest } from '../base/digest.ts';
import { dashboardError } from './errors.ts';

/** The page may load its own files and ask its own server. No string can become markup or code. */
export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    fontSrc: ["'self'"],
    imgSrc: ["'self'", 'blob:'],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});

/** Another site's page can reach loopback, even under a name of its own that resolves there. */
export function onlyFrom(origins: readonly URL[]): MiddlewareHandler {
  return async ({ req }, next) => {
    const [host, origin] = [req.header('host')?.toLowerCase(), req.header('origin')];
    const isOwn =
      origins.some((own) => own.host === host) && origins.some((own) => own.origin === (origin ?? own.origin));
    if (isOwn) return next();
    const hint = 'open the printed URL, or set `dashboard_url` in ratchet.yaml';
    throw dashboardError('foreign-origin', 'the dashboard answers only at its own address', hint);
  };
}

/** It travels in a header. A cookie would go to every other port of this machine too. */
export function needsToken(token: string): MiddlewareHandler {
  const wanted = Buffer.from(digest(`Bearer ${token}`));
  return async ({ req }, next) => {
    if (timingSafeEqual(Buffer.from(digest(req.header('authorization') ?? '')), wanted)) return next();
    throw dashboardError('dashboard-locked', 'this needs the token', 'open the URL that `ratchet dashboard` printed');
  };
}
