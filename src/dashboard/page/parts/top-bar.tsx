import type { VNode } from 'preact';
import { linkTo } from '../route.ts';
import { switchTheme } from '../theme.ts';
import { Icon } from './icon.tsx';

export const TABS = [
  { path: '', title: 'Inbox', icon: 'inbox' },
  { path: 'runs', title: 'Runs', icon: 'tree' },
  { path: 'queue', title: 'Queue', icon: 'board' },
  { path: 'trends', title: 'Trends', icon: 'chart' },
  { path: 'redteam', title: 'Red team', icon: 'shield' },
] as const;

interface TopBarProps {
  readonly name: string | undefined;
  readonly tab: string;
  readonly needs: number;
  readonly isLive: boolean;
  readonly onHelp: () => void;
}

export function TopBar({ name, tab, needs, isLive, onHelp }: TopBarProps): VNode {
  return (
    <header class="top-bar">
      <a class="brand" href={linkTo()}>
        <img src="icon.svg" alt="Ratchet" width={22} height={22} />
        <span>{name ?? 'Ratchet'}</span>
      </a>
      <nav aria-label="Views">
        {TABS.map(({ path, title, icon }) => (
          <a href={linkTo(path)} aria-current={path === tab ? 'page' : undefined}>
            <Icon name={icon} />
            {title}
            {path === '' && needs > 0 && <span class="count amber">{needs}</span>}
          </a>
        ))}
      </nav>
      <span class={`link-state ${isLive ? 'green' : 'red'}`}>{isLive ? 'Live' : 'Offline'}</span>
      <button class="tool" aria-label="Light or dark" title="Light or dark" onClick={switchTheme}>
        <Icon name="theme" />
      </button>
      <button class="tool wide-only" aria-label="Keys" title="Keys" onClick={onHelp}>
        <Icon name="question" />
      </button>
    </header>
  );
}
