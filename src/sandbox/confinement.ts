export type SandboxKind = 'bubblewrap' | 'seatbelt' | 'none';

/** `copy` is the sandbox without overlays, which `auto` also falls back to. */
export const SANDBOX_CHOICES = ['auto', 'copy', 'none'] as const;
export type SandboxChoice = (typeof SANDBOX_CHOICES)[number];

/** Mounts apply in order. Only bubblewrap can give a path another name, so elsewhere `at` equals `source`. */
export type Mount =
  | { readonly kind: 'read' | 'write'; readonly source: string; readonly at: string }
  | { readonly kind: 'hide'; readonly at: string }
  | {
      readonly kind: 'overlay';
      /** Lowest first. */
      readonly layers: readonly string[];
      readonly upper: string;
      readonly work: string;
      readonly at: string;
    };

export type Overlay = Extract<Mount, { kind: 'overlay' }>;

/** All that a confined process can see. */
export interface Confinement {
  readonly argv: readonly string[];
  /** As the process sees it. */
  readonly cwd: string;
  readonly mounts: readonly Mount[];
  readonly hostNetwork: boolean;
}

/** What all the processes of one command may hold together. */
export interface Bounds {
  readonly processes: number;
  readonly threads: number;
  readonly memoryBytes: number;
}

export interface Sandbox {
  readonly kind: SandboxKind;
  readonly forks: 'overlay' | 'copy';
  /** Whether processes get their own view of paths and their own loopback. */
  readonly hasNamespaces: boolean;
  /** Absent where the sandbox's processes cannot be told from the machine's others. */
  readonly bounds?: Bounds;
  /** The command line that runs a process confined. */
  confine(confinement: Confinement): string[];
}

export const noSandbox: Sandbox = {
  kind: 'none',
  forks: 'copy',
  hasNamespaces: false,
  confine: ({ argv }) => [...argv],
};

export function sandboxKindOf(choice: SandboxChoice): SandboxKind {
  if (choice === 'none') return 'none';
  return process.platform === 'darwin' ? 'seatbelt' : 'bubblewrap';
}
