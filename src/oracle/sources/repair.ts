import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { LineCounter, parseDocument, visit } from 'yaml';
import { applyEdits, type Edit } from '../../verify/syntax/nodes.ts';
import { SOURCES_FILE } from './name.ts';

/** A heading that has moved. */
export interface Repair {
  readonly line: number;
  readonly from: string;
  readonly to: string;
  readonly reason: string;
}

/** A patch for `git apply` that changes the headings, and nothing else in the file. */
export function repairDiff(source: string, repairs: readonly Repair[]): string {
  const lines = new LineCounter();
  const document = parseDocument(source, { lineCounter: lines });
  const edits = new Map<Repair, Edit>();
  visit(document, {
    Scalar(key, { value, range }, path) {
      const pair = path.findLast((node) => 'key' in node);
      if (key === 'key' || !range || !pair || !/^sections?$/.test(String(pair.key))) return;
      const [start, end] = range;
      const isMeant = (repair: Repair): boolean =>
        !edits.has(repair) && repair.from === String(value).trim() && lines.linePos(start).line >= repair.line;
      const repair = repairs.findLast(isMeant);
      // The new heading is a page's text, so it is always quoted.
      if (repair)
        edits.set(repair, {
          start,
          end: start + source.slice(start, end).trimEnd().length,
          text: JSON.stringify(repair.to),
        });
    },
  });
  const repaired = applyEdits(source, [...edits.values()]);
  return createTwoFilesPatch(`a/${SOURCES_FILE}`, `b/${SOURCES_FILE}`, source, repaired, undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });
}
