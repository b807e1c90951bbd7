import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ItemStatus } from '../../../delivery/status.ts';
import type { QueueView } from '../../queue.ts';
import type { Resource } from '../data.ts';
import { sentence } from '../format.ts';
import { Empty, PageHead } from '../parts/basics.tsx';
import { Loaded, Notice, Prose } from '../parts/messages.tsx';
import { Board } from '../parts/board.tsx';
import { Filter, matches } from '../parts/controls.tsx';
import { labelOf } from '../tones.ts';
import { ItemPanel } from './item.tsx';
import { ItemReview } from './item-review.tsx';

interface QueueProps {
  readonly queue: Resource<QueueView>;
  /** Nothing, an item's slug, or that and `review`. */
  readonly route: readonly string[];
}

export function QueuePage({ queue, route: [slug, view] }: QueueProps): VNode {
  return (
    <Loaded from={queue}>
      {(data) => {
        const item = data.items.find((other) => encodeURIComponent(other.slug) === slug || String(other.id) === slug);
        return item?.pull && view === 'review' ? (
          <ItemReview key={slug} queue={data} item={item} />
        ) : (
          <Queue queue={data} item={item} />
        );
      }}
    </Loaded>
  );
}

function Queue({ queue, item }: { readonly queue: QueueView; readonly item: ItemStatus | undefined }): VNode {
  const { items, idle, paused } = queue;
  const [query, setQuery] = useState('');
  const found = useMemo(
    () =>
      items.filter(({ id, slug, title, state, priority }) =>
        matches(query, `#${id}`, slug, title, labelOf(state), priority),
      ),
    [items, query],
  );
  if (items.length === 0)
    return (
      <div class="stack narrow">
        <PageHead title="Queue" />
        <Empty icon="board" title="The queue is empty">
          Commit a plan as <code>plan/0001-name.md</code>, then run <code>ratchet sync</code>.
        </Empty>
      </div>
    );
  return (
    <div class="stack fills">
      <PageHead title="Queue">
        <span class="muted status-line">
          <Prose text={paused ? '' : idle ? `Nothing can start: ${idle}` : `Next to start: #${queue.next}`} />
        </span>
        <Filter label="Filter by title, state or priority" value={query} onChange={setQuery} />
      </PageHead>
      {paused && (
        <Notice tone="red" title="The line is paused">
          <Prose text={sentence(paused)} />
        </Notice>
      )}
      <div class="board-and-item">
        <Board items={found} all={items} selected={item} />
        {item && <ItemPanel key={item.slug} item={item} items={items} />}
      </div>
    </div>
  );
}
