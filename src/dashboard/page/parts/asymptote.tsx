import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Curve } from '../../../campaigns/asymptote.ts';
import { count, percent } from '../format.ts';
import { Empty, Panel } from './basics.tsx';
import { Choice } from './controls.tsx';
import { Dots, Plot, pathThrough, type Scales } from './plot.tsx';

const LEAST_ATTEMPTS = 12;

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
              <Dots points={line} scales={scales} />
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
