import { stringify } from 'yaml';
import { CATALOGUE, type Vendor } from '../../agents/catalogue.ts';
import type { Policy } from '../../project/policy.ts';

export type WorkflowForge = 'github' | 'gitea';

type Keys = Readonly<Record<string, unknown>>;

export interface Workflow {
  readonly name: string;
  /** The comment at its top. */
  readonly about: string;
  readonly on: Keys;
  /** Runs with the same text here take turns. */
  readonly concurrency?: string;
  readonly jobs: Readonly<Record<string, Keys>>;
}

export interface RatchetJob {
  /** Shell text. Quote words with `shellWord`, and pass expressions through `env`. */
  readonly run: string;
  readonly minutes: number;
  readonly env?: Readonly<Record<string, string>>;
  /** Installs this policy's agent, and gives the command its key and the secrets that `env:` lists. */
  readonly agentOf?: Policy;
  /** False for a command that runs no checks. */
  readonly needsSandbox?: boolean;
}

/** The forge's own token starts no workflow with what it pushes, so work needs a token of its own. */
const BOT_TOKEN = expression('secrets.RATCHET_FORGE_TOKEN');

const INSTALL_RATCHET = `command -v ratchet && exit
: "\${RATCHET_PACKAGE:?set this repository variable to the git URL or tarball that npm installs Ratchet from}"
npm install --global "$RATCHET_PACKAGE"
`;

const INSTALL_SANDBOX = `bwrap --unshare-all --ro-bind / / true && exit
sudo apt-get update -qq
sudo apt-get install -y -qq bubblewrap
# Ubuntu 24.04 keeps user namespaces from programs with no AppArmor profile.
bwrap --unshare-all --ro-bind / / true || sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
`;

/** The runner obeys lines of the log that start with `::`, and tests and agents choose some of those lines. */
const IGNORE_LOG_COMMANDS = `echo "::stop-commands::$(node -p 'crypto.randomUUID()')"`;

export function expression(text: string): string {
  return `\${{ ${text} }}`;
}

export function workflowPath(forge: WorkflowForge, name: string): string {
  return `.${forge}/workflows/${name}.yml`;
}

/** The text of a GitHub or Gitea Actions workflow. Its jobs have no permission but those that they name. */
export function renderWorkflow({ name, about, on, concurrency, jobs }: Workflow): string {
  const yaml = stringify(
    { name, on, concurrency, permissions: {}, jobs },
    { lineWidth: 0, aliasDuplicateObjects: false },
  );
  return `${about.replace(/^/gm, '# ')}\n${yaml}`;
}

/** A job that checks out the repository's own code, installs Ratchet and runs one command. */
export function ratchetJob({ run, minutes, env, agentOf, needsSandbox = true }: RatchetJob): Keys {
  const vendor = agentOf && vendorOf(agentOf);
  const secrets = agentOf ? ['RATCHET_SIGNING_KEY', ...(vendor?.keys.slice(0, 1) ?? []), ...agentOf.env] : [];
  const secretEnv = secrets
    .filter((name) => /^(?!GITHUB_|GITEA_)[A-Z_]\w*$/i.test(name))
    .map((name) => [name, expression(`secrets.${name}`)] as const);
  return {
    'runs-on': 'ubuntu-latest',
    'timeout-minutes': minutes,
    permissions: { contents: 'read' },
    steps: [
      { uses: 'actions/checkout@v4', with: { 'fetch-depth': 0, 'persist-credentials': false } },
      { name: 'Install Ratchet', env: { RATCHET_PACKAGE: expression('vars.RATCHET_PACKAGE') }, run: INSTALL_RATCHET },
      needsSandbox && { name: 'Install the sandbox', run: INSTALL_SANDBOX },
      vendor && { name: `Install ${vendor.name}`, run: `command -v ${vendor.acp[0]} || ${vendor.install}` },
      {
        name: 'Run Ratchet',
        env: { RATCHET_FORGE_TOKEN: BOT_TOKEN, ...Object.fromEntries(secretEnv), ...env },
        // The runner expands `${{` even between the shell's quotes.
        run: `${IGNORE_LOG_COMMANDS}\n${run.replaceAll('${{', () => expression("'${{'"))}\n`,
      },
    ].filter(Boolean),
  };
}

/** A command of the user's own is theirs to install. */
function vendorOf({ agents: [agent = 'claude'] }: Policy): Vendor | undefined {
  return typeof agent === 'string' ? CATALOGUE.find(({ name }) => name === agent.toLowerCase()) : undefined;
}
