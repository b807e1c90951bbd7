import { ignorePatternFor } from '../git/folders.ts';
import type { Mount } from './confinement.ts';

/** Something that a workspace holds besides its tree: installed dependencies, a git directory, a listed file. */
export interface Attachment {
  /** Relative to the workspace's top. */
  readonly path: string;
  /** On the host. What a workspace writes never reaches it. */
  readonly source: string;
  /** A large folder, which is mounted where the fork can do that. All else is copied. */
  readonly isMounted: boolean;
  /** It comes from the user's checkout, so no confined code has had a hand in it. */
  readonly isUsers?: boolean;
}

export interface ForkSpec {
  /** An empty folder that the fork may fill, or that an earlier fork of the same tree has filled. */
  readonly folder: string;
  readonly tree: string;
  readonly attachments: readonly Attachment[];
  /** Ignore patterns for new files that a snapshot leaves out. */
  readonly litter: readonly string[];
  /** A fork of the same tree, no longer in use, whose writes this one starts with. */
  readonly after?: Fork | undefined;
}

/** A private, writable copy of a tree. */
export interface Fork {
  readonly folder: string;
  /** Where processes see it. */
  readonly path: string;
  readonly mounts: readonly Mount[];
  /** The host folder in which written files lie. */
  readonly writtenRoot: string;
  /** The files that were written, attached folders aside. Rewriting the same bytes counts. */
  written(): Promise<string[]>;
  /** The tree as it is now, without what git ignores. The fork cannot be used afterwards. */
  snapshot(): Promise<string>;
  /** Hands back what can be reused. The folder is then the caller's to remove. */
  release(): Promise<void>;
}

export interface Forker {
  fork(spec: ForkSpec): Promise<Fork>;
  /** Opens the fork that a dead process left in `spec.folder`, to take its snapshot. */
  reopen(spec: ForkSpec): Promise<Fork | undefined>;
}

function attachedPatterns({ attachments }: ForkSpec): string[] {
  return attachments.map(({ path }) => ignorePatternFor(path));
}

export function unwantedIn(spec: ForkSpec): string[] {
  return [...spec.litter, ...attachedPatterns(spec)];
}
