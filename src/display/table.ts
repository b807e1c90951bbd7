import { stripVTControlCharacters } from 'node:util';
import type { Paint } from './style.ts';

/** Columns as wide as their widest cell. Cells may be painted. */
export function tableLines(heading: readonly string[], rows: readonly (readonly string[])[], paint: Paint): string[] {
  const all = [...(heading.length > 0 ? [heading.map((cell) => paint('dim', cell))] : []), ...rows];
  const widthOf = (cell = ''): number => stripVTControlCharacters(cell).length;
  const widths = (all[0] ?? []).map((_, column) => all.reduce((most, row) => Math.max(most, widthOf(row[column])), 0));
  const padded = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return all.map((row) => row.map(padded).join('  ').trimEnd());
}
