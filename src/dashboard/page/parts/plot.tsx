import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { useSize } from '../measure.ts';
import type { Tone } from '../tones.ts';
import { scaleOf, type Axis, type Scale } from './scales.ts';

const MARGIN = { top: 12, right: 20, bottom: 26, left: 52 };
const TICK_PX = { x: 70, y: 44 };

export interface Point {
  readonly x: number;
  readonly y: number;
  /** Shown when it is pointed at. */
  readonly label: string;
  /** Without one, that of what it is drawn in. */
  readonly tone?: Tone;
  readonly open?: () => void;
}

export interface Scales {
  readonly x: Scale;
  readonly y: Scale;
}

interface PlotProps {
  readonly title: string;
  readonly points: readonly Point[];
  readonly x: Axis;
  readonly y: Axis;
  readonly heightPx?: number;
  readonly children: (scales: Scales) => ComponentChildren;
}

/** Axes and a readout around the marks that its child draws. The arrow keys walk through the points. */
export function Plot({ title, points, heightPx = 200, children, ...axes }: PlotProps): VNode {
  const { ref, width } = useSize<HTMLDivElement>();
  const [active, setActive] = useState(-1);
  const [right, bottom] = [width - MARGIN.right, heightPx - MARGIN.bottom];
  const { x, y, marks } = useMemo(() => {
    const scales = {
      x: scaleOf(
        axes.x,
        points.map((point) => point.x),
        [MARGIN.left + 10, right],
        TICK_PX.x,
      ),
      y: scaleOf(
        axes.y,
        points.map((point) => point.y),
        [bottom, MARGIN.top],
        TICK_PX.y,
      ),
    };
    return { ...scales, marks: width > 0 && <g>{children(scales)}</g> };
  }, [children, width]);
  const point = points[active];
  const pointAt = ({ offsetX, offsetY }: MouseEvent): number => {
    const distances = points.map((item) => Math.hypot(x.at(item.x) - offsetX, (y.at(item.y) - offsetY) / 4));
    return distances.reduce((nearest, distance, index) => (distance < (distances[nearest] ?? 0) ? index : nearest), 0);
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === 'ArrowRight') setActive((active + 1) % points.length);
    if (key === 'ArrowLeft') setActive((active < 1 ? points.length : active) - 1);
    if (key === 'Enter') point?.open?.();
  };
  return (
    <div
      class="plot"
      ref={ref}
      role="group"
      aria-label={title}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onBlur={() => setActive(-1)}
    >
      <svg
        width={width}
        height={heightPx}
        aria-hidden="true"
        class={point?.open ? 'opens' : ''}
        onPointerMove={(event) => setActive(pointAt(event))}
        onPointerLeave={() => setActive(-1)}
        onClick={(event) => points[pointAt(event)]?.open?.()}
      >
        {y.ticks.map(({ at, label }) => (
          <g class="tick" transform={`translate(0 ${Math.round(at) + 0.5})`}>
            <line x1={MARGIN.left} x2={right + 6} />
            <text x={MARGIN.left - 8} dy="0.35em" text-anchor="end">
              {label}
            </text>
          </g>
        ))}
        {x.ticks.map(({ at, label }) => (
          <text x={at} y={heightPx - 8} text-anchor="middle">
            {label}
          </text>
        ))}
        {marks}
        {point && <circle class="pointer" cx={x.at(point.x)} cy={y.at(point.y)} r={7} />}
      </svg>
      <output>{point?.label}</output>
    </div>
  );
}

export function pathThrough(points: readonly Pick<Point, 'x' | 'y'>[], { x, y }: Scales): string {
  return points.map((point, index) => `${index ? 'L' : 'M'}${x.at(point.x)} ${y.at(point.y)}`).join('');
}

interface DotsProps {
  readonly points: readonly Pick<Point, 'x' | 'y' | 'tone'>[];
  readonly scales: Scales;
}

/** They shrink where many share the width. */
export function Dots({ points, scales }: DotsProps): VNode {
  const radius = points.length > 200 ? 1.75 : points.length > 50 ? 2.75 : 4;
  return (
    <>
      {points.map(({ x, y, tone = '' }) => (
        <circle class={`dot ${tone}`} cx={scales.x.at(x)} cy={scales.y.at(y)} r={radius} />
      ))}
    </>
  );
}
