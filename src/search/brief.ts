import { patchBetween, statBetween } from '../git/diffs.ts';
import { MODE } from '../git/trees.ts';
import { docsFor } from '../oracle/oracle.ts';
import { memorySections } from '../project/memory.ts';
import type { TreeFiles } from '../project/tree-files.ts';
import { withoutHeldOut } from '../verify/held-out/held-out.ts';
import { writeBriefing, type BriefingFacts } from './briefing.ts';
import { loadPrompt } from './prompts.ts';
import type { Search } from './search.ts';
import { isPruned } from './standing.ts';
import { attemptNumbered, commitAt, type Position } from './state.ts';

/** Gathers what the children of `parentNumber` are told. */
export async function brief(search: Search, parentNumber: number): Promise<(fork: BriefingFacts['fork']) => string> {
  const { project, run, verifier } = search;
  const { repo } = project;
  const state = run.state();
  const parent = attemptNumbered(state, parentNumber);
  const last = state.attempts.at(-1);
  const visibleTree = (number: number): Promise<string> =>
    withoutHeldOut(repo, verifier.heldOut, commitAt(state, number).tree);
  const patchOf = async (attempt: Position): Promise<string> =>
    String(await patchBetween(repo, await visibleTree(attempt.parent), await visibleTree(attempt.number)));
  const tree = await visibleTree(parentNumber);
  const findings = (parent?.verdict ?? state.rootVerdict)?.findings ?? [];
  // A wrong call often breaks the build, and that attempt is pruned.
  const pruned = last && isPruned(last) && last.verdict.outcome !== 'cheated' ? last : undefined;
  const asked = {
    tree: pruned ? await visibleTree(pruned.number) : tree,
    findings: [...(pruned?.verdict.findings ?? []), ...findings],
  };
  const [procedure, memory, docs, workSoFar, setAside] = await Promise.all([
    loadPrompt(verifier.visible, 'attempt'),
    memorySections(verifier.visible),
    docsFor({ project, verifier, ...asked }),
    tree === verifier.visible.tree ? '' : statBetween(repo, verifier.visible.tree, tree),
    last && last !== parent && last.verdict.outcome !== 'cheated' ? patchOf(last) : undefined,
  ]);
  const facts = {
    procedure,
    state,
    policy: verifier.policy,
    parent,
    findings,
    workSoFar,
    setAside,
    background: [...docs, ...memory],
    submodules: submodulesOf(verifier.visible),
  };
  return (fork) => writeBriefing({ ...facts, fork });
}

function submodulesOf(base: TreeFiles): string[] {
  if (!base.has('.gitmodules')) return [];
  return [...base.entries].filter(([, { mode }]) => mode === MODE.submodule).map(([path]) => path);
}
