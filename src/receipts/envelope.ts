import { sign, verify, type KeyObject } from 'node:crypto';
import { parsePublicKey, publicLine } from './keys.ts';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';

interface Envelope {
  readonly payloadType: string;
  readonly payload: string;
  readonly signatures: readonly { readonly keyid: string; readonly sig: string }[];
}

/** DSSE's pre-authentication encoding: what is really signed. */
function encoding(type: string, body: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${body.length} `), body]);
}

/** An in-toto statement in a DSSE envelope, on one line. */
export function signStatement(statement: unknown, key: KeyObject): string {
  const body = Buffer.from(JSON.stringify(statement));
  const signatures = [
    { keyid: publicLine(key), sig: sign(null, encoding(PAYLOAD_TYPE, body), key).toString('base64') },
  ];
  return JSON.stringify({ payloadType: PAYLOAD_TYPE, payload: body.toString('base64'), signatures } satisfies Envelope);
}

export type Opened = { readonly statement: unknown; readonly key: string } | { readonly fault: 'edited' | 'forged' };

export function openEnvelope(line: string, trusted: readonly KeyObject[]): Opened {
  try {
    const { payloadType, payload, signatures } = JSON.parse(line) as Envelope;
    const body = Buffer.from(payload, 'base64');
    const signer = trusted.find((key) => signatures.some(({ keyid }) => keyid === publicLine(key)));
    if (!signer) return { fault: 'forged' };
    const isSigned = signatures.some(({ sig }) =>
      verify(null, encoding(payloadType, body), signer, Buffer.from(sig, 'base64')),
    );
    return isSigned && payloadType === PAYLOAD_TYPE
      ? { statement: JSON.parse(body.toString()), key: publicLine(signer) }
      : { fault: 'edited' };
  } catch {
    // Ratchet writes only whole envelopes.
    return { fault: 'edited' };
  }
}

/** A signature that travels apart from what it signs. */
export function signDetached(type: string, body: Buffer, key: KeyObject): string {
  return sign(null, encoding(type, body), key).toString('base64url');
}

export function isSignedBy(publicKey: string, type: string, body: Buffer, signature: string): boolean {
  return verify(null, encoding(type, body), parsePublicKey(publicKey), Buffer.from(signature, 'base64url'));
}
