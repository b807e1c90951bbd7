import type { VNode } from 'preact';
import type { ReviewView } from '../../review.ts';
import type { RunView } from '../../runs.ts';
import { sentence, shortCommit } from '../format.ts';
import { linkTo } from '../route.ts';
import { toneOf, wordForRun } from '../tones.ts';
import { Ago, Badge } from './basics.tsx';
import { Notice, Prose } from './messages.tsx';
import { Decision } from './decision.tsx';

interface RunHeadProps {
  readonly run: RunView;
  readonly tab: 'tree' | 'review' | 'node';
  /** The diff on the screen. */
  readonly shown?: ReviewView | undefined;
}

const STOPS = new Map([
  ['question', 'The agent has a question'],
  ['split', 'The agent says that the task is too big'],
  ['gave-up', 'The agent gave up'],
  ['error', 'The run could not go on'],
]);

export function RunHead({ run, tab, shown }: RunHeadProps): VNode {
  const link = (name: RunHeadProps['tab'], title: string, ...path: string[]): VNode => (
    <a href={linkTo('runs', run.run, ...path)} aria-current={tab === name ? 'page' : undefined}>
      {title}
    </a>
  );
  return (
    <>
      <header class="page-head run-head">
        <div>
          <h1>{run.title}</h1>
          <p class="meta">
            <Badge word={wordForRun(run)} />
            <span class="mono">{run.run}</span>
            <span>
              from <span class="mono">{run.branch ?? shortCommit(run.base)}</span>
            </span>
            {run.partOf && <span>part of {run.partOf}</span>}
            <Ago at={run.startedAt} />
            {run.stop?.reason === 'budget' && <span>{run.stop.message}</span>}
          </p>
        </div>
        {(run.commit || tab === 'node') && (
          <nav class="choice" aria-label="This run">
            {link('tree', 'Tree')}
            {run.commit && link('review', 'Diff', 'review')}
          </nav>
        )}
        <div class="actions">
          <Actions run={run} tab={tab} shown={shown} />
        </div>
      </header>
      <Standing run={run} />
    </>
  );
}

/** Approving is offered only beside the diff. The queue's work is decided as its item, and a part with its whole. */
function Actions({ run: { run, status, branch, item, partOf }, tab, shown }: RunHeadProps): VNode | null {
  const review = (...path: string[]): VNode => (
    <a class="button primary" href={linkTo(...path, 'review')}>
      Review and decide
    </a>
  );
  if (item !== null)
    return (
      <a class="button" href={linkTo('queue', item)}>
        Item #{item}
      </a>
    );
  if (partOf || tab === 'node' || !['at-gate', 'ended', 'interrupted'].includes(status)) return null;
  if (status === 'at-gate' && tab === 'tree') return review('runs', run);
  return <Decision of="run" path={`runs/${run}`} branch={branch} view={status === 'at-gate' ? shown : undefined} />;
}

function Standing({
  run: { run, status, decision, stop, branch, nodes, item, partOf },
}: Pick<RunHeadProps, 'run'>): VNode | null {
  if (decision) {
    const { by, landed, reason } = decision;
    return (
      <Notice tone={landed ? 'green' : 'grey'} title={`${sentence(decision.decision)} by ${by.replace(/ <.*/, '')}`}>
        {landed ? <Prose text={`Landed on \`${branch ?? 'HEAD'}\` as \`${shortCommit(landed)}\`.`} /> : reason}
      </Notice>
    );
  }
  if (status === 'interrupted')
    return (
      <Notice tone="amber" title="It stopped before its end, and nothing is lost">
        <code>ratchet resume {run}</code> goes on with it.
      </Notice>
    );
  const title = stop && STOPS.get(stop.reason);
  if (!title) return null;
  const asker = nodes.reduce((last, { number }) => Math.max(last, number), 0);
  const canAnswer = stop.reason === 'question' && item === null && partOf === null;
  const next = canAnswer
    ? `To answer: \`ratchet rewind ${run}-${asker} "your answer"\``
    : sentence(stop.problem?.hint ?? '');
  return (
    <Notice tone={toneOf(stop.reason)} title={title}>
      <Prose text={[stop.message.trim(), next].filter(Boolean).join('\n')} />
    </Notice>
  );
}
