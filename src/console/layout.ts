import { footerLines, topLine } from './chrome.ts';
import type { Model, Size } from './model.ts';
import { pageOf } from './navigation.ts';
import { isWide, type Page, type Pane } from './page.ts';
import { clamp, spread } from './text.ts';

const MIN_SIZE: Size = { columns: 60, rows: 16 };
/** Stacked panes can spare blank rows around the banner from this height on. */
const ROOMY_ROWS = 28;
/** Every line has a column to its left, which holds a list's cursor. */
const GUTTER = 2;
/** Of the height, the most that a list takes above its detail; and its rows while the detail is moved. */
const LIST_SHARE = 0.45;
const SHRUNK_LIST_HEIGHT = 4;

export interface Area extends Size {
  readonly lines: readonly string[];
}

/** A pane in its place. It shows `room` of its `count` lines, from `top` on. */
export interface Viewport extends Area {
  readonly pane: Pane;
  readonly top: number;
  readonly room: number;
  readonly count: number;
}

export interface Frame extends Size {
  readonly page: Page;
  readonly header: readonly string[];
  readonly isSideBySide: boolean;
  readonly viewports: readonly Viewport[];
  /** The one that the arrow keys move. There is none on a screen that is too small to show anything. */
  readonly moved: Viewport | undefined;
  readonly footer: readonly string[];
}

export function frameOf(model: Model): Frame {
  const { columns, rows } = model.size;
  const page = pageOf(model);
  const frame = { columns, rows, page, isSideBySide: isWide(model) };
  if (columns < MIN_SIZE.columns || rows < MIN_SIZE.rows) {
    const header = ['This window is too small.', `Ratchet needs ${MIN_SIZE.columns}×${MIN_SIZE.rows}.`, 'q quits.'];
    return { ...frame, header, viewports: [], moved: undefined, footer: [] };
  }
  const width = columns - GUTTER;
  const indented = (line: string): string => ` ${line}`;
  const banner = page.banner?.(width) ?? [];
  const gap = isWide(model) || rows >= ROOMY_ROWS ? [''] : [];
  const header = [topLine(model, width), ...gap, ...banner, ...(banner.length > 0 ? gap : [])].map(indented);
  const footer = footerLines(model, page, width).map(indented);
  const sizes = share(model, page, { columns, rows: rows - header.length - footer.length });
  const focus = model.isAside ? page.panes.length - 1 : 0;
  const viewports = page.panes.map((pane, index) => place(model, pane, sizes[index] as Size, index === focus));
  return { ...frame, header, footer, viewports, moved: viewports[focus] };
}

function share(model: Model, { panes: [first, second], share: part = 0.5 }: Page, body: Size): Size[] {
  const { columns, rows } = body;
  if (!second) return [body];
  if (isWide(model)) {
    const left = Math.floor(columns * part);
    return [
      { columns: left, rows },
      { columns: columns - left, rows },
    ];
  }
  const wanted = first.lines(columns - GUTTER).length + (first.list?.heading ? 3 : 2);
  const upper = Math.min(
    wanted,
    model.isAside ? SHRUNK_LIST_HEIGHT : Math.ceil(rows * (first.list?.heading ? 0.65 : LIST_SHARE)),
  );
  return [
    { columns, rows: upper },
    { columns, rows: rows - upper },
  ];
}

function place({ paint, scrolled }: Model, pane: Pane, size: Size, isMoved: boolean): Viewport {
  const { list, id, title } = pane;
  const width = size.columns - GUTTER;
  const all = pane.lines(width);
  const heading = list?.heading ? [`   ${list.heading}`] : [];
  const room = Math.max(1, size.rows - 1 - heading.length);
  const top = clamp(list ? list.row - Math.floor(room / 2) : (scrolled[id] ?? 0), 0, all.length - room);
  const shown = all.slice(top, top + room).map((line, index) => {
    if (!list) return ` ${line}`;
    return top + index === list.row ? ` ${paint('cyan', '▶')} ${paint('bold', line)}` : `   ${line}`;
  });
  const range = list ? `${list.row + 1}` : `${top + 1}–${top + shown.length}`;
  const name = isMoved ? paint('bold', title) : paint('dim', title);
  const rule = (count: number): string => paint('dim', ` ${(isMoved ? '━' : '─').repeat(Math.max(0, count - 1))}`);
  const head = spread(name, all.length > room ? paint('dim', ` ${range} of ${all.length}`) : '', width, rule);
  return { ...size, pane, top, room, count: all.length, lines: [` ${head}`, ...heading, ...shown] };
}
