import type { Node, Parsed } from '../parse.ts';

/** Mildest first. */
const KINDS = ['same', 'extended', 'inserted', 'rewritten'] as const;

export type ChangeKind = (typeof KINDS)[number];

export interface Change {
  readonly kind: ChangeKind;
  /** What it touches in the old file. */
  readonly old?: Node | undefined;
  /** Where it shows in the new file. */
  readonly at?: Node | undefined;
}

export interface Versions {
  readonly before: Parsed;
  readonly after: Parsed;
}

export function worst(kinds: readonly ChangeKind[]): ChangeKind {
  return KINDS.findLast((kind) => kinds.includes(kind)) ?? 'same';
}
