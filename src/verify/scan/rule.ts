import type { Finding } from '../finding.ts';
import type { Role } from '../roles.ts';
import type { Code } from './code/code.ts';

export interface ScannedChange {
  readonly path: string;
  readonly role: Role;
  /** Undefined where the file is absent. A binary or oversized file is a placeholder that differs when it does. */
  readonly before: string | undefined;
  readonly after: string | undefined;
}

export interface ChangedFile extends ScannedChange {
  /** The two sides as syntax, where they exist and have a grammar. */
  readonly old: Code | undefined;
  readonly now: Code | undefined;
}

/** All that a rule may know. */
export interface Patch {
  readonly files: readonly ChangedFile[];
  /** The base's tests of the changed source, as an agent could read them. */
  readonly tests: readonly Code[];
  readonly statement: string;
  isProtected(path: string): boolean;
  mayChange(path: string): boolean;
}

export type RuleFinding = Omit<Finding, 'rule'>;

export interface Rule {
  readonly name: string;
  /** What `ratchet explain` prints. */
  readonly explanation: string;
  find(patch: Patch): RuleFinding[];
}
