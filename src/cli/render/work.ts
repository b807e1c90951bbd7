import { remember } from '../../base/memo.ts';
import { firstLine, plainText } from '../../base/text.ts';
import type { Next, Submitted } from '../../delivery/by-hand.ts';
import type { Worked } from '../../delivery/work/hand-off.ts';
import type { WorkEvent, WorkResult } from '../../delivery/work/work.ts';
import type { OnProgress } from '../../search/progress.ts';
import { showProgress } from './run.ts';
import type { StatusLine } from './status-line.ts';
import { paint } from './style.ts';
import { renderVerdict } from './verdict.ts';

const ENDINGS: Readonly<Record<Worked['ending'], string>> = {
  offered: 'waits for review',
  returned: 'is back in the queue',
  held: 'needs a person',
  withdrawn: 'was not handed off',
  answered: 'has its answer',
  lost: 'passed to another worker',
};

/** Shows a worker as it goes. Each line of a run names its item, since several can go at once. */
export function showWork(status: StatusLine): (event: WorkEvent) => void {
  const runs = new Map<number, OnProgress>();
  const lineFor = (item: number): Parameters<typeof showProgress>[0] => ({
    show: (text) => status.show(`#${item} · ${text}`),
    print: (line) => status.print(`#${item} ${line}`),
    paint: status.paint,
    spend: '',
  });
  let lastSaid = '';
  const sayOnce = (line: string): void => {
    if (line !== lastSaid) status.print((lastSaid = line));
    status.show('waiting');
  };
  return (event) => {
    switch (event.kind) {
      case 'claimed':
        lastSaid = '';
        return status.print(
          `#${event.item} ${firstLine(event.slug)}: claimed${event.job === 'rework' ? ' for rework' : ''}`,
        );
      case 'progress':
        return remember(runs, event.item, () => showProgress(lineFor(event.item)))(event.progress);
      case 'worked':
        runs.delete(event.worked.item);
        return status.print(describeWorked(event.worked));
      case 'shipping':
        lastSaid = '';
        return status.print(`#${event.item} ${firstLine(event.slug)}: ${firstLine(event.reason)}`);
      case 'idle':
        return sayOnce(`Nothing can start: ${plainText(event.reason)}.`);
      case 'trouble':
        return sayOnce(`${plainText(event.error.message)}; trying again at the next poll`);
    }
  };
}

function describeWorked({ item, slug, ending, reason, pull, outcome }: Worked): string {
  const more = pull ? `${outcome}, ${pull.url || `see \`ratchet status ${item}\``}` : firstLine(reason);
  return `#${item} ${firstLine(slug)} ${ENDINGS[ending]}${more && `: ${more}`}`;
}

/** Where one `item` was asked for, `idle` says nothing of the others. */
export function renderShift({ worked, idle }: WorkResult, item?: string): string {
  const counts = Object.keys(ENDINGS).flatMap((ending) => {
    const { length } = worked.filter((done) => done.ending === ending);
    return length > 0 ? `${length} ${ending}` : [];
  });
  if (item !== undefined)
    return counts.length > 0
      ? `${counts.join(', ')}.`
      : `That item cannot start now: ${plainText(idle ?? 'another worker took it')}.`;
  const rest =
    idle === null ? 'More can start.' : `Nothing ${worked.length > 0 ? 'more ' : ''}can start: ${plainText(idle)}.`;
  return counts.length > 0 ? `${counts.join(', ')}. ${rest}` : rest;
}

export function renderNext({ item, idle }: Next): string {
  if (!item) return `Nothing can start: ${plainText(idle)}.`;
  const { id, slug, job, task, context, from, branch, until } = item;
  const { statement, task_id: _id, ...keys } = task;
  const limits = Object.entries(keys).flatMap(([key, value]) =>
    value === undefined ? [] : `- ${key}: ${JSON.stringify(value)}`,
  );
  const steps = [
    `1. Start from the claimed commit: \`git switch -c ${branch} ${from.slice(0, 12)}\`. If you have begun, stay where you are.`,
    '2. Do the task. Where no failing test shows it yet, add one that fails without your change.',
    '3. Run `ratchet submit --summary "…"`. It grades the checkout, uncommitted files too. `ratchet next --release` gives the item back.',
  ];
  const parts = [
    `# #${id} ${slug}${job === 'rework' ? ' (rework)' : ''}`,
    `Claimed for this checkout until ${until}.`,
    `## Task\n\n${statement}`,
    ...(limits.length > 0 ? [`## Targets and limits\n\n${limits.join('\n')}`] : []),
    ...context.map(({ title, text }) => `## ${title}\n\n${text}`),
    `## What to do\n\n${steps.join('\n')}`,
  ];
  return plainText(parts.join('\n\n'));
}

export function renderSubmitted({ id, verdict, handedOff }: Submitted): string {
  const ending = handedOff
    ? describeWorked(handedOff)
    : `Nothing was handed off, and #${id} is still yours. Mend what is listed, then run ${paint('cyan', 'ratchet submit')} again.`;
  return verdict ? `${renderVerdict(verdict)}\n\n${ending}` : ending;
}
