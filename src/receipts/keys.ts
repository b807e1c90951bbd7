import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { link, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { randomId } from '../base/digest.ts';
import { hasErrorCode } from '../base/errors.ts';
import { ifPresent, writeAtomically } from '../base/files.ts';
import type { Host } from '../base/host.ts';
import { receiptError } from './errors.ts';

const KEY_VARIABLE = 'RATCHET_SIGNING_KEY';
const PREFIX = 'ed25519:';

const privateFile = (host: Host): string => join(host.stateDir, 'signing-key.pem');
const publicFile = (host: Host): string => join(host.stateDir, 'signing-key.pub');

/** The key in the environment, or else the user's own, which is made on first use. */
export async function signingKey(host: Host): Promise<KeyObject> {
  const known = await storedKey(host);
  if (known) return known;
  const draft = `${privateFile(host)}.${randomId()}`;
  await writeAtomically(
    draft,
    generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
    0o600,
  );
  // Of two first uses at once, one link wins, and both go on with that key.
  await link(draft, privateFile(host)).catch((error: unknown) => {
    if (!hasErrorCode(error, 'EEXIST')) throw error;
  });
  await rm(draft);
  const key = await signingKey(host);
  await writeAtomically(publicFile(host), `${publicLine(key)}\n`);
  return key;
}

async function storedKey(host: Host): Promise<KeyObject | undefined> {
  const given = host.env[KEY_VARIABLE];
  const pem = given || (await ifPresent(readFile(privateFile(host), 'utf8')));
  return pem === undefined ? undefined : ed25519(given ? KEY_VARIABLE : privateFile(host), () => createPrivateKey(pem));
}

/** This user's public key, where there is one. Nothing is made. */
export async function ownPublicKeys(host: Host): Promise<string[]> {
  const [key, line] = [await storedKey(host), await ifPresent(readFile(publicFile(host), 'utf8'))];
  return [...(key ? [publicLine(key)] : []), ...(line ? [line] : [])];
}

/** A public key on one line, as `trusted_keys` lists it. */
export function publicLine(key: KeyObject): string {
  return `${PREFIX}${key.export({ format: 'jwk' }).x}`;
}

export function parsePublicKey(text: string): KeyObject {
  const line = text.trim();
  return ed25519(`the public key "${line.slice(0, 30)}"`, () =>
    createPublicKey(
      line.startsWith(PREFIX)
        ? { key: { kty: 'OKP', crv: 'Ed25519', x: line.slice(PREFIX.length) }, format: 'jwk' }
        : line,
    ),
  );
}

function ed25519(source: string, read: () => KeyObject): KeyObject {
  let cause: unknown;
  try {
    const key = read();
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch (error) {
    cause = error;
  }
  throw receiptError('bad-key', `${source} is not an Ed25519 key`, 'see `ratchet explain bad-key` for the formats', {
    cause,
  });
}
