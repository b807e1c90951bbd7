import type { VNode } from 'preact';
import type { ItemStatus } from '../../../delivery/status.ts';
import { sentence } from '../format.ts';
import { useKeys } from '../keys.ts';
import { Badge, Capped } from '../parts/basics.tsx';
import { Prose } from '../parts/messages.tsx';
import { Icon } from '../parts/icon.tsx';
import { linkTo, webLink } from '../route.ts';
import { labelOf, toneOf } from '../tones.ts';

const LINKS_AT_ONCE = 12;

interface ItemProps {
  readonly item: ItemStatus;
  readonly items: readonly ItemStatus[];
}

export function ItemPanel({ item, items }: ItemProps): VNode {
  const { slug, title, state, reason, priority, risk, locks, by, run, pull, url } = item;
  const review = pull && state !== 'done' ? linkTo('queue', slug, 'review') : undefined;
  useKeys({ v: review === undefined ? undefined : () => location.assign(review) });
  const facts = { Plan: slug, Priority: priority, Risk: risk, Locks: locks.join(', '), Worker: by };
  return (
    <aside class="panel item" aria-label="The selected item">
      <header>
        <h2>{title}</h2>
        <a class="tool" href={linkTo('queue')} aria-label="Close">
          <Icon name="cross" />
        </a>
      </header>
      <div class="pad stack">
        <p class="meta">
          <Badge word={state} />
          {run && <a href={linkTo('runs', run)}>Run</a>}
          <Outside url={url} title={`Item #${item.id}`} />
          <Outside url={pull?.url} title={`Pull request #${pull?.id}`} />
        </p>
        {reason && state !== 'blocked' && (
          <p class="statement">
            <Prose text={sentence(reason)} />
          </p>
        )}
        {state === 'needs-human' && (
          <p class="muted">
            To send it back to work, change its plan or run <code>ratchet retry {item.id} "your answer"</code>.
          </p>
        )}
        {review && (
          <a class="button primary" href={review}>
            Review
          </a>
        )}
        <dl class="pairs">
          {Object.entries(facts).map(([name, value]) => value && [<dt>{name}</dt>, <dd>{value}</dd>])}
        </dl>
      </div>
      <Dependencies item={item} items={items} />
    </aside>
  );
}

function Outside({ url, title }: { readonly url: string | undefined; readonly title: string }): VNode | null {
  const href = webLink(url);
  return href ? (
    <a href={href} target="_blank" rel="noreferrer">
      {title}
    </a>
  ) : null;
}

function Dependencies({ item, items }: ItemProps): VNode {
  const bySlug = new Map(items.map((other) => [other.slug, other]));
  const dependants = items.filter((other) => other.blocked_by.includes(item.slug)).map(({ slug }) => slug);
  // A plan that was finished before it reached the board is no item.
  const link = (slug: string): VNode => {
    const { title = slug, state = 'done' } = bySlug.get(slug) ?? {};
    return (
      <a class={`dependency ${toneOf(state)}`} href={bySlug.has(slug) ? linkTo('queue', slug) : undefined}>
        <span>{title}</span>
        <span class="faint">{labelOf(state)}</span>
      </a>
    );
  };
  const list = (title: string, slugs: readonly string[]): VNode => (
    <div class="pad">
      <h3>{title}</h3>
      <Capped items={slugs} step={LINKS_AT_ONCE}>
        {link}
      </Capped>
      {slugs.length === 0 && <p class="faint">Nothing</p>}
    </div>
  );
  return (
    <>
      {list('Comes after', item.blocked_by)}
      {list('Unblocks', dependants)}
    </>
  );
}
