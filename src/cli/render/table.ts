import { tableLines } from '../../display/table.ts';
import { paint } from './style.ts';

export function table(heading: readonly string[], rows: readonly (readonly string[])[]): string {
  return tableLines(heading, rows, paint).join('\n');
}
