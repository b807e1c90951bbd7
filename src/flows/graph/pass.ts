import type { Project } from '../../project/project.ts';
import type { Journal } from '../../runtime/journal.ts';
import type { RunProgress } from '../../search/progress.ts';
import type { LiveOptions, RunOptions } from '../../search/run.ts';
import type { Strategy } from '../../search/state.ts';
import type { GraphEvent, Tried } from './state.ts';
import type { Standing } from './tasks.ts';

export type GraphProgress =
  | RunProgress
  | { readonly kind: 'node'; readonly node: string; readonly strategy: Strategy }
  | ({ readonly kind: 'tried' } & Pick<Tried, 'node' | 'standing' | 'reason'>)
  /** The work of the fulfilled nodes is graded as one change. */
  | { readonly kind: 'whole' };

export type GraphRunOptions = Pick<RunOptions, 'agent' | 'reviewer' | 'maxAttempts' | 'parallel' | 'sandbox'>;

/** One go through a graph, open to its one owner. */
export interface Pass {
  readonly project: Project;
  readonly journal: Journal<GraphEvent>;
  readonly options: GraphRunOptions;
  /** What each of its runs is given. Losing the lease ends them. */
  readonly live: LiveOptions & Pick<RunOptions, 'branch' | 'sandbox'>;
  /** Below this, refs keep the graph’s commits from git’s garbage collection. */
  readonly refs: string;
  standing(): Standing;
  readonly report: (progress: GraphProgress) => void;
}
