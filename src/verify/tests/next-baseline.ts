import type { Examination } from '../examination.ts';
import { runOf, type CheckRun, type Suite } from './suite.ts';

/**
 * A candidate that lands is the next base. Where its `changed` test files passed apart from the others, the two
 * runs are kept as one of the whole suite.
 */
export async function keepAsBaseline(
  { lab, sides }: Examination,
  judged: Suite,
  narrow: Suite,
  changed: ReadonlySet<string>,
): Promise<void> {
  for (const part of narrow.runs) {
    const rest = runOf(judged, part.check.name);
    if (!rest || part.only === undefined || ![rest, part].every(isSpotless)) continue;
    const [others, own] = [rest.observation, part.observation];
    const fresh = own.report?.rows ?? [];
    const replaced = new Set([...changed, ...fresh.map(({ file }) => file)]);
    const rows = [...(others.report?.rows ?? []).filter(({ file }) => !replaced.has(file)), ...fresh];
    await lab.keepWhole(part.check, sides.own, {
      ...own,
      report: { rows, isComplete: true },
      durationMs: others.durationMs + own.durationMs,
      written: [...new Set([...others.written, ...own.written])],
    });
  }
}

function isSpotless({ observation: { status, report }, canNarrow }: CheckRun): boolean {
  return status === 0 && canNarrow && report?.isComplete === true;
}
