import { counted, firstLine, plainText } from '../../base/text.ts';
import type { Durations, Metrics, Rate } from '../../delivery/metrics.ts';
import type { State } from '../../delivery/state/standing.ts';
import type { ItemDetail, ItemStatus, QueueStatus } from '../../delivery/status.ts';
import type { Synced } from '../../delivery/sync.ts';
import { STATE_COLOURS } from '../../display/style.ts';
import { duration, indent, paint } from './style.ts';

const MAX_ROWS = 15;
const MAX_DONE_ROWS = 3;
const MAX_SLUG_WIDTH = 40;

export function renderSynced({ created, updated, unchanged, branch, unpublished }: Synced): string {
  const named = `${unpublished.slice(0, 3).join(', ')}${unpublished.length > 3 ? ', …' : ''}`;
  const left = `\nLeft out, until committed on ${branch} and pushed to any remote: ${plainText(named)}.`;
  return `${created} created, ${updated} updated, ${unchanged} unchanged.${unpublished.length > 0 ? left : ''}`;
}

export function renderStatus({ items, counts, next, idle, paused, board, branch }: QueueStatus): string {
  const width = Math.min(MAX_SLUG_WIDTH, Math.max(0, ...items.map(({ slug }) => slug.length)));
  const groups = (Object.keys(counts) as State[]).flatMap((state) => {
    const all = items.filter((item) => item.state === state);
    const shown = state === 'done' ? all.slice(-MAX_DONE_ROWS) : all.slice(0, MAX_ROWS);
    const more = all.length > shown.length ? [paint('dim', `  and ${all.length - shown.length} more`)] : [];
    const rows = shown.flatMap((item) => rowsOf(item, width, item.reason !== paused && item.id !== null));
    return all.length > 0 ? [`${paint(STATE_COLOURS[state], state)} (${all.length})`, ...rows, ...more].join('\n') : [];
  });
  const toReview = board === 'local' ? items.find(({ state }) => state === 'in-review') : undefined;
  return [
    ...groups,
    next !== null && paused && `${paint('yellow', 'Note')}: ${plainText(paused)}.`,
    next === null
      ? `Nothing can start: ${plainText(idle ?? '')}.`
      : `Next is #${next}, from ${branch}: ${paint('cyan', 'ratchet work')}`,
    toReview && `To review #${toReview.id}: ${paint('cyan', `ratchet status ${toReview.id}`)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function rowsOf({ id, slug, title, reason, pull, state }: ItemStatus, width: number, withReason: boolean): string[] {
  const detail = [withReason && firstLine(reason, 140), state !== 'done' && pull?.url].filter(Boolean).join(' · ');
  const row = `  ${(id === null ? '-' : `#${id}`).padEnd(5)} ${firstLine(slug, MAX_SLUG_WIDTH).padEnd(width)}  ${firstLine(title, 70)}`;
  return detail ? [row, paint('dim', `        ${detail}`)] : [row];
}

export function describeChange({ id, slug, state, reason, pull, url }: ItemStatus): string {
  const where = state === 'needs-human' ? url : pull?.url;
  return `#${id} ${firstLine(slug)} is ${paint(STATE_COLOURS[state], state)}${reason && `: ${firstLine(reason)}`}${where ? `  ${where}` : ''}`;
}

export function renderItem(item: ItemDetail): string {
  const { id, slug, title, state, reason, pull, pullBody, thread, base } = item;
  const commands = pull && [
    `git diff ${base.slice(0, 12)}...${pull.commit.slice(0, 12)}`,
    `ratchet approve ${id} --commit ${pull.commit.slice(0, 12)}`,
    `ratchet reject ${id} --reason "…"`,
  ];
  const said = thread.map(({ author, body, createdMs }) => {
    const text = plainText(body).replace(/\n+`ratchet:[^`]+`\s*$/, '');
    return `${paint('dim', `${firstLine(author)}, ${new Date(createdMs).toISOString()}`)}\n${indent(text, 2)}`;
  });
  return [
    `${id === null ? '' : `#${id} `}${paint('bold', firstLine(title))} (${firstLine(slug)})\n${paint(STATE_COLOURS[state], state)}${reason && `: ${plainText(reason)}`}`,
    pull && `Pull request #${pull.id} ${pull.url || `from ${pull.branch}`}\n${indent(plainText(pullBody ?? ''), 2)}`,
    ...said,
    state === 'in-review' && pull?.url === '' && commands?.map((line) => `  ${paint('cyan', line)}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function renderMetrics({ worked, merged, cycleTime, reviewTime, rework, firstTryGreen, cost }: Metrics): string {
  if (worked === 0) return 'No item has been worked on yet.';
  const times = ({ medianMs, p90Ms }: Durations): string =>
    medianMs === null || p90Ms === null
      ? 'nothing is merged yet'
      : `median ${duration(medianMs)}, nine in ten within ${duration(p90Ms)}`;
  const share = ({ count, of, rate }: Rate): string =>
    rate === null ? 'none yet' : `${Math.round(rate * 100)}% (${count} of ${of})`;
  const each = cost.usdPerMerge === null ? '' : `, $${cost.usdPerMerge.toFixed(2)} for each merge`;
  const rows = {
    items: `${worked} worked on, ${merged} merged`,
    runs: `${cost.runs}, with ${counted(cost.attempts, 'attempt')}`,
    'cycle time': times(cycleTime),
    'in review': times(reviewTime),
    rework: share(rework),
    'first-try green': share(firstTryGreen),
    cost:
      cost.usd === null
        ? 'no agent reported any'
        : `$${cost.usd.toFixed(2)}${each} (reported for ${cost.priced} of ${cost.runs} runs)`,
  };
  return Object.entries(rows)
    .map(([name, value]) => `${name.padEnd(17)}${value}`)
    .join('\n');
}
