import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { removeFolder } from '../base/files.ts';
import { makeScratch } from '../base/folders.ts';
import type { Host } from '../base/host.ts';
import type { Secrets } from '../base/secrets.ts';
import type { Repository } from '../git/repository.ts';
import type { Sandbox } from './confinement.ts';
import { copyForker } from './copy-fork.ts';
import { allowedEnv, attachedCaches, attachedPrograms } from './environment.ts';
import type { Attachment, ForkSpec, Forker } from './fork.ts';
import { lentSecrets } from './lent-secrets.ts';
import { linkedPaths } from './linked-paths.ts';
import { overlayForker } from './overlay-fork.ts';
import { packageVariables, toolchainPaths } from './toolchains.ts';
import { Workspace, type PythonProject, type Surroundings } from './workspace.ts';

export interface WorkspacesOptions {
  readonly repo: Repository;
  readonly host: Host;
  readonly sandbox: Sandbox;
  /** Forks of trees near this one are cheap. */
  readonly baseTree: string;
  /** Ignore patterns for new files that snapshots leave out. */
  readonly litter?: readonly string[];
  readonly python?: PythonProject;
  /** Further variables and host paths to let in, and further folders to hide. */
  readonly env?: readonly string[];
  readonly mounts?: readonly string[];
  readonly secret?: readonly string[];
}

export interface WorkspaceSpec {
  readonly tree: string;
  readonly attachments?: readonly Attachment[];
  /** Where the workspace keeps its files. By default a scratch folder, which is swept after a crash. */
  readonly folder?: string | undefined;
  /** A workspace of the same tree, no longer in use, whose writes this one starts with. */
  readonly after?: Workspace | undefined;
}

/** Makes the workspaces of one repository. */
export class Workspaces {
  readonly sandbox: Sandbox;
  readonly #options: WorkspacesOptions;
  readonly #forker: Forker;
  readonly #visible: readonly string[];

  constructor(options: WorkspacesOptions) {
    const { repo, host, sandbox, baseTree, mounts = [] } = options;
    this.sandbox = sandbox;
    this.#options = options;
    this.#forker = sandbox.forks === 'overlay' ? overlayForker(repo, sandbox, baseTree) : copyForker(repo, sandbox);
    const listed = mounts.map((path) => resolve(repo.root, path.replace(/^~(?=\/)/, host.home)));
    this.#visible = [...toolchainPaths(host), ...listed];
  }

  async open(spec: WorkspaceSpec): Promise<Workspace> {
    const folder = spec.folder ?? (await makeScratch(this.#options.repo.stateDir));
    await mkdir(folder, { recursive: true });
    try {
      const fork = await this.#forker.fork(this.#forkSpec(spec, folder));
      return await new Workspace(fork, this.#surroundings(spec.attachments ?? [])).prepare();
    } catch (error) {
      await removeFolder(folder);
      throw error;
    }
  }

  async use<T>(spec: WorkspaceSpec, work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = await this.open(spec);
    try {
      return await work(workspace);
    } finally {
      await workspace.dispose();
    }
  }

  /** The tree in a workspace that a killed process left in `folder`; undefined where there is none. */
  async salvage(spec: WorkspaceSpec & { readonly folder: string }): Promise<string | undefined> {
    return (await this.#forker.reopen(this.#forkSpec(spec, spec.folder)))?.snapshot();
  }

  secretsOf({ attachments = [] }: Pick<WorkspaceSpec, 'attachments'>): Secrets {
    const { host, env = [] } = this.#options;
    return lentSecrets(allowedEnv(host.env, env), attachments);
  }

  #forkSpec({ tree, attachments = [], after }: WorkspaceSpec, folder: string): ForkSpec {
    return { folder, tree, attachments, litter: this.#options.litter ?? [], after: after?.fork };
  }

  #surroundings(attachments: readonly Attachment[]): Surroundings {
    const { repo, host, sandbox, env = [], secret = [], python } = this.#options;
    return {
      sandbox,
      host,
      checkout: repo.root,
      env: { ...packageVariables(host), ...allowedEnv(host.env, env) },
      secrets: this.secretsOf({ attachments }),
      python,
      caches: attachedCaches(attachments),
      visible: [...this.#visible, ...linkedPaths(attachments, repo.root, host)],
      secret: [repo.commonDir, host.stateDir, ...secret].filter((path) => existsSync(path)),
      binFolders: attachedPrograms(attachments),
    };
  }
}
