import type { KeyObject } from 'node:crypto';
import { PREDICATE_TYPE, hashOf, type Predicate } from './chain.ts';
import { openEnvelope } from './envelope.ts';

export interface ChainFault {
  /** The first receipt that is wrong or missing, counted from 1. */
  readonly receipt: number;
  readonly kind: 'edited' | 'forged' | 'reordered' | 'dropped' | 'cut-off';
  readonly message: string;
}

export interface Audit {
  readonly intact: boolean;
  readonly receipts: number;
  /** The hash of the last receipt. Keep it elsewhere, and even a chain cut back to an earlier seal shows. */
  readonly head: string | null;
  readonly sealed: boolean;
  /** The public keys that signed. */
  readonly keys: readonly string[];
  readonly fault: ChainFault | null;
  /** What the receipts before any fault say. */
  readonly claims: readonly Predicate[];
}

/** What is known of the chain from elsewhere. */
export interface Expected {
  readonly run?: string | undefined;
  readonly head?: string | undefined;
  readonly isSealed: boolean;
}

const WORDS: Readonly<Record<ChainFault['kind'], string>> = {
  edited: 'was edited: its signature does not match',
  forged: 'is forged: no trusted key signed it for this chain',
  reordered: 'is out of order',
  dropped: 'was dropped',
  'cut-off': 'was cut off the end',
};

export function auditChain(lines: readonly string[], trusted: readonly KeyObject[], expected: Expected): Audit {
  const opened = lines.map((line) => openEnvelope(line, trusted));
  const predicates = opened.map((item) => {
    const statement =
      'statement' in item ? (item.statement as { predicateType: string; predicate: Predicate }) : undefined;
    return statement?.predicateType === PREDICATE_TYPE ? statement.predicate : undefined;
  });
  const hashes = lines.map(hashOf);
  const faultAt = (position: number): ChainFault['kind'] | undefined => {
    const [item, predicate] = [opened[position], predicates[position]];
    if (item && 'fault' in item) return item.fault;
    if (!predicate || predicate.run !== (expected.run ?? predicates[0]?.run)) return 'forged';
    if (predicate.index !== position + 1)
      return predicates.some((other) => other?.index === position + 1) ? 'reordered' : 'dropped';
    return predicate.previous === (hashes[position - 1] ?? null) ? undefined : 'edited';
  };
  const sealed = predicates.at(-1)?.kind === 'seal';
  const isCut = (expected.isSealed && !sealed) || (expected.head !== undefined && !hashes.includes(expected.head));
  const found = lines.findIndex((_, position) => faultAt(position));
  const position = found < 0 ? lines.length : found;
  const kind = found < 0 ? isCut && 'cut-off' : faultAt(found);
  return {
    intact: !kind,
    receipts: lines.length,
    head: hashes.at(-1) ?? null,
    sealed,
    keys: [...new Set(opened.flatMap((item) => ('key' in item ? item.key : [])))],
    fault: kind ? { receipt: position + 1, kind, message: `receipt ${position + 1} ${WORDS[kind]}` } : null,
    claims: predicates.slice(0, position).filter((predicate) => predicate !== undefined),
  };
}
