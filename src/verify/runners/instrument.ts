import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellWord } from '../../base/text.ts';
import type { Command, Workspace } from '../../sandbox/workspace.ts';
import { selectClasses } from './jvm.ts';
import { PLAN_FILE, REPORTS_VARIABLE, type Plan, type Selection } from './protocol.ts';

export interface Instrumentation {
  readonly selection?: Selection | undefined;
  readonly testsOnly?: boolean | undefined;
}

export type Instrumented = { readonly script: string } & Pick<Command, 'env' | 'pathPrefix'>;

export const REPORTS_FOLDER = 'reports';

/**
 * Makes every runner that `script` starts write a report, without changing what the script does. The hooks travel in
 * variables; since scripts often set those same variables, shims first on the PATH put them back.
 */
export async function instrument(
  workspace: Workspace,
  script: string,
  { selection, testsOnly = false }: Instrumentation,
): Promise<Instrumented> {
  const onHost = join(workspace.exchange.onHost, REPORTS_FOLDER);
  const inside = join(workspace.exchange.inside, REPORTS_FOLDER);
  const absolute = (files: readonly string[]): string[] => files.map((file) => join(workspace.path, file));
  const plan: Plan = {
    skip: absolute(selection?.skip ?? []),
    only: selection && absolute(selection.only),
    omit: Object.fromEntries(
      Object.entries(selection?.omit ?? {}).map(([file, names]) => [join(workspace.path, file), names]),
    ),
    testsOnly: testsOnly || selection !== undefined,
  };
  const preload = `--require ${JSON.stringify(join(workspace.hooks, 'preload.cjs'))}`;
  const plugin = ['python', 'pytest'].map((folder) => join(workspace.hooks, folder)).join(':');
  const restore = { node: keepIn('NODE_OPTIONS', preload, ' '), python: keepIn('PYTHONPATH', plugin, ':') };
  // Extra certificates would double the time that the hook takes to start, so it only hands them on.
  const handOver = (runner: string): string =>
    `set -- "$NODE_EXTRA_CA_CERTS" "$program" "$@"; NODE_EXTRA_CA_CERTS= exec ${shellWord(process.execPath)} ${shellWord(join(workspace.hooks, `${runner}-test.cjs`))} "$@"`;
  const shims = {
    node: restore.node,
    python: restore.python,
    python3: restore.python,
    pytest: restore.python,
    go: `case "$1 $3" in "test "* | "-C test") ${handOver('go')};; esac`,
    cargo: `case "$1" in +*) action=$2;; *) action=$1;; esac; case "$action" in test | t) ${handOver('cargo')};; esac`,
  };

  await mkdir(join(onHost, 'bin'), { recursive: true });
  await Promise.all([
    writeFile(join(onHost, PLAN_FILE), JSON.stringify(plan)),
    ...Object.entries(shims).map(([name, line]) =>
      writeFile(join(onHost, 'bin', name), shim(name, line), { mode: 0o755 }),
    ),
  ]);
  const forJava = selection && (await selectClasses(workspace, selection));
  // An interpreter that is named by its path passes no shim.
  const guarded = script.replace(/(?<=^|[\s;&(])PYTHONPATH=/g, () => `PYTHONPATH=${shellWord(plugin)}:`);
  return {
    script: `${restore.python}; ${guarded}`,
    // Turborepo would keep the hooks' variables from its tasks, and wait seconds for a network that is not there.
    env: {
      [REPORTS_VARIABLE]: inside,
      NODE_OPTIONS: preload,
      TURBO_ENV_MODE: 'loose',
      TURBO_TELEMETRY_DISABLED: '1',
      TURBO_NO_UPDATE_NOTIFIER: '1',
      // A task whose failure is only noted seems to pass, and no shared cache may learn that.
      TURBO_REMOTE_CACHE_READ_ONLY: 'true',
      NX_NO_CLOUD: 'true',
      ...forJava,
    },
    pathPrefix: [join(inside, 'bin')],
  };
}

function keepIn(variable: string, value: string, separator: string): string {
  const word = shellWord(value);
  return `case "$${variable}" in *${word}*) ;; *) export ${variable}=${word}"\${${variable}:+${separator}$${variable}}";; esac`;
}

/** Runs the next program of that name on the PATH, after `prepare`, which finds its path in `$program`. */
function shim(name: string, prepare: string): string {
  return `#!/bin/sh
IFS=:
for folder in \${PATH#*"\${0%/*}":}; do
  program=$folder/${name}
  if [ "$folder" != "\${0%/*}" ] && [ -f "$program" ] && [ -x "$program" ]; then
    if [ -n "$${REPORTS_VARIABLE}" ]; then ${prepare}; fi
    exec "$program" "$@"
  fi
done
echo "${name}: command not found" >&2
exit 127
`;
}
