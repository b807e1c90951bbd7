import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { RunView } from '../../runs.ts';
import { useResource } from '../data.ts';
import { duration, money, number, shortNumber } from '../format.ts';
import { useKeys } from '../keys.ts';
import { Meter, Panel, Stat } from '../parts/basics.tsx';
import { Loaded } from '../parts/messages.tsx';
import { RunHead } from '../parts/run-head.tsx';
import { Scores } from '../parts/scores.tsx';
import { Tree } from '../parts/tree.tsx';
import { linkTo } from '../route.ts';
import { toneOf } from '../tones.ts';
import { NodePanel } from './node.tsx';
import { RunReview } from './review.tsx';

interface RunProps {
  readonly id: string;
  /** Nothing, a node, `review`, or a node and `review`. */
  readonly route: readonly string[];
  readonly revision: string;
}

export function RunPage({ id, route, revision }: RunProps): VNode {
  const run = useResource<RunView>(`runs/${id}`, { revision });
  const node = /^\d+$/.test(route[0] ?? '') ? Number(route[0]) : undefined;
  return (
    <Loaded from={run}>
      {(data) =>
        route.at(-1) === 'review' ? (
          <RunReview key={node} run={data} node={node} />
        ) : (
          <Attempts run={data} chosen={node} />
        )
      }
    </Loaded>
  );
}

function Attempts({ run, chosen }: { readonly run: RunView; readonly chosen: number | undefined }): VNode {
  const { nodes, status } = run;
  const latest = nodes.reduce((a, b) => (a.number > b.number ? a : b));
  const followed = (status !== 'running' && nodes.find(({ best }) => best)) || latest;
  const node = nodes.find((item) => item.number === chosen) ?? followed;
  const select = (wanted: number): void => location.replace(linkTo('runs', run.run, wanted));
  const scores = useMemo(() => nodes.length > 2 && <Scores nodes={nodes} onSelect={select} />, [nodes]);
  const review = run.commit && linkTo('runs', run.run, 'review');
  useKeys({ v: () => location.assign(review || linkTo('runs', run.run, node.number, 'review')) });
  return (
    <div class="stack">
      <RunHead run={run} tab="tree" />
      <Spending run={run} />
      <div class="split">
        <Panel title="Attempts" aside={scores && 'Score by attempt'}>
          {scores}
          <Tree nodes={nodes} selected={node.number} onSelect={select} />
        </Panel>
        <div class="stack">
          <NodePanel run={run.run} node={node} />
          {run.statement.trim() !== run.title && (
            <Panel title="Task">
              <p class="pad statement">{run.statement.trim()}</p>
            </Panel>
          )}
        </div>
      </div>
    </div>
  );
}

function Spending({ run: { score, outcome, attempts, spend, budget } }: { readonly run: RunView }): VNode {
  const used = (title: string, spent: number, limit: number | undefined, format: (value: number) => string): VNode => (
    <Stat title={title} value={format(spent)}>
      {limit !== undefined && [
        `of ${format(limit)}`,
        <Meter share={spent / limit} tone={spent >= limit ? 'amber' : 'grey'} />,
      ]}
    </Stat>
  );
  return (
    <dl class="stats">
      <Stat title="Best score" value={score?.toFixed(2) ?? '–'}>
        <Meter share={score ?? 0} tone={toneOf(outcome ?? '')} />
      </Stat>
      {used('Attempts', attempts, budget.attempts, number)}
      {used('Time', spend.ms, budget.minutes * 60_000, duration)}
      {spend.usd === undefined ? (
        <Stat title="Cost" value="–">
          not reported
        </Stat>
      ) : (
        used('Cost', spend.usd, budget.usd, money)
      )}
      {spend.tokens !== undefined && used('Tokens', spend.tokens, budget.tokens, shortNumber)}
    </dl>
  );
}
