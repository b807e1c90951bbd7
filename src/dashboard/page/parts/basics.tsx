import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { duration, moment, number } from '../format.ts';
import { labelOf, toneOf, type Tone } from '../tones.ts';
import { Icon, type IconName } from './icon.tsx';

const MINUTE_MS = 60_000;

export interface Titled {
  readonly title: string;
  readonly children?: ComponentChildren;
}

export function Badge({ word }: { readonly word: string }): VNode {
  return <span class={`badge ${toneOf(word)}`}>{labelOf(word)}</span>;
}

export function PageHead({ title, children }: Titled): VNode {
  return (
    <header class="page-head">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

interface PanelProps extends Titled {
  readonly count?: number;
  /** Stands at the far end of the heading. */
  readonly aside?: ComponentChildren;
}

export function Panel({ title, count, aside, children }: PanelProps): VNode {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {count !== undefined && <span class="count">{number(count)}</span>}
        {aside && <div class="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Empty({ icon, title, children }: Titled & { readonly icon: IconName }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Ago({ at }: { readonly at: string }): VNode {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), MINUTE_MS);
    return () => clearInterval(timer);
  }, []);
  const ms = Date.now() - Date.parse(at);
  return (
    <time dateTime={at} title={moment(Date.parse(at))}>
      {ms < MINUTE_MS ? 'just now' : `${duration(ms, 0)} ago`}
    </time>
  );
}

export function Meter({ share, tone }: { readonly share: number; readonly tone: Tone }): VNode {
  return (
    <span class={`meter ${tone}`} aria-hidden="true">
      <span style={{ width: `${Math.min(1, share) * 100}%` }} />
    </span>
  );
}

export function Stat({ title, value, children }: Titled & { readonly value: ComponentChildren }): VNode {
  return (
    <div class="stat">
      <dt>{title}</dt>
      <dd>
        <b>{value}</b> {children}
      </dd>
    </div>
  );
}

interface CappedProps<Item> {
  readonly items: readonly Item[];
  readonly step: number;
  readonly children: (item: Item, index: number) => ComponentChildren;
}

/** A list of any length, drawn a step at a time. */
export function Capped<Item>({ items, step, children }: CappedProps<Item>): VNode {
  const [shown, setShown] = useState(step);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <button class="more" onClick={() => setShown(shown * 3)}>
          Show more <span class="muted">{number(items.length - shown)} left</span>
        </button>
      )}
    </>
  );
}
