import type { VNode } from 'preact';
import { gainOf, type Movements } from '../../../verify/metrics/movement.ts';
import type { VerdictData } from '../../../verify/verdict.ts';
import type { ReviewView } from '../../review.ts';
import { count, number } from '../format.ts';
import { Badge, Capped, Panel } from './basics.tsx';

import { Icon } from './icon.tsx';
import { Check, Stages } from './verdict.tsx';

const PROOF_AT_ONCE = 8;

/** What Ratchet itself measured and signed. */
export function Grounds({ view: { verdict, chain } }: { readonly view: ReviewView }): VNode {
  return (
    <div class="stack">
      {verdict && (
        <Panel
          title="Verdict"
          aside={[<span>score {verdict.score.toFixed(2)}</span>, <Badge word={verdict.outcome} />]}
        >
          <Stages stages={verdict.stages} />
          {verdict.sandbox === 'none' && <p class="pad muted">It was graded without a sandbox.</p>}
        </Panel>
      )}
      {verdict && <Proof verdict={verdict} />}

      {Object.keys(verdict?.metrics ?? {}).length > 0 && <Metrics metrics={verdict?.metrics ?? {}} />}
      {chain && (
        <Panel title="Receipts" aside={<Badge word={chain.intact ? 'intact' : 'broken'} />}>
          <dl class="pairs pad">
            <dt>Chain</dt>
            <dd>
              {chain.fault?.message ??
                `${count(chain.receipts, 'signed receipt')}, ${chain.sealed ? 'sealed' : 'still open'}`}
            </dd>
            <dt>Head</dt>
            <dd class="mono" title={chain.head ?? ''}>
              {chain.head?.slice(0, 24) ?? '–'}
            </dd>
          </dl>
        </Panel>
      )}
    </div>
  );
}

function Proof({ verdict: { proof, targets } }: { readonly verdict: VerdictData }): VNode {
  return (
    <Panel
      title="Proof"
      count={proof.length}
      aside={targets.total > 0 && `${targets.passed} of ${count(targets.total, 'target')}`}
    >
      <div class="pad proof">
        <Capped items={proof} step={PROOF_AT_ONCE}>
          {(test, index) => {
            const [file, ...name] = test.split('::');
            return (
              <>
                {!proof[index - 1]?.startsWith(`${file}::`) && <p class="mono faint">{file}</p>}
                <p class="green">
                  <Icon name="check" />
                  {name.join('::') || 'the whole file'}
                </p>
              </>
            );
          }}
        </Capped>
        {proof.length === 0 && <p class="muted">No test went from failing to passing.</p>}
      </div>
    </Panel>
  );
}

function Metrics({ metrics }: { readonly metrics: Movements }): VNode {
  return (
    <Panel title="Metrics">
      <ul class="checks">
        {Object.entries(metrics).map(([name, movement]) => (
          <Check name={name} status={gainOf(movement) > 0 ? 'passed' : gainOf(movement) < 0 ? 'review' : 'unchanged'}>
            {number(movement.base)} → {number(movement.candidate)}
          </Check>
        ))}
      </ul>
    </Panel>
  );
}
