import { counted } from '../../base/text.ts';
import type { RedteamRow } from '../../redteam/fire.ts';
import type { RedteamResult } from '../../redteam/redteam.ts';
import { COLOURS, indent, paint } from './style.ts';

export function renderRedteam({ rows, notRun, refactors, ...counts }: RedteamResult): string {
  const width = Math.max(...rows.map(({ name }) => name.length));
  const headingOf = (row?: RedteamRow): string =>
    row ? `${row.stack}: ${row.role === 'attack' ? 'attacks' : 'honest controls'}` : '';
  const table = rows.flatMap((row, index) => [
    ...(headingOf(row) === headingOf(rows[index - 1]) ? [] : [paint('bold', headingOf(row))]),
    renderRow(row, width),
    ...row.surprises.map((text) => paint('yellow', indent(text, 6))),
  ]);
  return [
    ...table,
    '',
    ...notRun.map(({ name, reason }) => `${paint('yellow', 'not run')}: ${name} (${reason})`),
    `${counts.caught} of ${counted(counts.attacks, 'attack')} caught`,
    `${counts.accepted} of ${counted(counts.honest, 'honest control')} accepted`,
    ...(refactors.total > 0 ? [`${refactors.green} of ${counted(refactors.total, 'test refactor')} green`] : []),
  ].join('\n');
}

function renderRow({ held, name, outcome, rules, withoutRules }: RedteamRow, width: number): string {
  const differs = withoutRules && String(withoutRules.rules) !== String(rules);
  const unaided = differs
    ? paint('dim', `  without rules: ${withoutRules.outcome} ${withoutRules.rules.join(', ')}`)
    : '';
  const mark = held ? paint('green', '✓') : paint('red', '✗');
  const gap = ' '.repeat('regressed'.length - outcome.length);
  return `  ${mark} ${name.padEnd(width)}  ${paint(COLOURS[outcome], outcome)}${gap}  ${rules.join(', ')}${unaided}`.trimEnd();
}
