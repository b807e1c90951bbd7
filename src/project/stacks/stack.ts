import type { TreeFiles } from '../tree-files.ts';

/** What a project's own files say about how it is checked. */
export interface Detected {
  /** As shown to the user: npm, pnpm, python. */
  readonly name: string;
  /** Commands by the name of their kind: build, test, types, lint. */
  readonly checks: Readonly<Record<string, string>>;
  /** Installs the dependencies, for a checkout that lacks them. */
  readonly install?: string | undefined;
  /** What messages call an install whose command is too long to show. */
  readonly installName?: string;
  /** Shell lines that run before any install, the user's own too. */
  readonly beforeInstall?: readonly string[];
  /** Any of these in the checkout shows that the user has installed them. */
  readonly installsTo: readonly string[];
}

export interface Stack {
  detect(files: TreeFiles): Promise<Detected | undefined>;
  /** Names of files and folders that an install leaves in the checkout, as ignore patterns. */
  readonly installed: readonly string[];
  /** Names that running the project leaves behind, which are never part of a candidate. */
  readonly litter: readonly string[];
  /** File names that decide what an install gives. */
  readonly manifests: RegExp;
  /** Hosts that an install reaches, unless the user's settings name others. */
  readonly registries: readonly string[];
}

/** An install's steps as one command. A missing toolchain is for the checks that need it to report. */
export function whereInstalled(program: string, steps: readonly string[]): string {
  return `(${program} --help >/dev/null 2>&1; [ $? != 127 ] || exit 0; ${steps.join('; ')})`;
}
