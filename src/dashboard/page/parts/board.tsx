import type { VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import type { ItemStatus } from '../../../delivery/status.ts';
import { number } from '../format.ts';
import { useKeys } from '../keys.ts';
import { useRowsInView } from '../measure.ts';
import { linkTo } from '../route.ts';
import { Badge } from './basics.tsx';

const CARD_PX = 104;
const PRIORITIES = ['high', 'medium', 'low'];

/** A state that is not named here is taken to wait. */
const COLUMNS = [
  { title: 'Waiting', states: ['blocked', 'draft'] },
  { title: 'Ready', states: ['changes-requested', 'ready'] },
  { title: 'In progress', states: ['in-progress'] },
  { title: 'With a person', states: ['needs-human', 'in-review'] },
  { title: 'Done', states: ['done'] },
];

interface BoardProps {
  readonly items: readonly ItemStatus[];
  /** With those that the filter hides. */
  readonly all: readonly ItemStatus[];
  readonly selected: ItemStatus | undefined;
}

function columnsOf(items: readonly ItemStatus[]): ItemStatus[][] {
  const columnOf = ({ state }: ItemStatus): number =>
    Math.max(
      0,
      COLUMNS.findIndex(({ states }) => states.includes(state)),
    );
  return COLUMNS.map(({ states }, index) => {
    const rank = ({ state, priority }: ItemStatus): number =>
      states.indexOf(state) * PRIORITIES.length + PRIORITIES.indexOf(priority);
    const members = items.filter((item) => columnOf(item) === index);
    return states.includes('done') ? members.toReversed() : members.toSorted((a, b) => rank(a) - rank(b));
  });
}

export function Board({ items, all, selected }: BoardProps): VNode {
  const columns = useMemo(() => columnsOf(items), [items]);
  const unblocks = useMemo(() => {
    const counts = new Map<string, number>();
    for (const slug of all.flatMap((item) => item.blocked_by)) counts.set(slug, (counts.get(slug) ?? 0) + 1);
    return counts;
  }, [all]);
  const filled = columns.filter((column) => column.length > 0);
  const across = filled.findIndex((column) => selected && column.includes(selected));
  const down = (selected && filled[across]?.indexOf(selected)) ?? 0;
  const move = (byColumn: number, byRow: number) => (): void => {
    const column = filled[across < 0 ? 0 : across + byColumn] ?? [];
    const item = column[across < 0 ? 0 : Math.min(down + byRow, column.length - 1)];
    if (item) location.replace(linkTo('queue', item.slug));
  };
  const [h, j, k, l] = [move(-1, 0), move(0, 1), move(0, -1), move(1, 0)];
  useKeys({
    h,
    j,
    k,
    l,
    ArrowLeft: h,
    ArrowDown: j,
    ArrowUp: k,
    ArrowRight: l,
    Escape: () => location.replace(linkTo('queue')),
  });
  return (
    <div class="board">
      {COLUMNS.map(({ title }, index) => (
        <Column title={title} items={columns[index] ?? []} selected={selected} unblocks={unblocks} />
      ))}
    </div>
  );
}

interface ColumnProps extends Omit<BoardProps, 'all'> {
  readonly title: string;
  /** How many items name each slug as a blocker. */
  readonly unblocks: ReadonlyMap<string, number>;
}

function Column({ title, items, selected, unblocks }: ColumnProps): VNode {
  const at = selected ? items.indexOf(selected) : -1;
  const { ref, onScroll, first, end } = useRowsInView(items.length, CARD_PX, at);
  useLayoutEffect(() => {
    if (at >= 0) ref.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [at]);
  return (
    <section class="column" aria-label={title}>
      <h2>
        {title} <span class="count">{number(items.length)}</span>
      </h2>
      <div ref={ref} onScroll={onScroll}>
        <div style={{ height: `${items.length * CARD_PX}px`, paddingTop: `${first * CARD_PX}px` }}>
          {items.slice(first, end).map((item) => (
            <Card key={item.slug} item={item} selected={selected} unblocks={unblocks.get(item.slug) ?? 0} />
          ))}
        </div>
        {items.length === 0 && <p class="none">None</p>}
      </div>
    </section>
  );
}

function Card({
  item,
  selected,
  unblocks,
}: Pick<BoardProps, 'selected'> & { readonly item: ItemStatus; readonly unblocks: number }): VNode {
  const { id, slug, title, state, priority, blocked_by: blockers } = item;
  const isRelated = selected && (selected.blocked_by.includes(slug) || blockers.includes(selected.slug));
  const links = [
    state === 'blocked' && `after ${blockers.length}`,
    state !== 'done' && unblocks > 0 && `unblocks ${unblocks}`,
  ];
  return (
    <a
      class={`card ${isRelated ? 'related' : ''}`}
      href={linkTo('queue', slug)}
      aria-current={item === selected || undefined}
    >
      <strong>{title}</strong>
      <span class="meta">
        <Badge word={state} />
        <span class="mono">{id === null ? 'not synced' : `#${id}`}</span>
      </span>
      <span class="faint links">
        {[priority === 'high' && state !== 'done' && 'high priority', ...links].filter(Boolean).join(' · ') || slug}
      </span>
    </a>
  );
}
