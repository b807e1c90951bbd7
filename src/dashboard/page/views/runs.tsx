import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunRow } from '../../runs.ts';
import { useResource } from '../data.ts';
import { Capped, Empty, PageHead, Panel } from '../parts/basics.tsx';
import { Loaded } from '../parts/messages.tsx';
import { Filter, matches } from '../parts/controls.tsx';
import { RunLine } from '../parts/rows.tsx';
import { labelOf, wordForRun } from '../tones.ts';

const ROWS_AT_ONCE = 50;

export function RunsPage({ revision }: { readonly revision: string }): VNode {
  const runs = useResource<readonly RunRow[]>('runs', { revision });
  const [query, setQuery] = useState('');
  return (
    <div class="stack narrow">
      <PageHead title="Runs">
        <Filter label="Filter by title, state or id" value={query} onChange={setQuery} />
      </PageHead>
      <Loaded from={runs}>
        {(all) => {
          const found = all.filter((run) => matches(query, run.title, run.run, labelOf(wordForRun(run))));
          return (
            <Panel title="Newest first" count={found.length}>
              <Capped items={found} step={ROWS_AT_ONCE}>
                {(run) => <RunLine key={run.run} run={run} />}
              </Capped>
              {all.length === 0 && (
                <Empty icon="tree" title="No runs yet">
                  <code>ratchet run</code> starts one, and it shows here as it goes.
                </Empty>
              )}
              {all.length > 0 && found.length === 0 && <Empty icon="search" title="No run matches" />}
            </Panel>
          );
        }}
      </Loaded>
    </div>
  );
}
