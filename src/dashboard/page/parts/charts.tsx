import type { VNode } from 'preact';
import type { MetricHistory } from '../../../campaigns/history.ts';
import type { Cycle, Trends } from '../../trends.ts';
import { day, duration, moment, money, number } from '../format.ts';
import { linkTo } from '../route.ts';
import { Empty, Panel } from './basics.tsx';
import { Dots, Plot, pathThrough, type Scales } from './plot.tsx';

const DAY_MS = 86_400_000;
const COST_DAYS = { least: 7, most: 90 };

export function CycleChart({ cycles }: { readonly cycles: readonly Cycle[] }): VNode {
  const points = cycles
    .map(({ title, endedMs, ms, place }) => ({
      x: endedMs,
      y: ms,
      tone: 'blue' as const,
      label: `${duration(ms)} · ${title}`,
      open: () => location.assign(linkTo(...place)),
    }))
    .toSorted((a, b) => a.x - b.x);
  return (
    <Panel title="Cycle time" aside={points.length > 0 && `${number(points.length)} landed`}>
      {points.length === 0 ? (
        <Empty icon="chart" title="Nothing has landed yet">
          This shows the time from the start of work to its landing.
        </Empty>
      ) : (
        <>
          <Plot title="Cycle time" points={points} x={{ kind: 'time' }} y={{ kind: 'duration', holds: [0] }}>
            {(scales) => <Dots points={points} scales={scales} />}
          </Plot>
          <p class="legend">From the start of work to its landing, for each run or item.</p>
        </>
      )}
    </Panel>
  );
}

export function CostChart({ costs }: Pick<Trends, 'costs'>): VNode {
  const midnightOf = (ms: number): number => new Date(ms).setHours(0, 0, 0, 0);
  const last = midnightOf(costs.reduce((latest, { atMs }) => Math.max(latest, atMs), 0));
  const days = new Map<number, number>();
  const recent = costs.filter(({ atMs }) => atMs > last - COST_DAYS.most * DAY_MS);
  for (const { atMs, usd } of recent) days.set(midnightOf(atMs), (days.get(midnightOf(atMs)) ?? 0) + usd);
  const points = [...days].map(([x, y]) => ({ x, y, label: `${day(x)} · ${money(y)}` })).toSorted((a, b) => a.x - b.x);
  const holds = [Math.min(...days.keys(), last - COST_DAYS.least * DAY_MS) - DAY_MS / 2, last + DAY_MS / 2];
  const bars = ({ x, y }: Scales): VNode[] => {
    const width = Math.min(32, (x.at(DAY_MS) - x.at(0)) * 0.7);
    return points.map((point) => (
      <rect
        class="dot blue"
        x={x.at(point.x) - width / 2}
        y={y.at(point.y)}
        width={width}
        height={y.at(0) - y.at(point.y)}
        rx={2}
      />
    ));
  };
  return (
    <Panel title="Cost" aside={points.length > 0 && money(points.reduce((sum, { y }) => sum + y, 0))}>
      {points.length === 0 ? (
        <Empty icon="chart" title="No agent has reported a cost">
          This shows what the runs of this clone spent each day.
        </Empty>
      ) : (
        <>
          <Plot
            title="Cost by day"
            points={points}
            x={{ kind: 'time', holds }}
            y={{ kind: 'amount', holds: [0], format: (usd) => `$${number(usd)}` }}
          >
            {bars}
          </Plot>
          <p class="legend">By day, for the runs of this clone, as far as agents report it.</p>
        </>
      )}
    </Panel>
  );
}

export function MetricChart({
  metric: { name, direction, points: measured },
}: {
  readonly metric: MetricHistory;
}): VNode {
  const points = measured.map(({ at, value, run, kind }) => ({
    x: Date.parse(at),
    y: value,
    tone: 'green' as const,
    label: `${number(value)} · ${kind} · ${moment(Date.parse(at))}`,
    open: () => location.assign(linkTo('runs', run)),
  }));
  return (
    <Panel title={name} aside={`${number(measured[0]?.value ?? 0)} → ${number(measured.at(-1)?.value ?? 0)}`}>
      <Plot title={`${name} over time`} points={points} x={{ kind: 'time' }} y={{ kind: 'amount' }}>
        {(scales) => [
          <path class="curve green" d={pathThrough(points, scales)} />,
          <Dots points={points} scales={scales} />,
        ]}
      </Plot>
      <p class="legend">
        {direction === 'up' ? 'Higher' : 'Lower'} is better. Measured on each run’s base and passing candidate.
      </p>
    </Panel>
  );
}
