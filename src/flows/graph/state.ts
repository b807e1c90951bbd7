import type { Commit } from '../../git/revisions.ts';
import type { JournalRecord } from '../../runtime/journal.ts';
import type { RunOptions } from '../../search/run.ts';
import { addUsage, type Spend, type Strategy } from '../../search/state.ts';
import type { HeldOut } from '../../verify/held-out/held-out.ts';
import type { GraphNode } from './load.ts';

interface OfNode {
  readonly node: string;
  readonly digest: string;
}

/** A run for a node, recorded before it starts. */
export interface Begun extends OfNode {
  readonly run: string;
  readonly strategy: Strategy;
  /** The held-out tests of other nodes, which this run's trees lack. */
  readonly unseen: HeldOut;
}

/** What came of a run. `open`: it was cut short by something other than the node. */
export interface Tried extends OfNode {
  /** Null where the tests passed with no run. */
  readonly run: string | null;
  readonly standing: 'fulfilled' | 'escalated' | 'failed' | 'open';
  readonly reason: string | null;
  readonly attempts: number;
  /** The highest number that an agent was told. */
  readonly lastAttempt: number;
  readonly spend: Spend;
  /** Its best work, on top of the graph's. */
  readonly best: Commit | null;
  /** The rules for which a person must judge that work, and any that is built on it. */
  readonly reasons: readonly string[];
}

/** The options that hold for the whole graph, and that no single run records. */
type Asked = Pick<RunOptions, 'maxAttempts' | 'parallel'>;

export type GraphEvent =
  /** The first event, and again where the work was moved to a later base. */
  | { readonly type: 'based'; readonly base: Commit; readonly work: Commit }
  | { readonly type: 'began'; readonly begun: Begun; readonly asked: Asked }
  | { readonly type: 'tried'; readonly tried: Tried }
  | { readonly type: 'offered'; readonly run: string; readonly key: string }
  | { readonly type: 'ended' }
  /** The nodes that failed get a new budget. */
  | { readonly type: 'retried' };

export interface GraphState {
  readonly base: Commit;
  /** The base with the work of the fulfilled nodes. */
  readonly work: Commit;
  /** The trees before and after each node that added to that work. */
  readonly parts: readonly { readonly node: string; readonly from: string; readonly to: string }[];
  readonly open: Begun | undefined;
  readonly asked: Asked;
  readonly tries: readonly Tried[];
  /** How many of the tries came before the latest retry. */
  readonly retriedAfter: number;
  readonly offer: { readonly run: string; readonly key: string } | undefined;
  readonly hasEnded: boolean;
}

export function graphStateOf(records: readonly JournalRecord<GraphEvent>[]): GraphState | undefined {
  const first = records[0]?.event;
  if (first?.type !== 'based') return undefined;
  const start = {
    base: first.base,
    work: first.work,
    parts: [],
    open: undefined,
    asked: {},
    tries: [],
    retriedAfter: 0,
    offer: undefined,
    hasEnded: false,
  };
  return records.reduce<GraphState>((state, { event }) => after({ ...state, hasEnded: false }, event), start);
}

function after(state: GraphState, event: GraphEvent): GraphState {
  switch (event.type) {
    case 'based':
      // Tests that passed by themselves on one base need not on another.
      return { ...state, base: event.base, work: event.work, tries: state.tries.filter(({ run }) => run !== null) };
    case 'began':
      return { ...state, open: event.begun, asked: event.asked };
    case 'tried': {
      const { node, standing, best } = event.tried;
      const tried = { ...state, open: undefined, tries: [...state.tries, event.tried] };
      if (standing !== 'fulfilled' || !best) return tried;
      return { ...tried, work: best, parts: [...state.parts, { node, from: state.work.tree, to: best.tree }] };
    }
    case 'offered':
      return { ...state, offer: event };
    case 'ended':
      return { ...state, hasEnded: true };
    case 'retried':
      return { ...state, retriedAfter: state.tries.length };
  }
}

/** The tries that count against the node's budget: since the latest retry, and for what is asked of it now. */
export function currentTries({ tries, retriedAfter }: GraphState, { id, digest }: GraphNode): Tried[] {
  return tries.filter(
    (tried, index) =>
      tried.node === id && tried.digest === digest && (index >= retriedAfter || tried.standing === 'fulfilled'),
  );
}

export function nodesThat(
  standing: 'fulfilled' | 'failed',
  state: GraphState,
  nodes: readonly GraphNode[],
): GraphNode[] {
  return nodes.filter((node) => currentTries(state, node).at(-1)?.standing === standing);
}

export function idsOf(nodes: readonly GraphNode[]): Set<string> {
  return new Set(nodes.map(({ id }) => id));
}

export function totalOf(tries: readonly Pick<Tried, 'attempts' | 'spend'>[]): Pick<Tried, 'attempts' | 'spend'> {
  return tries.reduce(
    (sum, { attempts, spend }) => ({
      attempts: sum.attempts + attempts,
      spend: { ...addUsage(sum.spend, spend), ms: sum.spend.ms + spend.ms },
    }),
    { attempts: 0, spend: { ms: 0 } },
  );
}
