import { availableParallelism } from 'node:os';
import { digest } from '../../base/digest.ts';
import { once, remember } from '../../base/memo.ts';
import { historyFolder } from '../../git/history.ts';
import type { Check } from '../../project/checks.ts';
import type { Policy } from '../../project/policy.ts';
import type { Project } from '../../project/project.ts';
import { LITTER, describeSetup } from '../../project/stacks/index.ts';
import { readPythonProject } from '../../project/stacks/python-project.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import type { SandboxChoice } from '../../sandbox/confinement.ts';
import type { Attachment } from '../../sandbox/fork.ts';
import { openSandbox } from '../../sandbox/open.ts';
import { programsIn } from '../../sandbox/toolchains.ts';
import type { Workspace } from '../../sandbox/workspace.ts';
import { Workspaces, type WorkspaceSpec } from '../../sandbox/workspaces.ts';
import { ResultCache } from './cache.ts';
import { Dependencies, SetupFailure, type Installer } from './dependencies.ts';
import { InstallCache, type Horizon } from './install-cache.ts';
import { couldNotRun, observeIn, type Manner, type Observation } from './observation.ts';
import { findRegistries, type Registries } from './registries.ts';
import { toolchainDigest } from './toolchain.ts';

const SETUP_TIMEOUT_MS = 20 * 60_000;
const COMPILING = ['go', 'cargo', 'maven', 'gradle'];

export interface LabOptions {
  readonly project: Project;
  readonly policy: Policy;
  /** The base without its held-out tests, and a commit of exactly that for workspaces' own git. */
  readonly base: TreeFiles;
  readonly history: string;
  readonly horizon: Horizon;
  /** Folders that no sandbox may see. */
  readonly secret: readonly string[];
  readonly sandbox: SandboxChoice;
  readonly useCache: boolean;
  readonly usesGit: boolean;
}

export type Observer = (check: Check, tree: string, manner?: Manner) => Promise<Observation>;

interface Ahead {
  readonly signal: AbortSignal;
  /** Whether a result stands, although its run shared the machine. */
  readonly counts: (observation: Observation) => boolean;
}

interface Built {
  /** Holds the build's output. Absent where there is no build. */
  readonly workspace?: Workspace;
  readonly results: ReadonlyMap<string, Observation>;
}

const UNBUILT: Built = { results: new Map() };

/** Runs checks on trees, each in a fresh workspace, and never runs the same thing twice. */
export class Lab {
  readonly cache: ResultCache;
  readonly workspaces: () => Promise<Workspaces>;
  readonly registries: () => Promise<Registries>;
  readonly #options: LabOptions;
  readonly #dependencies: Dependencies;
  readonly #history: () => Promise<string>;
  readonly #observations = new Map<string, Promise<Observation>>();
  readonly #builds = new Map<string, Promise<Built>>();
  readonly #ahead = new Map<string, Promise<Observation | undefined>>();
  #users = 0;

  constructor(options: LabOptions) {
    const { project, policy, base, secret } = options;
    const { repo, host } = project;
    const toolchain = toolchainDigest(policy, host);
    this.#options = options;
    const cache = new InstallCache(repo, base, options.horizon);
    this.#dependencies = new Dependencies({ project, policy, base, toolchain, cache, install: this.#install });
    this.#history = once(() => historyFolder(repo, options.history));
    this.registries = once(() => findRegistries(base, host));
    this.workspaces = once(async () => {
      const sandbox = await openSandbox(options.sandbox, repo.stateDir, host.env);
      const { env, mounts } = policy;
      const python = await readPythonProject(base);
      return new Workspaces({
        repo,
        host,
        sandbox,
        baseTree: base.tree,
        litter: LITTER,
        python,
        env,
        mounts,
        secret,
      });
    });
    const conditions = [repo.root, options.sandbox, toolchain, policy.setup, this.#buildChecks(), options.usesGit];
    const context = once(async () => digest([conditions, await this.#dependencies.generation()]));
    this.cache = new ResultCache(repo.stateDir, context, options.useCache);
  }

  /** A tree with its dependencies and the base's history. Throws `SetupFailure` where they cannot be installed. */
  async specOf(tree: string): Promise<WorkspaceSpec & { readonly attachments: readonly Attachment[] }> {
    const [dependencies, source] = await Promise.all([this.#dependencies.of(tree), this.#history()]);
    return { tree, attachments: [...dependencies, { path: '.git', source, isMounted: true }] };
  }

  observe(check: Check, tree: string, manner: Manner = {}): Promise<Observation> {
    const key = keyOf(check, tree, manner);
    return remember(this.#observations, JSON.stringify(key), async () => {
      const cached = await this.cache.get<Observation>(key);
      if (cached) return cached;
      const observation = (await this.#ahead.get(JSON.stringify(key))) ?? (await this.#measure(check, tree, manner));
      this.cache.watch(observation.toolchain ?? []);
      // What went wrong may be mended outside the repository, where no key would notice.
      const isUnread = manner.metric !== undefined && !observation.reading;
      if (!couldNotRun(observation) && !isUnread) await this.cache.set(key, observation);
      return observation;
    });
  }

  /** Keeps a check's run on a tree from serving as the baseline once that tree has landed. */
  async distrust(check: Check, tree: string, manner: Manner): Promise<void> {
    await this.cache.delete(keyOf(check, tree, manner));
  }

  /** How many checks may run at once. Without a network of their own, two would meet on their ports. */
  async lanes(): Promise<number> {
    const sharesNothing = this.#options.policy.checks.every(
      ({ network }) => network !== 'host' && network.length === 0,
    );
    return sharesNothing && (await this.workspaces()).sandbox.hasNamespaces ? availableParallelism() : 1;
  }

  /** Makes early what `observe` may soon be asked for. Undefined where it gave nothing that `observe` would take. */
  observeAhead(
    check: Check,
    tree: string,
    manner: Manner,
    { signal, counts }: Ahead,
  ): Promise<Observation | undefined> {
    const key = keyOf(check, tree, manner);
    const measure = async (): Promise<Observation | undefined> => {
      const cached = await this.cache.get<Observation>(key);
      if (cached) return cached;
      const observation = await this.#measure(check, tree, manner, signal);
      return !signal.aborted && counts(observation) ? observation : undefined;
    };
    // Whoever needs the result does the work again, and meets its error then.
    const id = JSON.stringify(key);
    return this.#observations.get(id) ?? remember(this.#ahead, id, () => measure().catch(() => undefined));
  }

  /** Lets go of a tree's build output. */
  async forget(tree: string): Promise<void> {
    const built = this.#builds.get(tree);
    this.#builds.delete(tree);
    await (await built?.catch(() => undefined))?.workspace?.dispose();
  }

  /** Keeps builds and installed dependencies until all work that uses them is done. */
  async use<T>(work: () => Promise<T>): Promise<T> {
    this.#users += 1;
    try {
      return await work();
    } finally {
      if (--this.#users === 0) await this.tidy();
    }
  }

  /** Removes every workspace, and drops from memory what the cache has. */
  async tidy(): Promise<void> {
    await Promise.allSettled(this.#observations.values());
    this.#ahead.clear();
    await Promise.all([...this.#builds.keys()].map((tree) => this.forget(tree)));
    await this.#dependencies.dispose();
    const ofBase = JSON.stringify(this.#options.base.tree);
    for (const key of this.#observations.keys()) if (!key.includes(ofBase)) this.#observations.delete(key);
  }

  #buildChecks(): Check[] {
    return this.#options.policy.checks.filter(({ kind }) => kind === 'build');
  }

  async #measure(check: Check, tree: string, manner: Manner, signal?: AbortSignal): Promise<Observation> {
    const [workspaces, spec] = await Promise.all([this.workspaces(), this.specOf(tree)]);
    // A few tests that their own tool compiles are not worth a build.
    const needsNoBuild = manner.selection && !this.#builds.has(tree) && compilesItself(check, this.#options.policy);
    const built = needsNoBuild ? UNBUILT : await remember(this.#builds, tree, () => this.#build(workspaces, spec));
    const own = built.results.get(check.name);
    if (own) return own;
    const observation = await workspaces.use({ ...spec, after: built.workspace }, (workspace) =>
      observeIn(workspace, check, manner, this.#options.usesGit, signal),
    );
    const writtenByBuild = [...built.results.values()].at(-1)?.written ?? [];
    return { ...observation, written: [...writtenByBuild, ...observation.written] };
  }

  async #build(workspaces: Workspaces, spec: WorkspaceSpec): Promise<Built> {
    if (this.#buildChecks().length === 0) return UNBUILT;
    const results = new Map<string, Observation>();
    const workspace = await workspaces.open(spec);
    try {
      for (const check of this.#buildChecks())
        results.set(check.name, await observeIn(workspace, check, {}, this.#options.usesGit));
    } catch (error) {
      await workspace.dispose();
      throw error;
    }
    return { workspace, results };
  }

  readonly #install: Installer = async (command, tree, provided, keep) => {
    const [workspaces, { hosts, env }, source] = await Promise.all([
      this.workspaces(),
      this.registries(),
      this.#history(),
    ]);
    const attachments = [...provided, { path: '.git', source, isMounted: true }];
    return workspaces.use({ tree, attachments }, async (workspace) => {
      const blocked = new Set<string>();
      const preludes = this.#options.policy.stacks.flatMap(({ beforeInstall }) => beforeInstall ?? []);
      const result = await workspace.run({
        argv: ['bash', '-o', 'pipefail', '-c', [...preludes, command].join('\n')],
        env: { CI: 'true', ...env },
        programs: programsIn(command),
        network: [...hosts, ...this.#options.policy.allowedHosts],
        onBlocked: (name) => blocked.add(name),
        timeoutMs: SETUP_TIMEOUT_MS,
      });
      const hint =
        blocked.size > 0 ? `\nBlocked hosts, which network.allow can let in: ${[...blocked].join(', ')}` : '';
      if (result.status !== 0)
        throw new SetupFailure(describeSetup(this.#options.policy.stacks, command), `${result.tail}${hint}`);
      return keep(workspace);
    });
  };
}

/** Whether a test command starts a compiler's own test tool, and the builds are no more than that tool's plain one. */
function compilesItself({ run }: Check, { checks, stacks }: Policy): boolean {
  const plain = stacks.filter(({ name }) => COMPILING.includes(name)).map((stack) => stack.checks['build']);
  return (
    /^(go|cargo) test\b|^(\$\(.*|\.\/)?(mvnw?|gradlew?)\b/.test(run) &&
    checks.every((check) => check.kind !== 'build' || plain.includes(check.run))
  );
}

function keyOf(check: Check, tree: string, manner: Manner): unknown[] {
  return [check, tree, { ...manner, timeoutMs: undefined }];
}
