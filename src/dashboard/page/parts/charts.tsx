import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Curve } from '../../../campaigns/asymptote.ts';
import type { MetricHistory } from '../../../campaigns/history.ts';
import type { Cycle, Trends } from '../../trends.ts';
import { count, day, duration, moment, money, number, percent } from '../format.ts';
import { linkTo } from '../route.ts';
import { Empty, Panel } from './basics.tsx';
import { Choice } from './controls.tsx';
import { Plot, dotRadius, pathThrough, type Point, type Scales } from './plot.tsx';

const DAY_MS = 86_400_000;
const LEAST_ATTEMPTS = 12;
const COST_DAYS = { least: 7, most: 90 };

function Dots({
  points,
  scales,
  tone,
}: {
  readonly points: readonly Point[];
  readonly scales: Scales;
  readonly tone: string;
}): VNode {
  return (
    <g class={tone}>
      {points.map(({ x, y }) => (
        <circle class="dot" cx={scales.x.at(x)} cy={scales.y.at(y)} r={dotRadius(points.length)} />
      ))}
    </g>
  );
}

export function AsymptoteChart({ curves }: { readonly curves: readonly Curve[] }): VNode {
  const [name, setName] = useState('');
  const curve = curves.find((other) => other.name === name) ?? curves[0];
  if (!curve)
    return (
      <Panel title="Asymptote">
        <Empty icon="chart" title="No run has ended yet">
          This shows what each further attempt has been worth.
        </Empty>
      </Panel>
    );
  const { levelsOffAt, runs } = curve;
  // One long run would squeeze the part that rises against the axis.
  const points = curve.points.slice(0, levelsOffAt === null ? undefined : Math.max(LEAST_ATTEMPTS, 2 * levelsOffAt));
  const lines = {
    blue: points.map(({ attempt: x, score: y, scoreError }) => ({
      x,
      y,
      low: Math.max(0, y - (scoreError ?? 0)),
      high: Math.min(1, y + (scoreError ?? 0)),
      label: `Attempt ${x} · mean best score ${y.toFixed(2)}`,
    })),
    green: points.map(({ attempt: x, greenRate: y, greenInterval }) => ({
      x,
      y,
      ...greenInterval,
      label: `Attempt ${x} · ${percent(y)} green`,
    })),
  };
  const band = (line: typeof lines.blue, scales: Scales): string =>
    pathThrough(
      [...line.map(({ x, high }) => ({ x, y: high })), ...line.toReversed().map(({ x, low }) => ({ x, y: low }))],
      scales,
    );
  const names = curves.map((other) => other.name);
  return (
    <Panel
      title="Asymptote"
      aside={names.length > 1 && <Choice label="Agent" options={names} value={curve.name} onChange={setName} />}
    >
      <Plot
        title="Score and green rate by attempt"
        points={Object.values(lines).flat()}
        x={{ kind: 'count' }}
        y={{ kind: 'amount', holds: [0, 1] }}
      >
        {(scales) => [
          Object.entries(lines).map(([tone, line]) => (
            <g class={tone}>
              <path class="band" d={band(line, scales)} />
              <path class="curve" d={pathThrough(line, scales)} />
              <Dots points={line} scales={scales} tone={tone} />
            </g>
          )),
          levelsOffAt !== null && (
            <path
              class="level"
              d={pathThrough(
                [0, 1].map((y) => ({ x: levelsOffAt, y })),
                scales,
              )}
            />
          ),
        ]}
      </Plot>
      <p class="legend">
        <span class="key blue">Best score</span>
        <span class="key green">Share green</span>
        <span>
          By attempt, over {count(runs, 'run')}, with 95% intervals.{' '}
          {levelsOffAt !== null && `Levels off at ${levelsOffAt}.`}
        </span>
      </p>
    </Panel>
  );
}

export function CycleChart({ cycles }: { readonly cycles: readonly Cycle[] }): VNode {
  const points = cycles
    .map(({ title, endedMs, ms, place }) => ({
      x: endedMs,
      y: ms,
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
            {(scales) => <Dots points={points} scales={scales} tone="blue" />}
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
    label: `${number(value)} · ${kind} · ${moment(Date.parse(at))}`,
    open: () => location.assign(linkTo('runs', run)),
  }));
  return (
    <Panel title={name} aside={`${number(measured[0]?.value ?? 0)} → ${number(measured.at(-1)?.value ?? 0)}`}>
      <Plot title={`${name} over time`} points={points} x={{ kind: 'time' }} y={{ kind: 'amount' }}>
        {(scales) => [
          <path class="curve green" d={pathThrough(points, scales)} />,
          <Dots points={points} scales={scales} tone="green" />,
        ]}
      </Plot>
      <p class="legend">
        {direction === 'up' ? 'Higher' : 'Lower'} is better. Measured on each run’s base and passing candidate.
      </p>
    </Panel>
  );
}
