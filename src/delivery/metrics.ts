import type { ProjectOptions } from '../project/project.ts';
import { openQueue } from './queue.ts';
import type { Round } from './state/ledger.ts';
import { observe, type Entry } from './state/observe.ts';

/** Null where there is nothing to measure. */
export interface Durations {
  readonly count: number;
  readonly medianMs: number | null;
  readonly p90Ms: number | null;
}

export interface Rate {
  readonly count: number;
  readonly of: number;
  readonly rate: number | null;
}

export interface Metrics {
  readonly worked: number;
  readonly merged: number;
  /** From the first claim to the merge, and the part of that from the first offer on. */
  readonly cycleTime: Durations;
  readonly reviewTime: Durations;
  /** Of the items that were offered, those that were reworked. */
  readonly rework: Rate;
  /** Of the items that were worked on, those whose first attempt was green. */
  readonly firstTryGreen: Rate;
  /** As far as agents report it. `priced` counts the runs for which they did. */
  readonly cost: {
    readonly runs: number;
    readonly priced: number;
    readonly attempts: number;
    readonly usd: number | null;
    readonly usdPerMerge: number | null;
    readonly tokens: number | null;
  };
}

/** Covers the work of every machine, since it is read from the leases and the host. */
export async function metrics(options: ProjectOptions = {}): Promise<Metrics> {
  return metricsOf((await observe(await openQueue(options), { isHasty: true })).entries);
}

export function metricsOf(entries: readonly Pick<Entry, 'ledger' | 'pull'>[]): Metrics {
  const worked = entries.filter(({ ledger }) => ledger.rounds.length > 0);
  const histories = worked.map(({ ledger }) => ledger.rounds);
  const merged = worked.filter(({ pull }) => pull?.state === 'merged');
  const untilMerge = (startOf: (rounds: readonly Round[]) => number | undefined): Durations =>
    durationsOf(
      merged.flatMap(({ ledger, pull }) => {
        const [fromMs, toMs] = [startOf(ledger.rounds), pull?.closedMs];
        // Hosts count in whole seconds, and by their own clocks.
        return fromMs === undefined || toMs === undefined ? [] : Math.max(0, toMs - fromMs);
      }),
    );
  const isOffer = ({ ending }: Round): boolean => ending === 'offered';
  const rounds = histories.flat();
  const total = (key: 'usd' | 'tokens' | 'attempts'): number | null =>
    rounds.reduce<number | null>((sum, round) => (round[key] === undefined ? sum : (sum ?? 0) + round[key]), null);
  const usd = total('usd');
  return {
    worked: worked.length,
    merged: merged.length,
    cycleTime: untilMerge(([first]) => first?.startedMs),
    reviewTime: untilMerge((all) => all.find(isOffer)?.endedMs),
    rework: rateOf(
      histories.filter((all) => all.some(isOffer)),
      (all) => all.some(({ job }) => job === 'rework'),
    ),
    firstTryGreen: rateOf(histories, ([first]) => first?.outcome === 'green' && first.attempts <= 1),
    cost: {
      runs: rounds.length,
      priced: rounds.filter((round) => round.usd !== undefined).length,
      attempts: total('attempts') ?? 0,
      usd,
      usdPerMerge: usd === null || merged.length === 0 ? null : usd / merged.length,
      tokens: total('tokens'),
    },
  };
}

function durationsOf(valuesMs: readonly number[]): Durations {
  const sorted = valuesMs.toSorted((a, b) => a - b);
  const rank = (share: number): number | null => sorted[Math.ceil(share * sorted.length) - 1] ?? null;
  return { count: sorted.length, medianMs: rank(0.5), p90Ms: rank(0.9) };
}

function rateOf<T>(all: readonly T[], counts: (one: T) => boolean): Rate {
  const count = all.filter(counts).length;
  return { count, of: all.length, rate: all.length === 0 ? null : count / all.length };
}
