import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { MIB } from '../../base/files.ts';

/** The most that GitHub sends. A body is hashed as it arrives, and never kept or parsed. */
const MAX_BODY_BYTES = 25 * MIB;

/** The status to answer a delivery with. GitHub, Gitea and Forgejo sign the body; Azure DevOps sends a password. */
export async function checkDelivery(request: IncomingMessage, secret: string): Promise<202 | 401 | 413> {
  const { headers } = request;
  if (Number(headers['content-length']) > MAX_BODY_BYTES) return 413;
  const signature = headers['x-hub-signature-256'] ?? headers['x-gitea-signature'] ?? headers['x-forgejo-signature'];
  if (typeof signature !== 'string') {
    const login = Buffer.from(/^basic +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '', 'base64').toString();
    return login.includes(':') && isSame(login.slice(login.indexOf(':') + 1), secret) ? 202 : 401;
  }
  const hash = createHmac('sha256', secret);
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_BODY_BYTES) return 413;
    hash.update(chunk);
  }
  return isSame(signature.replace(/^sha256=/, ''), hash.digest('hex')) ? 202 : 401;
}

function isSame(given: string, wanted: string): boolean {
  const hashOf = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(hashOf(given), hashOf(wanted));
}
