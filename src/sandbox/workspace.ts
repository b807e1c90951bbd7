import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, relative } from 'node:path';
import { packagePath } from '../base/assets.ts';
import { isInside, readUntrusted, removeFolder } from '../base/files.ts';
import type { Env, Host } from '../base/host.ts';
import { capture, type CaptureOptions, type ProcessResult } from '../base/output.ts';
import { startProcess, type RunningProcess } from '../base/process.ts';
import { searchPath } from '../base/programs.ts';
import type { Secrets } from '../base/secrets.ts';
import { keptWithin, kernelBackstop } from './bounds.ts';
import { isSystemPath } from './bubblewrap.ts';
import type { Mount, Sandbox } from './confinement.ts';
import { usualEnv } from './environment.ts';
import type { Fork } from './fork.ts';
import { isLoopback, parseHostRule } from './hosts.ts';
import { coveringMounts, programPaths } from './toolchains.ts';

export interface PythonProject {
  /** Those from which its own modules are imported, relative to the repository's top. */
  readonly folders: readonly string[];
  /** Those under which it may be installed. Undefined where only running its `setup.py` would tell. */
  readonly names: readonly string[] | undefined;
}

/** What all workspaces of one project share. */
export interface Surroundings {
  readonly sandbox: Sandbox;
  readonly host: Host;
  readonly checkout: string;
  readonly env: Env;
  readonly secrets: Secrets;
  /** Host paths to mount read-only. */
  readonly visible: readonly string[];
  /** Folders to hide even where they lie inside a mount. */
  readonly secret: readonly string[];
  /** Folders of the workspace that go first on the PATH. */
  readonly binFolders: readonly string[];
  readonly python: PythonProject | undefined;
  /** Folders of the workspace that variables name. */
  readonly caches: readonly (readonly [variable: string, path: string])[];
}

/** One folder under its two names. */
export interface SharedFolder {
  readonly onHost: string;
  readonly inside: string;
}

export interface Command {
  readonly argv: readonly string[];
  /** Relative to the workspace's top. */
  readonly cwd?: string | undefined;
  readonly env?: Env | undefined;
  /** Folders, as seen inside, that go first on the PATH. */
  readonly pathPrefix?: readonly string[] | undefined;
  /** Names or paths of programs on the host to mount, with their installations. */
  readonly programs?: readonly string[] | undefined;
  /** The host's whole network, or these hosts (`name`, `name:port`, `*.name` or a URL). By default none. */
  readonly network?: 'host' | readonly string[] | undefined;
  readonly onBlocked?: ((host: string) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Starts the sandbox's own process. */
  readonly launch?: typeof startProcess | undefined;
}

/** A fork of a tree in which commands run confined, one at a time. */
export class Workspace {
  readonly fork: Fork;
  /** An empty home folder that lasts as long as the workspace. */
  readonly home: SharedFolder;
  /** For reports and the outbox. Read it with `readUntrusted`. */
  readonly exchange: SharedFolder;
  /** Where Ratchet's hooks are, as seen inside. */
  readonly hooks: string;
  /** Those that commands can see. They are blanked in a result's `tail`, and must be in whatever else is kept. */
  readonly secrets: Secrets;
  readonly #temp: SharedFolder;
  readonly #around: Surroundings;

  constructor(fork: Fork, around: Surroundings) {
    this.fork = fork;
    this.#around = around;
    this.secrets = around.secrets;
    this.home = this.#shared(join(fork.folder, 'home'), around.host.home === '/' ? '/home/user' : around.host.home);
    this.exchange = this.#shared(join(fork.folder, 'exchange'), '/ratchet/exchange');
    this.#temp = this.#shared(join(fork.folder, 'tmp'), '/tmp');
    this.hooks = this.#shared(packagePath('dist/hooks'), '/ratchet/hooks').inside;
  }

  /** Where commands see the tree: at the checkout's own path, wherever the sandbox can do that. */
  get path(): string {
    return this.fork.path;
  }

  async prepare(): Promise<this> {
    await Promise.all([this.home, this.exchange, this.#temp].map(({ onHost }) => mkdir(onHost, { recursive: true })));
    return this;
  }

  async start(command: Command): Promise<RunningProcess> {
    const { sandbox, host } = this.#around;
    const way = await this.#wayOut(command);
    const cwd = join(this.path, command.cwd ?? '.');
    const mounts = [...this.#mounts(command), ...way.mounts];
    const { bounds } = sandbox;
    // The shell changes folder, so that a missing one is the command's failure and not the sandbox's.
    const enter = `${bounds ? kernelBackstop(bounds) : ':'}; cd -- "$0" && exec "$@"`;
    const inner = ['/bin/sh', '-c', enter, cwd, ...way.prefix, ...command.argv];
    const argv = sandbox.confine({ argv: inner, cwd: '/', mounts, hostNetwork: command.network === 'host' });
    const signal = AbortSignal.any([host.signal, ...(command.signal ? [command.signal] : [])]);
    try {
      const launched = (command.launch ?? startProcess)({
        argv,
        cwd: this.fork.folder,
        env: this.environment(command),
        signal,
      });
      const running = keptWithin(sandbox, this.fork.folder, launched);
      return { ...running, exited: running.exited.finally(way.close) };
    } catch (error) {
      await way.close();
      throw error;
    }
  }

  /** Rejects where the host's or the command's signal was aborted. */
  async run(command: Command & CaptureOptions): Promise<ProcessResult> {
    const result = await capture(await this.start(command), command);
    this.#around.host.signal.throwIfAborted();
    // A copy would decode both streams.
    return Object.assign(result, { tail: this.secrets.redactExcerpt(result.tail) });
  }

  /** A file that a command wrote into the tree. */
  readWritten(path: string, maxBytes: number): Promise<Buffer | undefined> {
    return readUntrusted(this.fork.writtenRoot, path, maxBytes);
  }

  async dispose(): Promise<void> {
    await this.fork.release();
    await removeFolder(this.fork.folder);
  }

  #shared(onHost: string, inside: string): SharedFolder {
    return { onHost, inside: this.#around.sandbox.hasNamespaces ? inside : onHost };
  }

  #mounts({ programs = [] }: Command): Mount[] {
    const { host, checkout, visible, secret } = this.#around;
    const wanted = [...visible, ...programs.flatMap((program) => programPaths(program, host))];
    const readable = coveringMounts(wanted, host.home, checkout);
    const exposed = secret.filter((path) => isSystemPath(path) || readable.some((folder) => isInside(folder, path)));
    const write = ({ onHost, inside }: SharedFolder): Mount => ({ kind: 'write', source: onHost, at: inside });
    return [
      write(this.#temp),
      write(this.home),
      ...readable.map((path): Mount => ({ kind: 'read', source: path, at: path })),
      ...exposed.map((at): Mount => ({ kind: 'hide', at })),
      ...this.fork.mounts,
      { kind: 'read', source: packagePath('dist/hooks'), at: this.hooks },
      write(this.exchange),
    ];
  }

  /** The variables that a command starts with. */
  environment({ env, pathPrefix = [], network }: Pick<Command, 'env' | 'pathPrefix' | 'network'>): Env {
    const { sandbox, host, checkout, binFolders } = this.#around;
    const inWorkspace = (path: string): string =>
      isInside(checkout, path) ? join(this.path, relative(checkout, path)) : path;
    const path = [
      ...pathPrefix,
      ...binFolders.map((folder) => join(this.path, folder)),
      ...searchPath(host.env).map(inWorkspace),
    ];
    return {
      ...usualEnv(host.env, network === 'host' || sandbox.kind === 'none'),
      ...this.#around.env,
      ...Object.fromEntries(this.#around.caches.map(([name, folder]) => [name, join(this.path, folder)])),
      PATH: path.join(delimiter),
      HOME: this.home.inside,
      TMPDIR: this.#temp.inside,
      npm_config_update_notifier: 'false',
      // Where the home folder lies below the checkout, pnpm finds the checkout's pin again as it fetches it, without end.
      ...(this.path !== checkout &&
        existsSync(join(checkout, 'pnpm-workspace.yaml')) && { npm_config_manage_package_manager_versions: 'false' }),
      ...this.#pythonVariables(),
      ...env,
    };
  }

  /** For assets/hooks/python, which puts the project's own folders on Python's path. */
  #pythonVariables(): Env {
    const { python, checkout, env } = this.#around;
    const isInPlace = this.path === checkout;
    // Away from the checkout's path, an editable install would still import the checkout.
    const folders = new Set([...(python?.folders ?? []), ...(isInPlace ? [] : ['src', '.'])]);
    if (folders.size === 0) return {};
    return {
      PYTHONPATH: [join(this.hooks, 'python'), isInPlace && env['PYTHONPATH']].filter(Boolean).join(delimiter),
      RATCHET_PYTHON_FOLDERS: [...folders].map((folder) => join(this.path, folder)).join(delimiter),
      ...(python?.names && { RATCHET_PYTHON_NAMES: python.names.join(' ') }),
    };
  }

  /** The proxy and the bridge to it, for a command that may reach some hosts. */
  async #wayOut(command: Command): Promise<WayOut> {
    const { network = [], onBlocked } = command;
    const { sandbox, host } = this.#around;
    if (network === 'host' || network.length === 0 || sandbox.kind === 'none') {
      return { prefix: [], mounts: [], close: () => Promise.resolve() };
    }
    const rules = network.map(parseHostRule);
    // A socket's path holds about 100 bytes, which a folder in the git directory may exceed.
    const folder = this.#shared(await realpath(await mkdtemp(join(tmpdir(), 'ratchet-'))), '/ratchet/network');
    const { startProxy } = await import('./proxy.ts');
    const socketPath = join(folder.onHost, 'proxy');
    const stop = await startProxy({ socketPath, rules, env: host.env, onBlocked: (name) => onBlocked?.(name) });
    const ports = sandbox.hasNamespaces ? rules.flatMap((rule) => (isLoopback(rule.host) && rule.port) || []) : [];
    const bridge = [
      process.execPath,
      join(this.hooks, 'bridge.cjs'),
      join(folder.inside, 'proxy'),
      [...new Set(ports)].join(),
    ];
    // Reading these takes Node longer than all the rest of its start, and only the command needs them.
    const certificates = this.environment(command)['NODE_EXTRA_CA_CERTS'];
    return {
      prefix: certificates ? [...withCertificates(''), ...bridge, ...withCertificates(certificates)] : bridge,
      mounts: [{ kind: 'write', source: folder.onHost, at: folder.inside }],
      close: () => {
        stop();
        return rm(folder.onHost, { recursive: true, force: true });
      },
    };
  }
}

interface WayOut {
  readonly prefix: readonly string[];
  readonly mounts: readonly Mount[];
  readonly close: () => Promise<void>;
}

/** Words that go before a command. Unlike `env`, a shell takes no program with `=` in its path for a variable. */
function withCertificates(file: string): string[] {
  return ['/bin/sh', '-c', 'NODE_EXTRA_CA_CERTS=$0 exec "$@"', file];
}
