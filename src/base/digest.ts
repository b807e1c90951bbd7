import { createHash, randomBytes } from 'node:crypto';

/** SHA-256 of a value's JSON. */
export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

export function randomId(bytes = 6): string {
  return randomBytes(bytes).toString('hex');
}
