import { existsSync, lstatSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { digest } from '../../base/digest.ts';
import { RatchetError } from '../../base/errors.ts';
import { cacheFolder, makeScratch } from '../../base/folders.ts';
import { removeFolder } from '../../base/files.ts';
import { once, remember } from '../../base/memo.ts';
import { conversionsOf } from '../../git/conversions.ts';
import { diffTrees, type Change } from '../../git/diffs.ts';
import type { Policy } from '../../project/policy.ts';
import type { Project } from '../../project/project.ts';
import { isInstalled, isManifest } from '../../project/stacks/index.ts';
import type { TreeFiles } from '../../project/tree-files.ts';
import type { Attachment } from '../../sandbox/fork.ts';
import type { Workspace } from '../../sandbox/workspace.ts';
import type { InstallCache } from './install-cache.ts';
import { findExtras, generationOf, type CheckoutExtras } from './installed.ts';
import { shortfallOf } from './shortfall.ts';

/** Left by an install, and of no use to a check. */
const LEFTOVERS = /(^|\/)(\.husky|__pycache__|package-lock\.json)(\/|$)/;

/** The dependencies of a tree could not be installed. */
export class SetupFailure extends RatchetError {
  readonly command: string;
  readonly output: string;

  constructor(command: string, output: string) {
    super('setup-failed', `set-up failed: ${command}`, '`ratchet doctor` shows its output');
    this.command = command;
    this.output = output;
  }
}

/** Runs the set-up command in a workspace of `tree`, and hands that workspace to `keep`, which names its folder, if it passed. */
export type Installer = (
  command: string,
  tree: string,
  provided: readonly Attachment[],
  keep: (workspace: Workspace) => Promise<string>,
) => Promise<string>;

export interface DependencySources {
  readonly project: Project;
  readonly policy: Policy;
  readonly base: TreeFiles;
  readonly toolchain: string;
  readonly install: Installer;
  readonly cache: InstallCache;
}

/** Gives each tree its installed dependencies: from `setup`, cached by the manifests, or else from the checkout. */
export class Dependencies {
  readonly #from: DependencySources;
  readonly #extras: () => Promise<CheckoutExtras>;
  readonly #byTree = new Map<string, Promise<readonly Attachment[]>>();
  readonly #temporary: string[] = [];
  readonly #baseManifests: () => [path: string, id: string | undefined][];

  constructor(from: DependencySources) {
    const { project, policy, base } = from;
    this.#from = from;
    this.#extras = once(() => findExtras(project, base, policy.copy));
    this.#baseManifests = once(() =>
      [...base.entries].flatMap(([path, { id }]) => (this.#isInput(path) ? [[path, id]] : [])),
    );
  }

  /** Changes when what the checkout contributes does. */
  async generation(): Promise<string> {
    const { project, policy } = this.#from;
    const [{ installed, provided }, { id }] = await Promise.all([this.#extras(), conversionsOf(project.repo)]);
    return id + (await generationOf(project, policy.setup ? provided : [...installed, ...provided]));
  }

  /** Throws `SetupFailure` where the install fails. */
  of(tree: string): Promise<readonly Attachment[]> {
    return remember(this.#byTree, tree, async () => {
      const { project, policy, base } = this.#from;
      const [{ installed, provided }, changes] = await Promise.all([
        this.#extras(),
        diffTrees(project.repo, base.tree, tree),
      ]);
      const changed = changes.filter(({ path }) => this.#isInput(path));
      const shortfall = await shortfallOf(project, changed);
      const command = policy.setup ?? this.#neededInstall(installed, shortfall !== undefined);
      if (command === undefined) return [...installed, ...provided];
      // What is kept for other trees must not come from a candidate's code, unless its own manifests ask for it.
      const isShared = changed.length === 0 && policy.checks.some(({ kind }) => kind === 'build');
      const made = await this.#install(command, isShared ? base.tree : tree, changed, provided).catch(
        (error: unknown) => {
          // The registry may be out of reach. Older packages can still serve, and a person sees that they changed.
          if (error instanceof SetupFailure && !policy.setup && shortfall === 'outdated') return [];
          throw error;
        },
      );
      const kept = policy.setup ? [] : installed.filter(({ path }) => !made.some((own) => own.path === path));
      return [...made, ...kept, ...provided];
    });
  }

  async dispose(): Promise<void> {
    this.#byTree.clear();
    await Promise.all(this.#temporary.splice(0).map(removeFolder));
  }

  #isInput(path: string): boolean {
    return isManifest(path) || (this.#from.policy.setup?.includes(path) ?? false);
  }

  /** With no `setup`, a detected install runs only where the checkout's dependencies cannot serve. */
  #neededInstall(installed: readonly Attachment[], lacksPackage: boolean): string | undefined {
    const { project, policy } = this.#from;
    const needed = policy.stacks.flatMap(({ install, installsTo }) => {
      const isPresent = installed.some(({ path }) => installsTo.includes(path));
      const isInherited = installsTo.includes('node_modules') && existsSync(join(project.repo.root, '../node_modules'));
      const isNeeded = lacksPackage && installsTo.includes('node_modules');
      return install && (isNeeded || !(isPresent || isInherited)) ? install : [];
    });
    return needed.join(' && ') || undefined;
  }

  async #install(
    command: string,
    tree: string,
    changed: readonly Change[],
    provided: readonly Attachment[],
  ): Promise<Attachment[]> {
    const { project, policy, base, toolchain, install, cache } = this.#from;
    const { stateDir, root } = project.repo;
    const manifests = new Map([
      ...this.#baseManifests(),
      ...changed.map(({ path, after }) => [path, after?.id] as const),
    ]);
    const inputs = [...manifests]
      .filter(([, id]) => id)
      .map(String)
      .toSorted();
    const key = digest([command, inputs, toolchain, root]);
    const keep = async (workspace: Workspace): Promise<string> => {
      const paths = await installedTops(workspace, base);
      const fill = (draft: string): Promise<void> => moveOut(workspace, paths, draft);
      // What else it made may be built from the source. Unless a build makes that again, it is good for this tree only.
      if (paths.every(isInstalled) || policy.checks.some(({ kind }) => kind === 'build'))
        return cacheFolder(stateDir, cache.folderFor(key, tree, paths), fill);
      const temporary = await makeScratch(stateDir);
      this.#temporary.push(temporary);
      await fill(temporary);
      return temporary;
    };
    const folder = (await cache.find(key)) ?? (await install(command, tree, provided, keep));
    const paths = JSON.parse(await readFile(join(folder, 'paths.json'), 'utf8')) as string[];
    return paths.map((path) => {
      const source = join(folder, 'files', path);
      return { path, source, isMounted: isInstalled(path) && existsSync(`${source}/`) };
    });
  }
}

/** The topmost paths that the install added to the tree. */
async function installedTops(workspace: Workspace, base: TreeFiles): Promise<string[]> {
  const tracked = new Set(base.entries.keys());
  for (const path of tracked) tracked.add(posix.dirname(path));
  const tops = (await workspace.fork.written()).map((path) => {
    const names = path.split('/');
    const prefixes = names.map((_, index) => names.slice(0, index + 1).join('/'));
    // A candidate's new package is a folder that the base does not have; its dependencies are still found by name.
    return (
      prefixes.find((prefix) => !tracked.has(prefix) && isInstalled(prefix)) ??
      prefixes.find((prefix) => !tracked.has(prefix))
    );
  });
  const wanted = [...new Set(tops)].filter((path): path is string => path !== undefined && !LEFTOVERS.test(path));
  return wanted.filter((path) => !wanted.some((other) => path.startsWith(`${other}/`)));
}

async function moveOut(workspace: Workspace, paths: readonly string[], folder: string): Promise<void> {
  const moved: string[] = [];
  for (const path of paths) {
    const source = join(workspace.fork.writtenRoot, path);
    // Mounting a link would show the sandbox whatever an install script had aimed it at.
    if (lstatSync(source).isSymbolicLink()) continue;
    await mkdir(dirname(join(folder, 'files', path)), { recursive: true });
    await rename(source, join(folder, 'files', path));
    moved.push(path);
  }
  await writeFile(join(folder, 'paths.json'), JSON.stringify(moved));
}
