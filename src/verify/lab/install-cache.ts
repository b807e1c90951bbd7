import { join, posix } from 'node:path';
import { listFolder } from '../../base/files.ts';
import { touch } from '../../base/folders.ts';
import { heldBy } from '../../git/ancestry.ts';
import type { Repository } from '../../git/repository.ts';
import { findEntries } from '../../git/trees.ts';
import type { TreeFiles } from '../../project/tree-files.ts';

/** What a workspace may learn of the project. */
export interface Horizon {
  /** The base, whose history it may see. */
  readonly commit: string;
  /** Held-out tests. It may see no more of these files than the visible base has. */
  readonly withheld: readonly string[];
}

/**
 * Finds and names the folders of lasting installs. One that compiled or copied the project holds the code and tests of
 * its tree, so its name says where it came from, and it never shows a later commit or a held-out test.
 */
export class InstallCache {
  readonly #repo: Repository;
  readonly #visible: TreeFiles;
  readonly #horizon: Horizon;
  readonly #root: string;

  constructor(repo: Repository, visible: TreeFiles, horizon: Horizon) {
    this.#repo = repo;
    this.#visible = visible;
    this.#horizon = horizon;
    this.#root = join(repo.stateDir, 'dependencies');
  }

  async find(key: string): Promise<string | undefined> {
    for (const name of await listFolder(this.#root)) {
      const [own, commit, tree] = name.split('.');
      const isFit = own === key && (!commit || !tree || (await this.#mayShow(commit, tree)));
      if (isFit && (await touch(join(this.#root, name)))) return join(this.#root, name);
    }
    return undefined;
  }

  /** Where to keep the `paths` that an install added to `tree`. */
  folderFor(key: string, tree: string, paths: readonly string[]): string {
    const holdsOnlyPackages = paths.every((path) => posix.basename(path) === 'node_modules');
    return join(this.#root, holdsOnlyPackages ? key : `${key}.${this.#horizon.commit}.${tree}`);
  }

  async #mayShow(commit: string, tree: string): Promise<boolean> {
    if (tree === this.#visible.tree) return true;
    const { commit: base, withheld } = this.#horizon;
    if (commit !== base && (await heldBy(this.#repo, base, [commit])).length === 0) return false;
    // Git may have collected a candidate's tree.
    const found = await findEntries(this.#repo, tree, withheld).catch(() => undefined);
    return found?.every(({ path, id }) => this.#visible.entries.get(path)?.id === id) ?? false;
  }
}
