import stringWidth from 'string-width';
import { firstLine, plainText } from '../../base/text.ts';
import { describeStop, describeWork } from '../../display/runs.ts';
import { duration, type Paint, type Style } from '../../display/style.ts';
import { chargedAttempts } from '../../search/standing.ts';
import type { Model, ShownRun } from '../model.ts';
import { isOver, type Replay } from '../replay.ts';
import { clamp, oneLine, spread } from '../text.ts';

const MAX_BAR_WIDTH = 16;
const MIN_BAR_WIDTH = 4;
const NEARLY_SPENT = 0.8;
const GAP = '    ';

const STATUSES: Readonly<Record<ShownRun['status'], readonly [Style, string]>> = {
  running: ['cyan', 'running'],
  interrupted: ['yellow', 'interrupted'],
  'at-gate': ['cyan', 'at the gate'],
  ended: ['red', 'ended'],
  approved: ['green', 'approved'],
  rejected: ['red', 'rejected'],
  replay: ['magenta', 'replay'],
};

interface Gauge {
  readonly name: string;
  readonly share: number;
  readonly text: string;
}

/** A run's task, its budget, and what is happening in it now. */
export function bannerOf(model: Model, run: ShownRun): (width: number) => string[] {
  const { paint, replay } = model;
  const { id, task } = run.state;
  const status = `${paint(...STATUSES[run.status])}${replay ? describeReplay(replay) : ''}`;
  return (width) => [
    spread(paint('bold', oneLine(firstLine(task.statement))), `${status}  ${paint('dim', firstLine(id))}`, width),
    budgetLine(gaugesOf(run, model.nowMs), width, paint),
    oneLine(plainText(describeNow(run))),
  ];
}

function describeReplay(replay: Replay): string {
  const { position, records, isPlaying, speed } = replay;
  const pace = isOver(replay) ? 'over' : isPlaying ? `${speed}×` : 'paused';
  return ` ${Math.floor(position)}/${records.length} · ${pace}`;
}

function gaugesOf({ state: { attempts, budget, spend, updatedAt }, status }: ShownRun, nowMs: number): Gauge[] {
  const ms = spend.ms + (status === 'running' ? Math.max(0, nowMs - Date.parse(updatedAt)) : 0);
  const count = chargedAttempts(attempts).length;
  const { usd, tokens } = spend;
  const compact = (amount: number): string => amount.toLocaleString('en', { notation: 'compact' });
  return [
    { name: 'attempts', share: count / budget.attempts, text: `${count} of ${budget.attempts}` },
    {
      name: 'time',
      share: ms / 60_000 / budget.minutes,
      text: `${ms < 60_000 ? duration(ms) : `${Math.floor(ms / 60_000)}`} of ${budget.minutes} min`,
    },
    ...(usd === undefined
      ? []
      : [{ name: 'cost', share: usd / budget.usd, text: `$${usd.toFixed(2)} of $${budget.usd}` }]),
    ...(tokens === undefined || budget.tokens === undefined
      ? []
      : [{ name: 'tokens', share: tokens / budget.tokens, text: `${compact(tokens)} of ${compact(budget.tokens)}` }]),
  ];
}

/** The bars take the room that the figures leave. */
function budgetLine(gauges: readonly Gauge[], width: number, paint: Paint): string {
  const line = (barWidth: number): string =>
    gauges
      .map(({ name, share, text }) => [paint('dim', name), bar(share, barWidth, paint), text].filter(Boolean).join(' '))
      .join(barWidth > 0 ? GAP : '  ');
  const room = Math.floor((width - stringWidth(line(1))) / gauges.length) + 1;
  return line(room < MIN_BAR_WIDTH ? 0 : Math.min(room, MAX_BAR_WIDTH));
}

function bar(share: number, width: number, paint: Paint): string {
  if (width === 0) return '';
  const filled = clamp(Math.round((share || 0) * width), 0, width);
  return paint(share < NEARLY_SPENT ? 'cyan' : 'yellow', '━'.repeat(filled)) + paint('dim', '┄'.repeat(width - filled));
}

function describeNow({ state, status }: ShownRun): string {
  const { id, end, decision } = state;
  if (decision?.decision === 'approved')
    return `Approved by ${decision.by}, and landed as ${decision.landed?.slice(0, 12)}.`;
  if (decision) return `Rejected by ${decision.by}: ${decision.reason}`;
  if (status === 'interrupted') return `Nothing is lost. Go on with: ratchet resume ${id}`;
  if (!end) return describeWork(state);
  return (
    describeStop(end.stop) ||
    (end.commit ? `Commit ${end.commit.slice(0, 12)} waits at the gate.` : 'It changed nothing.')
  );
}
