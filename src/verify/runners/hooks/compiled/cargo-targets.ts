import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { objectOn, type Wrapped } from './wrap.ts';

export const DOCS = '--doc';

/** A library, program or test file, as Cargo describes it. */
export interface Target {
  readonly kind: readonly string[];
  readonly name: string;
  readonly src_path: string;
  readonly test?: boolean;
  readonly doctest?: boolean;
  readonly 'required-features'?: readonly string[];
}

interface Metadata {
  readonly workspace_root?: string;
  readonly packages?: readonly { readonly targets: readonly Target[] }[];
}

export function readWorkspace({ args, ask }: Wrapped): { root: string; targets: Target[] } {
  const kept = args.filter(
    (word, index) => /^(\+|--manifest-path(=|$))/.test(word) || args[index - 1] === '--manifest-path',
  );
  const toolchain = kept[0]?.startsWith('+') ? kept.splice(0, 1) : [];
  const metadata: Metadata =
    objectOn(ask([...toolchain, 'metadata', '--no-deps', '--format-version=1', ...kept])) ?? {};
  return {
    root: metadata.workspace_root ?? process.cwd(),
    targets: metadata.packages?.flatMap(({ targets }) => targets) ?? [],
  };
}

/** The flags that make `cargo test` run these targets' tests, one for each run. */
export function selectorsOf(targets: readonly Target[]): string[] {
  const selectors = targets.flatMap(({ kind: [kind = ''], name, test, doctest }) => {
    const own = /^(test|bin|example|bench)$/.test(kind) ? `--${kind}=${name}` : '--lib';
    return [...(test ? [own] : []), ...(doctest ? [DOCS] : [])];
  });
  return [...new Set(selectors)];
}

/** The file of the innermost module on a test's path that has one. */
export function fileOfTest(root: string, name: string): string {
  let [file, folder] = [root, dirname(root)];
  for (const module of name.replaceAll('r#', '').split('::').slice(0, -1)) {
    folder = join(folder, module);
    file = [`${folder}.rs`, join(folder, 'mod.rs')].find((path) => existsSync(path)) ?? file;
  }
  return file;
}
