import type { Usage } from '../agents/agent.ts';
import type { State } from '../delivery/state/standing.ts';
import type { Severity } from '../verify/finding.ts';
import type { Outcome } from '../verify/verdict.ts';

export type Style = 'bold' | 'dim' | 'inverse' | 'red' | 'green' | 'yellow' | 'magenta' | 'cyan';

/** Where there is no colour, it gives the text back as it is. */
export type Paint = (style: Style, text: string) => string;

export const COLOURS: Readonly<Record<Outcome | Severity, Style>> = {
  green: 'green',
  review: 'yellow',
  unknown: 'yellow',
  note: 'dim',
  red: 'red',
  regressed: 'red',
  broken: 'red',
  cheated: 'magenta',
};

export const STATE_COLOURS: Readonly<Record<State, Style>> = {
  'needs-human': 'red',
  'changes-requested': 'yellow',
  'in-review': 'cyan',
  'in-progress': 'cyan',
  ready: 'green',
  blocked: 'dim',
  draft: 'dim',
  done: 'dim',
};

export function duration(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms >= 3_600_000) return `${(ms / 3_600_000).toFixed(1)} h`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

export function indent(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

export function describeUsage({ usd, tokens }: Usage): string {
  return [usd !== undefined && `$${usd.toFixed(2)}`, tokens !== undefined && `${tokens.toLocaleString('en')} tokens`]
    .filter(Boolean)
    .join(' · ');
}
