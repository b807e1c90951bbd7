import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DiffFile, DiffLine } from '../../patch.ts';
import { number } from '../format.ts';
import { Capped } from './basics.tsx';
import { Icon } from './icon.tsx';
import { ReasonCard, type Reason } from './verdict.tsx';

/** Files open by themselves until this many lines are on the page. */
const OPEN_LINES = 3000;
const LINES_AT_ONCE = 1000;
const FILES_AT_ONCE = 200;
const SIGNS: Readonly<Partial<Record<DiffLine['kind'], string>>> = { added: '+', removed: '−' };

interface DiffProps {
  readonly files: readonly DiffFile[];
  readonly reasons: readonly Reason[];
}

export function Diff({ files, reasons }: DiffProps): VNode {
  const about = ({ path }: DiffFile): Reason[] => reasons.filter(({ file }) => file === path);
  const flagged = files.filter((file) => about(file).length > 0);
  const ordered = [...flagged, ...files.filter((file) => !flagged.includes(file))];
  let lines = 0;
  const open = new Set(ordered.filter((file) => (lines += Math.min(file.lines.length, LINES_AT_ONCE)) <= OPEN_LINES));
  return (
    <Capped items={ordered} step={FILES_AT_ONCE}>
      {(file) => <File file={file} reasons={about(file)} opens={open.has(file)} />}
    </Capped>
  );
}

export function Changes({ files }: Pick<DiffProps, 'files'>): VNode {
  const sum = (key: 'added' | 'removed'): string => number(files.reduce((all, file) => all + file[key], 0));
  return (
    <span class="changes">
      <span class="green">+{sum('added')}</span> <span class="red">−{sum('removed')}</span>
    </span>
  );
}

/** Opens the file that a reason is about, and goes to its line. */
export function goToReason(reason: Reason): void {
  const file = document.getElementById(`file:${reason.file}`) as HTMLDetailsElement | null;
  if (!file) return;
  file.open = true;
  file.querySelector('summary')?.focus({ preventScroll: true });
  // The lines of a file that was closed are drawn by the next frame.
  requestAnimationFrame(() => (file.querySelector(`[data-line="${reason.line}"]`) ?? file).scrollIntoView());
}

function File({
  file,
  reasons,
  opens,
}: Pick<DiffProps, 'reasons'> & { readonly file: DiffFile; readonly opens: boolean }): VNode {
  const [isOpen, setIsOpen] = useState(opens);
  const { path, notes, lines } = file;
  // A reason about a line that is gone counts in the old file.
  const lineOf = ({ line }: Reason): DiffLine | undefined =>
    lines.find(({ after }) => after === line) ??
    lines.find(({ kind, before }) => kind === 'removed' && before === line);
  const placed = reasons.map((reason) => ({ reason, line: lineOf(reason) }));
  const at = (line: DiffLine | undefined): VNode[] =>
    placed.flatMap((item) =>
      item.line === line ? (
        <ReasonCard
          reason={withoutEcho(item.reason, line)}
          place={!line && item.reason.line && `line ${item.reason.line}`}
        />
      ) : (
        []
      ),
    );
  const lastFlagged = lines.findLastIndex((line) => placed.some((item) => item.line === line));
  return (
    <details
      class="file"
      id={`file:${path}`}
      open={isOpen}
      onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}
    >
      <summary data-stop>
        <Icon name="chevron" />
        <span class="path">{path}</span>
        {notes.map((note) => (
          <span class="tag">{note}</span>
        ))}
        {reasons.length > 0 && <span class="count amber">{reasons.length}</span>}
        <Changes files={[file]} />
      </summary>
      {isOpen && at(undefined)}
      {isOpen && lines.length === 0 && <p class="pad muted">No lines to show.</p>}
      {isOpen && (
        <Capped items={lines} step={Math.max(LINES_AT_ONCE, lastFlagged + 1)}>
          {(line) => [<Line line={line} />, at(line)]}
        </Capped>
      )}
    </details>
  );
}

/** A rule's detail often only quotes the line that stands above it. */
function withoutEcho(reason: Reason, line: DiffLine | undefined): Reason {
  const quoted = line?.text.trim();
  return quoted && reason.detail?.trim().startsWith(quoted) ? { ...reason, detail: '' } : reason;
}

function Line({ line: { kind, text, before, after } }: { readonly line: DiffLine }): VNode {
  return (
    <div class={`line ${kind}`} data-line={after ?? before}>
      <span>{before}</span>
      <span>{kind === 'hunk' ? '⋯' : after}</span>
      <span>{SIGNS[kind]}</span>
      <code>{text}</code>
    </div>
  );
}
