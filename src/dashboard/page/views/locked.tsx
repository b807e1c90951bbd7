import type { VNode } from 'preact';
import { refresh } from '../data.ts';
import { Empty } from '../parts/basics.tsx';
import { keepToken } from '../token.ts';

export function Locked(): VNode {
  const onInput = ({ currentTarget }: { readonly currentTarget: HTMLInputElement }): void => {
    keepToken(currentTarget.value);
    refresh();
  };
  return (
    <main class="locked">
      <Empty icon="lock" title="This browser does not have the token">
        Open the URL that <code>ratchet dashboard</code> printed, or paste it here. The token is new at each start.
      </Empty>
      <input
        type="text"
        aria-label="The printed URL"
        placeholder="Paste the printed URL"
        autoComplete="off"
        onInput={onInput}
      />
    </main>
  );
}
