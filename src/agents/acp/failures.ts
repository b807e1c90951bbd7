import { firstLine } from '../../base/text.ts';
import type { Ending } from '../agent.ts';
import { unusable } from '../errors.ts';
import { numberAt, textAt } from '../tables.ts';

const AUTH_REQUIRED = -32_000;
const QUOTA_EXCEEDED = -32_003;
const LOGIN_KINDS = new Set<unknown>(['authentication_failed', 'ProviderAuthError', 'unauthorized']);
const LIMIT_KINDS = new Set<unknown>(['rate_limit', 'overloaded', 'usageLimitExceeded']);

export interface RpcError {
  readonly code: number;
  readonly message: string;
  readonly data?: unknown;
}

/** Reads codes and fields only. Text proves nothing: an agent may be working on code about rate limits. */
export function classify({ code, message, data }: RpcError, loginHint: string, nowMs: number): Ending {
  const kinds = ['errorKind', 'errorName', 'codexErrorInfo'].map((key) => textAt(data, key));
  const codes = new Set([code, numberAt(data, 'statusCode'), numberAt(data, 'status')]);
  const cause = firstLine([message, textAt(data, 'details')].filter(Boolean).join(': '), 400);
  if (codes.has(QUOTA_EXCEEDED) || codes.has(429) || kinds.some((kind) => LIMIT_KINDS.has(kind))) {
    const waitMs = resetMs(data) - nowMs;
    return waitMs > 0 ? { kind: 'limited', retryAfterMs: Math.ceil(waitMs) } : { kind: 'limited' };
  }
  if (codes.has(AUTH_REQUIRED) || codes.has(401) || kinds.some((kind) => LOGIN_KINDS.has(kind))) {
    return unusable('agent-login', `the agent is not logged in: ${cause}`, loginHint);
  }
  if (kinds.includes('billing_error')) {
    return unusable('agent-login', `the provider refuses this account: ${cause}`, 'check its plan or credit');
  }
  return { kind: 'failed', message: `the agent reported an error: ${cause}` };
}

/** NaN where the agent names no time. */
function resetMs(data: unknown): number {
  const seconds = numberAt(data, 'rateLimit.resetsAt') ?? Number.NaN;
  return Date.parse(textAt(data, 'resetsAt') ?? '') || seconds * 1000;
}
