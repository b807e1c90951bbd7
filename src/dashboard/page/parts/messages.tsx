import type { VNode } from 'preact';
import type { Problem } from '../../answers.ts';
import type { Resource } from '../data.ts';
import { sentence } from '../format.ts';
import type { Tone } from '../tones.ts';
import type { Titled } from './basics.tsx';
import { Icon } from './icon.tsx';

/** Ratchet's own messages put commands between backticks. */
export function Prose({ text }: { readonly text: string }): VNode {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>;
}

export function Notice({ tone, title, children }: Titled & { readonly tone: Tone }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'red' ? 'alert' : 'status'}>
      <Icon name={tone === 'green' ? 'check' : 'alert'} />
      <div>
        <strong>
          <Prose text={title} />
        </strong>
        {children && <p>{children}</p>}
      </div>
    </div>
  );
}

export function ProblemNotice({ problem }: { readonly problem: Problem }): VNode {
  return (
    <Notice tone="red" title={sentence(problem.message)}>
      <Prose text={sentence(problem.hint)} />
    </Notice>
  );
}

interface LoadedProps<Data> {
  readonly from: Resource<Data>;
  readonly children: (data: Data) => VNode;
}

/** That the server is gone is said once, at the top of the page. Any other problem takes the place of stale data. */
export function Loaded<Data>({ from: { data, problem }, children }: LoadedProps<Data>): VNode {
  if (problem && !(data && problem.code === 'offline')) return <ProblemNotice problem={problem} />;
  return data ? (
    children(data)
  ) : (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}
