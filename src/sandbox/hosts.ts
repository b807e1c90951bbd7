import { BlockList, isIP } from 'node:net';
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

/** The user's own proxy for a host, from the variables that git and curl read. Loopback never has one. */
export function upstreamFor(host: string, env: Env, scheme = 'https'): URL | undefined {
  const variable = (name: string): string | undefined => env[`${name}_proxy`] || env[`${name.toUpperCase()}_PROXY`];
  const address = variable(scheme)?.trim();
  if (!address || isLoopback(host) || host.endsWith('.localhost')) return undefined;
  if (['127.0.0.0/8', ...(variable('no') ?? '').split(/[\s,]+/)].some((entry) => covers(entry, host))) return undefined;
  const url = address.includes('://') ? address : `http://${address}`;
  // The error of `new URL` would carry the password.
  if (!URL.canParse(url)) throw new Error(`${scheme.toUpperCase()}_PROXY is no address`);
  return new URL(url);
}

/** An entry is `*`, a name with all those below it, an address, or a range of addresses. */
function covers(entry: string, host: string): boolean {
  const [start = '', bits] = entry.split('/');
  const version = isIP(start);
  if (version === 0) {
    const name = parseHostRule(entry).host.replace(/^\*?\./, '');
    return name === '*' || `.${host}`.endsWith(`.${name}`);
  }
  const [family, most] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const range = new BlockList();
  range.addSubnet(start, /^\d+$/.test(bits ?? '') ? Math.min(Number(bits), most) : most, family);
  return isIP(host) === version && range.check(host, family);
}
