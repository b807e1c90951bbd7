import type { VNode } from 'preact';
import type { QueueView } from '../../queue.ts';
import type { Overview } from '../../runs.ts';
import type { Resource } from '../data.ts';
import { Capped, Empty, PageHead, Panel } from '../parts/basics.tsx';
import { ProblemNotice } from '../parts/messages.tsx';
import { Row, RunLine } from '../parts/rows.tsx';
import { linkTo } from '../route.ts';

const ROWS_AT_ONCE = 20;

/** A row for each thing that waits for a person. An item stands for its runs. */
export function needsOf({ waiting, damaged }: Overview, queue: QueueView | undefined): VNode[] {
  const items = queue?.items.filter(({ state }) => state === 'in-review' || state === 'needs-human') ?? [];
  return [
    ...waiting.map((run) => <RunLine key={run.run} run={run} />),
    ...items.map(({ id, slug, title, state, reason, pull }) => (
      <Row
        key={slug}
        href={linkTo('queue', slug, ...(state === 'in-review' ? ['review'] : []))}
        word={state}
        title={title}
        note={reason || `Pull request #${pull?.id} waits for a decision`}
      >
        <span>Item #{id}</span>
      </Row>
    )),
    ...damaged.map(({ run, message }) => (
      <Row key={run} href={linkTo('runs', run)} word="damaged" title={`Run ${run}`} note={message} />
    )),
  ];
}

export function Home({ overview, queue }: { readonly overview: Overview; readonly queue: Resource<QueueView> }): VNode {
  const { running, recent, total } = overview;
  const needs = needsOf(overview, queue.data);
  const isNew = total === 0 && !queue.data?.items.length;
  return (
    <div class="stack narrow">
      <PageHead title="Inbox" />
      {queue.problem && queue.problem.code !== 'offline' && (
        <ProblemNotice problem={{ ...queue.problem, message: `The queue cannot be read: ${queue.problem.message}` }} />
      )}
      <Panel title="Needs a person" count={needs.length}>
        <Capped items={needs} step={ROWS_AT_ONCE}>
          {(row) => row}
        </Capped>
        {needs.length === 0 &&
          (isNew ? (
            <Empty icon="inbox" title="Nothing has run here yet">
              Start with <code>ratchet run "what you want"</code>. Work that passes the verifier waits here for your
              decision.
            </Empty>
          ) : (
            <Empty icon="check" title={queue.data ? 'Nothing needs you' : 'No run needs you'}>
              Work at the gate, questions and interrupted runs show here.
            </Empty>
          ))}
      </Panel>
      {running.length > 0 && (
        <Panel title="Running" count={running.length}>
          {running.map((run) => (
            <RunLine key={run.run} run={run} />
          ))}
        </Panel>
      )}
      {recent.length > 0 && (
        <Panel title="Recent" aside={<a href={linkTo('runs')}>All runs</a>}>
          {recent.map((run) => (
            <RunLine key={run.run} run={run} />
          ))}
        </Panel>
      )}
    </div>
  );
}
