import type { ComponentChildren, VNode } from 'preact';
import type { RunRow } from '../../runs.ts';
import { count, money, sentence } from '../format.ts';
import { linkTo } from '../route.ts';
import { wordForRun } from '../tones.ts';
import { Ago, Badge } from './basics.tsx';
import { Prose } from './messages.tsx';
import { Icon } from './icon.tsx';

interface RowProps {
  readonly href: string;
  readonly word: string;
  readonly title: string;
  readonly note: string;
  readonly children?: ComponentChildren;
}

export function Row({ href, word, title, note, children }: RowProps): VNode {
  return (
    <a class="row" href={href} data-stop>
      <Badge word={word} />
      <span class="what">
        <strong>{title}</strong>
        {note && (
          <span class="muted">
            <Prose text={sentence(note)} />
          </span>
        )}
      </span>
      <span class="facts">{children}</span>
      <Icon name="chevron" />
    </a>
  );
}

export function RunLine({ run }: { readonly run: RunRow }): VNode {
  const isParked = run.status === 'at-gate';
  const note = run.note || (isParked && run.outcome === 'green' ? 'Green: every stage holds' : '');
  const attempts =
    run.status === 'running' ? `${run.attempts} of ${run.budget.attempts}` : count(run.attempts, 'attempt');
  return (
    <Row
      href={linkTo('runs', run.run, ...(isParked ? ['review'] : []))}
      word={wordForRun(run)}
      title={run.title}
      note={note}
    >
      <span>{attempts}</span>
      <span class="wide-only">{run.spend.usd === undefined ? '' : money(run.spend.usd)}</span>
      <Ago at={run.updatedAt} />
    </Row>
  );
}
