import type { ComponentChildren, VNode } from 'preact';
import type { Review } from '../../../search/state.ts';
import type { Finding } from '../../../verify/finding.ts';
import type { Stage } from '../../../verify/verdict.ts';
import { duration } from '../format.ts';
import { toneOf } from '../tones.ts';
import { Badge } from './basics.tsx';
import { Prose } from './messages.tsx';
import { Icon, type IconName } from './icon.tsx';

const ICONS = new Map<string, IconName>([
  ['passed', 'check'],
  ['failed', 'cross'],
  ['review', 'alert'],
  ['unknown', 'question'],
]);

/** A finding of the verifier's, or a reviewing agent's word. */
export interface Reason extends Omit<Finding, 'severity'> {
  readonly severity: string;
}

interface CheckProps {
  readonly status: string;
  readonly name: string;
  readonly durationMs?: number | undefined;
  readonly children: ComponentChildren;
}

export function Check({ status, name, durationMs = 0, children }: CheckProps): VNode {
  return (
    <li class={`check ${toneOf(status)}`}>
      <span role="img" aria-label={status}>
        <Icon name={ICONS.get(status) ?? 'dash'} />
      </span>
      <b>{name}</b>
      <span class="muted">{children}</span>
      <span class="faint">{durationMs >= 100 && duration(durationMs)}</span>
    </li>
  );
}

export function Stages({ stages }: { readonly stages: readonly Stage[] }): VNode {
  return (
    <ul class="checks">
      {stages.map((stage) => (
        <Check {...stage}>{stage.summary}</Check>
      ))}
    </ul>
  );
}

/** A reviewing agent writes plain lines, which often begin with a place. */
export function reasonsOf(findings: readonly Finding[] = [], review: Review | null): Reason[] {
  const said = (['blocking', 'advisory'] as const).flatMap((severity) =>
    (review?.[severity] ?? []).map((text): Reason => {
      const [, file = null, line, message = text] = /^`?([^\s:`]+):(\d+)`?:?\s+(.+)/s.exec(text) ?? [];
      return { severity, rule: 'the reviewing agent’s word', file, line: line ? Number(line) : null, message };
    }),
  );
  const isNote = ({ severity }: Finding): boolean => severity === 'note';
  return [...findings.filter((finding) => !isNote(finding)), ...said, ...findings.filter(isNote)];
}

export function placeOf({ file, line }: Reason): string {
  return [file, line].filter(Boolean).join(':');
}

export function ReasonCard({ reason, place }: { readonly reason: Reason; readonly place?: ComponentChildren }): VNode {
  const { severity, message, rule, detail } = reason;
  return (
    <div class={`reason-card ${toneOf(severity)}`}>
      <Badge word={severity} />
      <div>
        <p>
          <Prose text={message} />
        </p>
        <p class="origin">
          {place && <span>{place}</span>}
          <span>{rule}</span>
        </p>
        {detail && <pre>{detail}</pre>}
      </div>
    </div>
  );
}

export function AgentWords({ title, text }: { readonly title: string; readonly text: string }): VNode {
  return (
    <figure class="words">
      <figcaption>
        {title} <span class="faint">· the agent’s word, not evidence</span>
      </figcaption>
      <blockquote>{text.trim()}</blockquote>
    </figure>
  );
}
