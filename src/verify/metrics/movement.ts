import type { MetricSetting } from '../../project/policy.ts';

/** A metric on the base and on the candidate. */
export interface Movement {
  readonly base: number;
  readonly candidate: number;
  readonly direction: MetricSetting['direction'];
}

export type Movements = Readonly<Record<string, Movement>>;

/** How far it went the right way; negative for the wrong way. */
export function gainOf({ base, candidate, direction }: Movement): number {
  // In binary, 80.2 - 80.1 is a little more than 0.1.
  return Number((direction === 'up' ? candidate - base : base - candidate).toFixed(9));
}

export function hasSlipped(movement: Movement, tolerance = 0): boolean {
  return -gainOf(movement) > tolerance;
}

export function describeMovement(name: string, { base, candidate }: Movement): string {
  return base === candidate ? `${name} is ${base}` : `${name} went from ${base} to ${candidate}`;
}
