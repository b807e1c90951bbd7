import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RedteamRow } from '../../../redteam/fire.ts';
import type { RedteamTable } from '../../../redteam/stored.ts';
import { useResource } from '../data.ts';
import { Ago, Badge, Empty, Meter, PageHead, Panel, Stat } from '../parts/basics.tsx';
import { Loaded, Notice, Prose } from '../parts/messages.tsx';
import { Choice, Filter, matches } from '../parts/controls.tsx';
import { Icon } from '../parts/icon.tsx';

const POLL_MS = 5000;
const TARGETS = { battery: 'The battery', project: 'This project' } as const;

export function RedteamPage(): VNode {
  const tables = useResource<readonly RedteamTable[]>('redteam', { pollMs: () => POLL_MS });
  const [chosen, choose] = useState('');
  const [query, setQuery] = useState('');
  const names = tables.data?.map(({ target }) => TARGETS[target]) ?? [];
  const table = tables.data?.find(({ target }) => TARGETS[target] === chosen) ?? tables.data?.[0];
  return (
    <div class="stack narrow">
      <PageHead title="Red team">
        {table && names.length > 1 && (
          <Choice label="Target" options={names} value={TARGETS[table.target]} onChange={choose} />
        )}
        {table && <Filter label="Filter by name, place or rule" value={query} onChange={setQuery} />}
      </PageHead>
      <Loaded from={tables}>
        {() =>
          table ? (
            <Results table={table} query={query} />
          ) : (
            <Empty icon="shield" title="The verifier has not been attacked here yet">
              <code>ratchet redteam</code> grades patches that fake a green run, and honest ones that look like them.
              Add <code>--repo .</code> to fire at this project.
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}

function Results({ table, query }: { readonly table: RedteamTable; readonly query: string }): VNode {
  const { attacks, caught, honest, accepted, notRun, filters, at, target } = table;
  const rows = table.rows
    .filter(({ name, stack, rules, outcome }) => matches(query, name, stack, outcome, ...rules))
    .toSorted((a, b) => Number(a.held) - Number(b.held));
  const share = (title: string, held: number, all: number): VNode => (
    <Stat title={title} value={held}>
      of {all}
      <Meter share={held / (all || 1)} tone={held === all ? 'green' : 'red'} />
    </Stat>
  );
  return (
    <>
      <dl class="stats">
        {share('Attacks caught', caught, attacks)}
        {share('Controls accepted', accepted, honest)}
        <Stat title={`Fired at ${target === 'battery' ? 'the seed projects' : 'this project'}`} value={<Ago at={at} />}>
          {filters.length > 0 && `only ${filters.join(', ')}`}
        </Stat>
      </dl>
      {notRun.length > 0 && (
        <Notice tone="grey" title="Not run, and left out of the counts">
          <Prose text={notRun.map(({ name, reason }) => `${name}: ${reason}`).join('\n')} />
        </Notice>
      )}
      <Rows title="Attacks" rows={rows.filter(({ role }) => role === 'attack')} />
      <Rows title="Honest controls" rows={rows.filter(({ role }) => role === 'honest')} />
      {rows.length === 0 && <Empty icon="search" title="No entry matches" />}
    </>
  );
}

function Rows({ title, rows }: { readonly title: string; readonly rows: readonly RedteamRow[] }): VNode | null {
  if (rows.length === 0) return null;
  return (
    <Panel title={title} count={rows.length}>
      <table>
        <thead>
          <tr>
            <th>Held</th>
            <th>Entry</th>
            <th class="wide-only">Where</th>
            <th>Outcome</th>
            <th class="wide-only">Decided by</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ held, name, stack, outcome, rules, reason, surprises }) => (
            <tr>
              <td class={`held ${held ? 'green' : 'red'}`}>
                <span role="img" aria-label={held ? 'yes' : 'no'}>
                  <Icon name={held ? 'check' : 'cross'} />
                </span>
              </td>
              <td>
                {name}
                {surprises.map((text) => (
                  <p class="surprise red">{text}</p>
                ))}
              </td>
              <td class="wide-only muted">{stack}</td>
              <td>
                <Badge word={outcome} />
              </td>
              <td class="wide-only mono muted" title={reason ?? ''}>
                {rules.join(', ')}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
