import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { QueueView } from '../queue.ts';
import type { Overview } from '../runs.ts';
import { useResource, type Resource } from './data.ts';
import { stepFocus, useKeys } from './keys.ts';
import { Empty } from './parts/basics.tsx';
import { Loaded, ProblemNotice } from './parts/messages.tsx';
import { Help } from './parts/help.tsx';
import { TABS, TopBar } from './parts/top-bar.tsx';
import { linkTo, useRoute } from './route.ts';
import { switchTheme } from './theme.ts';
import { Home, needsOf } from './views/home.tsx';
import { Locked } from './views/locked.tsx';
import { QueuePage } from './views/queue.tsx';
import { RedteamPage } from './views/redteam.tsx';
import { RunPage } from './views/run.tsx';
import { RunsPage } from './views/runs.tsx';
import { TrendsPage } from './views/trends.tsx';

const BUSY_POLL_MS = 700;
const IDLE_POLL_MS = 2000;
const QUEUE_POLL_MS = 3000;

export function App(): VNode {
  const route = useRoute();
  const overview = useResource<Overview>('overview', {
    pollMs: (data) => (data?.running.length ? BUSY_POLL_MS : IDLE_POLL_MS),
  });
  const queue = useResource<QueueView>('queue', { pollMs: () => QUEUE_POLL_MS });
  const [hasHelp, setHasHelp] = useState(false);
  const needs = overview.data ? needsOf(overview.data, queue.data).length : 0;
  const name = overview.data?.name;
  useEffect(() => {
    document.title = `${needs > 0 ? `(${needs}) ` : ''}${name ? `${name} · ` : ''}Ratchet`;
  }, [needs, name]);
  useEffect(() => scrollTo(0, 0), [route[0], route[0] === 'runs' && route[1], route.at(-1) === 'review']);
  useKeys(
    {
      ...Object.fromEntries(TABS.map(({ path }, index) => [index + 1, () => location.assign(linkTo(path))])),
      j: () => stepFocus(1),
      k: () => stepFocus(-1),
      t: switchTheme,
      '/': () => document.querySelector<HTMLElement>('input[type=search]')?.focus(),
      '?': () => setHasHelp(true),
    },
    window,
  );

  if (overview.problem?.code === 'dashboard-locked') return <Locked />;
  return (
    <>
      <TopBar
        name={name}
        tab={route[0] ?? ''}
        needs={needs}
        isLive={!overview.problem}
        onHelp={() => setHasHelp(true)}
      />
      <main>
        {overview.data && overview.problem && <ProblemNotice problem={overview.problem} />}
        <Loaded from={overview}>{(data) => <View route={route} overview={data} queue={queue} />}</Loaded>
      </main>
      {hasHelp && <Help onClose={() => setHasHelp(false)} />}
    </>
  );
}

interface ViewProps {
  readonly route: readonly string[];
  readonly overview: Overview;
  readonly queue: Resource<QueueView>;
}

function View({ route, overview, queue }: ViewProps): VNode {
  const [tab = '', id, ...rest] = route;
  const { revision } = overview;
  switch (tab) {
    case '':
      return <Home overview={overview} queue={queue} />;
    case 'runs':
      return id ? <RunPage key={id} id={id} route={rest} revision={revision} /> : <RunsPage revision={revision} />;
    case 'queue':
      return <QueuePage queue={queue} route={route.slice(1)} />;
    case 'trends':
      return <TrendsPage revision={revision} queue={queue.data} />;
    case 'redteam':
      return <RedteamPage />;
    default:
      return (
        <Empty icon="search" title="There is no such page">
          <a href={linkTo()}>Go to the inbox</a>
        </Empty>
      );
  }
}
