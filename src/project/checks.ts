export const RUNNER_NAMES = [
  'node',
  'vitest',
  'jest',
  'mocha',
  'tape',
  'pytest',
  'unittest',
  'go',
  'cargo',
  'tap',
  'junit',
] as const;
export type RunnerName = (typeof RUNNER_NAMES)[number];

export type CheckKind = 'build' | 'test' | 'types' | 'lint';

export interface Check {
  readonly name: string;
  readonly kind: CheckKind;
  readonly run: string;
  /** Relative to the repository's top. */
  readonly cwd: string;
  /** The check runs only for a diff that touches one of these. Empty means always. */
  readonly paths: readonly string[];
  /** Which report to read. By default, whichever the command gives. */
  readonly runner: RunnerName | undefined;
  readonly timeoutMs: number | undefined;
  /** The host's whole network, or only these hosts. */
  readonly network: 'host' | readonly string[];
}

/** A check as a file gives it. `false` turns a detected one off. */
export type CheckSetting =
  | false
  | {
      readonly run: string;
      readonly cwd?: string;
      readonly paths?: readonly string[];
      readonly runner?: RunnerName;
      readonly timeout_s?: number;
      readonly network?: boolean | readonly string[];
    };

export type CheckSettings = Readonly<Record<string, CheckSetting | undefined>>;

/** What is configured, and what is detected for each kind that the configuration does not mention. */
export function resolveChecks(detected: Readonly<Record<string, string>>, configured: CheckSettings): Check[] {
  const given = Object.entries(configured).filter((entry): entry is [string, CheckSetting] => entry[1] !== undefined);
  const covered = new Set(given.flatMap(([name, setting]) => namedKind(name, setting) ?? []));
  const filled = Object.entries(detected)
    .filter(([name]) => !covered.has(namedKind(name, false) ?? 'lint'))
    .map(([name, run]): [string, CheckSetting] => [name, { run }]);
  return [...filled, ...given].flatMap(([name, setting]) =>
    setting === false
      ? []
      : {
          name,
          kind: namedKind(name, setting) ?? 'lint',
          run: setting.run,
          cwd: setting.cwd?.replace(/\/$/, '') || '.',
          paths: setting.paths ?? [],
          runner: setting.runner,
          timeoutMs: setting.timeout_s && setting.timeout_s * 1000,
          network: setting.network === true ? 'host' : setting.network || [],
        },
  );
}

/** A check's name tells its kind: `api-test` is a test check. */
function namedKind(name: string, setting: CheckSetting): CheckKind | undefined {
  const words = name.toLowerCase().split(/[^a-z\d]+/);
  const has = (...wanted: string[]): boolean => wanted.some((word) => words.includes(word));
  if (setting && setting.runner) return 'test';
  if (has('types', 'typecheck')) return 'types';
  if (has('lint')) return 'lint';
  if (has('build')) return 'build';
  return has('test', 'tests', 'unit', 'integration', 'e2e') ? 'test' : undefined;
}
