import { firstLine } from '../../base/text.ts';
import type { InstalledSchedule } from '../../campaigns/schedule/install.ts';
import type { AuditedEntry, Ran } from '../../campaigns/schedule/schedule.ts';
import type { Tick } from '../../campaigns/schedule/ticks.ts';
import { paint } from './style.ts';
import { table } from './table.ts';

const NO_ENTRIES = 'The committed ratchet.yaml has no schedule.';

function painted(status: Tick['status']): string {
  if (status === 'ran') return paint('green', status);
  return paint(['failed', 'missed', 'interrupted'].includes(status) ? 'red' : 'yellow', status);
}

function when(at: string | null): string {
  return at === null ? 'never' : `${at.slice(0, 16).replace('T', ' ')} UTC`;
}

export function renderEntries(entries: readonly AuditedEntry[]): string {
  if (entries.length === 0) return NO_ENTRIES;
  const rows = entries.map(({ name, cron, next, job, ticks: [last] }) => [
    firstLine(name),
    cron,
    when(next),
    last ? painted(last.status) : '',
    firstLine(job, 80),
  ]);
  return table(['entry', 'cron', 'next', 'last', 'job'], rows);
}

export function renderAudit(entries: readonly AuditedEntry[]): string {
  if (entries.length === 0) return NO_ENTRIES;
  const renderEntry = ({ name, cron, job, next, ticks }: AuditedEntry): string => {
    const rows = ticks.map(({ at, status, reason, byHand }) => [
      `  ${when(at)}`,
      painted(status),
      `${byHand ? 'by hand: ' : ''}${reason}`,
    ]);
    const heading = `${paint('bold', firstLine(name))}  ${cron}  ${firstLine(job, 80)}`;
    return `${heading}\n${table([], [...rows, [`  ${when(next)}`, paint('dim', 'next'), '']])}`;
  };
  return entries.map(renderEntry).join('\n\n');
}

export function renderRan(ran: readonly Ran[]): string {
  const rows = ran.map(({ name, status, reason }) => [firstLine(name), painted(status), reason]);
  return rows.length > 0 ? table([], rows) : 'Nothing is due.';
}

export function renderInstalled({ file, text, action, note }: InstalledSchedule): string {
  return action === 'printed' ? text.trimEnd() : `${action} ${file}${note ? `: ${note}` : ''}`;
}
