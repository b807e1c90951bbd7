import type { Env } from '../base/host.ts';

/** A place that confined code may connect to. */
export interface HostRule {
  /** A name or address. `*.example.com` covers every name below it. */
  readonly host: string;
  /** Without one, the two web ports. */
  readonly port: number | undefined;
}

/** Reads `host`, `host:port` or a URL. */
export function parseHostRule(text: string): HostRule {
  const [, scheme, host = '', port] =
    /^(?:(\w+):\/\/)?(?:[^/?#]*@)?(\[[^\]]*\]|[^/:?#]*)(?::(\d+))?/.exec(text.trim().toLowerCase()) ?? [];
  const implied = scheme === 'http' ? 80 : scheme === 'https' ? 443 : undefined;
  return { host: host.replace(/^\[|\]$|\.$/g, ''), port: port ? Number(port) : implied };
}

export function isLoopback(host: string): boolean {
  return ['localhost', '127.0.0.1', '::1'].includes(host);
}

export function allows(rules: readonly HostRule[], host: string, port: number): boolean {
  // The user's own proxy may read another host into anything but a plain name or address.
  if (!/^[\w.:-]+$/.test(host)) return false;
  return rules.some((rule) => {
    const sameHost = rule.host.startsWith('*.')
      ? host.endsWith(rule.host.slice(1))
      : rule.host === host || (isLoopback(rule.host) && isLoopback(host));
    return sameHost && (rule.port === undefined ? port === 80 || port === 443 : rule.port === port);
  });
}

/** The user's own proxy, where the way to `host` leads through one. */
export function upstreamFor(host: string, env: Env): URL | undefined {
  const address = env['https_proxy'] || env['HTTPS_PROXY'];
  const direct = (env['no_proxy'] || env['NO_PROXY'] || '')
    .split(/[\s,]+/)
    .map((name) => parseHostRule(name).host.replace(/^\*?\./, ''));
  const bypassed = isLoopback(host) || direct.some((name) => name === '*' || `.${host}`.endsWith(`.${name}`));
  return address && !bypassed ? new URL(address.includes('://') ? address : `http://${address}`) : undefined;
}
