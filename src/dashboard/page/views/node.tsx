import type { VNode } from 'preact';
import type { NodeView } from '../../../search/node-record.ts';
import type { TreeNode } from '../../../search/tree.ts';
import { useResource } from '../data.ts';
import { money, shortCommit } from '../format.ts';
import { Badge, Capped, Panel } from '../parts/basics.tsx';
import { Loaded } from '../parts/messages.tsx';
import { AgentWords, ReasonCard, Stages, placeOf, reasonsOf } from '../parts/verdict.tsx';
import { linkTo } from '../route.ts';
import { wordForNode } from '../tones.ts';

const REASONS_AT_ONCE = 5;

interface NodeProps {
  readonly run: string;
  readonly node: TreeNode;
}

export function NodePanel({ run, node }: NodeProps): VNode {
  const { number, parent, agent, commit, usage, status, reason } = node;
  const diff = commit && number > 0 && <a href={linkTo('runs', run, number, 'review')}>See its diff</a>;
  return (
    <Panel title={number === 0 ? 'Where it starts' : `Attempt ${number}`} aside={diff}>
      <p class="pad meta">
        <Badge word={wordForNode(node)} />
        {agent && <span>{agent}</span>}
        {parent !== null && <span>from {parent || 'the start'}</span>}
        {usage.usd !== undefined && <span>{money(usage.usd)}</span>}
        {commit && <span class="mono">{shortCommit(commit)}</span>}
      </p>
      {status === 'working' ? <AgentWords title="Now" text={reason || 'Starting'} /> : <Record run={run} node={node} />}
    </Panel>
  );
}

function Record({ run, node }: NodeProps): VNode {
  const detail = useResource<NodeView>(`runs/${run}/${node.number}`, { revision: node.status });
  return (
    <Loaded from={detail}>
      {({ verdict, review, outbox, ending, stat }) => (
        <>
          <Capped items={reasonsOf(verdict?.findings, review)} step={REASONS_AT_ONCE}>
            {(reason) => <ReasonCard reason={reason} place={placeOf(reason)} />}
          </Capped>
          {verdict && <Stages stages={verdict.stages} />}
          {ending && ending.kind !== 'finished' && (
            <p class="pad muted">
              The turn ended as {ending.kind}
              {'message' in ending && `: ${ending.message}`}
            </p>
          )}
          {outbox?.summary && <AgentWords title="Summary" text={outbox.summary} />}
          {outbox?.findings.map((text) => (
            <AgentWords title="Noticed" text={text} />
          ))}
          {stat && <pre class="pad stat-lines">{stat.replace(/^ /gm, '')}</pre>}
        </>
      )}
    </Loaded>
  );
}
