import { day, duration, hour, shortNumber } from '../format.ts';

const MINUTE_MS = 60_000;
const DAY_MS = 1440 * MINUTE_MS;
const TIME_STEPS_MS = [1 / 60, 1 / 6, 1, 5, 15, 30, 60, 180, 360, 720, 1440, 2880, 10_080].map(
  (minutes) => minutes * MINUTE_MS,
);

export interface Axis {
  /** `count` and `time` end at their data. The others end at a tick. */
  readonly kind: 'count' | 'time' | 'amount' | 'duration';
  /** Values that it shows, whatever the data. */
  readonly holds?: readonly number[];
  readonly format?: (value: number) => string;
}

export interface Scale {
  at(value: number): number;
  readonly ticks: readonly { readonly at: number; readonly label: string }[];
}

export function scaleOf(
  axis: Axis,
  values: readonly number[],
  [start, end]: readonly [number, number],
  tickPx: number,
): Scale {
  const { kind, holds = [] } = axis;
  const all = [...values, ...holds].toSorted((a, b) => a - b);
  let [low, high] = [all[0] ?? 0, all.at(-1) ?? 1];
  const least = kind === 'time' ? 2 * MINUTE_MS : 1;
  if (low === high || (kind === 'time' && high - low < least))
    [low, high] = [low === 0 ? 0 : low - least, high + least];
  const step = stepOf(kind, (high - low) / Math.max(2, Math.abs(end - start) / tickPx));
  if (kind === 'amount' || kind === 'duration')
    [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
  const at = (value: number): number => start + ((value - low) / (high - low)) * (end - start);
  // Days begin at the reader's midnight.
  const shift = kind === 'time' ? new Date(low).getTimezoneOffset() * MINUTE_MS : 0;
  const first = Math.ceil((low - shift) / step - 1e-9) * step + shift;
  const format = axis.format ?? formatOf(kind, step, high);
  const ticks = Array.from(
    { length: Math.floor((high - first) / step + 1e-9) + 1 },
    (_, index) => first + index * step,
  );
  return { at, ticks: ticks.map((value) => ({ at: at(value), label: format(value) })) };
}

function stepOf(kind: Axis['kind'], least: number): number {
  if (kind === 'time' || kind === 'duration') {
    const wanted = kind === 'time' ? Math.max(least, MINUTE_MS) : least;
    return TIME_STEPS_MS.find((step) => step >= wanted) ?? Math.ceil(wanted / DAY_MS) * DAY_MS;
  }
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return kind === 'count' ? Math.max(1, step) : step;
}

function formatOf(kind: Axis['kind'], step: number, high: number): (value: number) => string {
  // After the clocks have changed, a tick may lie an hour before its midnight.
  if (kind === 'time' && step >= DAY_MS) return (ms) => day(ms + DAY_MS / 2);
  if (kind === 'time') return (ms) => (hour(ms) === '00:00' ? day(ms) : hour(ms));
  if (kind === 'duration') return (ms) => (ms === 0 ? '0' : duration(ms));
  // Three digits cannot tell 10,010 from 10,020.
  return high >= 10_000 && step * 100 >= high ? shortNumber : (value) => String(Number(value.toPrecision(12)));
}
