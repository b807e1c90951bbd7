import { createHash } from 'node:crypto';

/** A number from 0 up to 1 that depends on the key alone, so that both strategies meet the same luck. */
export function draw(...key: (string | number)[]): number {
  return createHash('sha256').update(key.join('/')).digest().readUInt32BE() / 2 ** 32;
}

export function shuffled<Item extends { readonly name: string }>(
  items: readonly Item[],
  ...key: (string | number)[]
): Item[] {
  return items.toSorted((a, b) => draw(...key, a.name) - draw(...key, b.name));
}
