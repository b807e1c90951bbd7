import { styleText } from 'node:util';
import type { Usage } from '../../agents/agent.ts';
import type { Severity } from '../../verify/finding.ts';
import type { Outcome, Stage } from '../../verify/verdict.ts';

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'magenta' | 'cyan';

export type Paint = (style: Style, text: string) => string;

export function painter(stream: NodeJS.WriteStream): Paint {
  const hasColour = stream.isTTY && !process.env['NO_COLOR'] && process.env['TERM'] !== 'dumb';
  return (style, text) => (hasColour ? styleText(style, text) : text);
}

export const paint = painter(process.stdout);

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

export const MARKS: Readonly<Record<Stage['status'], string>> = {
  passed: paint('green', '✓'),
  failed: paint('red', '✗'),
  review: paint('yellow', '?'),
  unknown: paint('yellow', '!'),
  skipped: paint('dim', '·'),
};

export function duration(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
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
