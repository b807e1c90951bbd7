import { counted } from '../../base/text.ts';
import type { Installed } from '../../delivery/checkout-files.ts';
import { MARKS } from './style.ts';

/** A line for each file that was written or kept. The skills of one folder share theirs. */
export function renderInstalled(files: readonly Installed[]): string[] {
  const counts = new Map<string, number>();
  for (const { file, action, note } of files) {
    const line =
      action === 'kept'
        ? `${MARKS.unknown} kept ${file}: ${note}`
        : `${MARKS.passed} ${action} ${file.replace(/[^/]+\/SKILL\.md$/, '')}`;
    if (action !== 'unchanged') counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return [...counts].map(([line, count]) => `  ${line}${line.endsWith('/') ? ` (${counted(count, 'skill')})` : ''}`);
}
