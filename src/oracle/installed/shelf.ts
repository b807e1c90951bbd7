import { remember } from '../../base/memo.ts';
import type { Project } from '../../project/project.ts';
import { openTree } from '../../project/tree-files.ts';
import { SetupFailure } from '../../verify/lab/dependencies.ts';
import type { Verifier } from '../../verify/verifier.ts';
import type { Ecosystem } from '../symptoms.ts';
import { findCrate, findGoModule } from './caches.ts';
import { findNodePackage } from './javascript.ts';
import type { Finder, InstalledPackage, Setting } from './package.ts';
import { findPythonPackage } from './python.ts';

const FINDERS: Readonly<Record<Ecosystem, Finder>> = {
  javascript: findNodePackage,
  go: findGoModule,
  rust: findCrate,
  python: findPythonPackage,
};

/** The packages that a tree is graded with. */
export interface Shelf extends Setting {
  find(ecosystem: Ecosystem, module: string, from?: string): Promise<InstalledPackage | undefined>;
}

export async function openShelf(project: Project, verifier: Verifier, tree: string): Promise<Shelf> {
  const [files, { attachments }] = await Promise.all([
    tree === verifier.visible.tree ? verifier.visible : openTree(project.repo, tree),
    verifier.lab.specOf(tree).catch((error: unknown) => {
      // The verdict already tells of a failed install.
      if (error instanceof SetupFailure) return { attachments: [] };
      throw error;
    }),
  ]);
  const setting = { project, verifier, files, attachments };
  const known = new Map<string, ReturnType<Finder>>();
  return {
    ...setting,
    find: (ecosystem, module, from = '.') =>
      remember(known, [ecosystem, module, from].join('\0'), () => FINDERS[ecosystem](setting, module, from)),
  };
}
