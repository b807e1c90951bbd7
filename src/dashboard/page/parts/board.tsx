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

/** By slug, what each open item waits for and what waits for it. */
function linksOf(items: readonly ItemStatus[]): Map<string, string> {
  const open = new Map(items.filter(({ state }) => state !== 'done').map((item) => [item.slug, item]));
  const unblocks = new Map<string, number>();
  for (const slug of [...open.values()].flatMap((item) => item.blocked_by))
    unblocks.set(slug, (unblocks.get(slug) ?? 0) + 1);
  const describe = ({ slug, priority, blocked_by: blockers }: ItemStatus): string => {
    const waits = blockers
      .flatMap((name) => open.get(name) ?? [])
      .map(({ id, slug: name }) => (id === null ? name : `#${id}`));
    const parts = [
      waits.length > 0 && `after ${waits.join(', ')}`,
      unblocks.has(slug) && `unblocks ${unblocks.get(slug)}`,
    ];
    return [...parts, priority !== 'medium' && `${priority} priority`].filter(Boolean).join(' · ');
  };
  return new Map([...open].map(([slug, item]) => [slug, describe(item)]));
}

export function Board({ items, all, selected }: BoardProps): VNode {
  const columns = useMemo(() => columnsOf(items), [items]);
  const links = useMemo(() => linksOf(all), [all]);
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
        <Column title={title} items={columns[index] ?? []} selected={selected} links={links} />
      ))}
    </div>
  );
}

interface ColumnProps extends Omit<BoardProps, 'all'> {
  readonly title: string;
  readonly links: ReadonlyMap<string, string>;
}

function Column({ title, items, selected, links }: ColumnProps): VNode {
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
            <Card key={item.slug} item={item} selected={selected} links={links} />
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
  links,
}: Pick<ColumnProps, 'selected' | 'links'> & { readonly item: ItemStatus }): VNode {
  const { id, slug, title, state, blocked_by: blockers } = item;
  const isRelated = selected && (selected.blocked_by.includes(slug) || blockers.includes(selected.slug));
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
      <span class="links">{links.get(slug) || slug}</span>
    </a>
  );
}
