import { counted, firstLine } from '../../base/text.ts';
import type { Curve, CurvePoint } from '../../campaigns/asymptote.ts';
import { paint } from './style.ts';
import { table } from './table.ts';

const BAR_WIDTH = 20;

export function renderCurves(curves: readonly Curve[]): string {
  if (curves.length === 0) return 'No run with an attempt has ended yet. Start one with `ratchet run`.';
  const note = 'A run counts with its best so far, also after it has ended. Intervals are 95%.';
  return [...curves.map(renderCurve), paint('dim', note)].join('\n\n');
}

function renderCurve({ name, runs, points, levelsOffAt }: Curve): string {
  const level = levelsOffAt === null ? 'not yet seen to level off' : `levels off at attempt ${levelsOffAt}`;
  const heading = ['attempt', 'runs', 'score', 'green', 'interval', '0%'.padEnd(BAR_WIDTH - 3) + '100%'];
  return `${paint('bold', firstLine(name, 80))}: ${counted(runs, 'run')}, ${level}\n${table(heading, points.map(cellsOf))}`;
}

function cellsOf({ attempt, reached, score, scoreError, greenRate, greenInterval }: CurvePoint): string[] {
  const percent = (rate: number): string => `${Math.round(rate * 100)}%`;
  const placeOf = (rate: number): number => Math.round(rate * BAR_WIDTH);
  const { low, high } = greenInterval;
  const bar = Array.from({ length: BAR_WIDTH + 1 }, (_, place) => {
    if (place === placeOf(greenRate)) return paint('green', '●');
    return place >= placeOf(low) && place <= placeOf(high) ? '─' : paint('dim', '·');
  });
  const within = (by: number): string => Math.min(1, Math.max(0, score + by)).toFixed(2);
  const scored = scoreError === null ? within(0) : `${within(0)} (${within(-scoreError)}–${within(scoreError)})`;
  return [`${attempt}`, `${reached}`, scored, percent(greenRate), `${percent(low)}–${percent(high)}`, bar.join('')];
}
