import { parsePatch, type StructuredPatch } from 'diff';
import { decodeText } from '../base/files.ts';

export interface DiffLine {
  /** `hunk` stands where lines are left out. */
  readonly kind: 'hunk' | 'same' | 'added' | 'removed' | 'remark';
  readonly text: string;
  readonly before?: number;
  readonly after?: number;
}

export interface DiffFile {
  readonly path: string;
  /** What happened to it besides its lines. */
  readonly notes: readonly string[];
  readonly added: number;
  readonly removed: number;
  readonly lines: readonly DiffLine[];
}

const MODE_NAMES: Readonly<Record<string, string>> = { 100755: 'executable', 120000: 'link', 160000: 'submodule' };

export function filesOf(patch: Uint8Array): DiffFile[] {
  const parts = patch.length === 0 ? [] : decodeText(patch).split(/(?<=\n)(?=diff --git )/);
  return parts.flatMap((part) => {
    // The parser passes over git's encoded bytes without a word.
    const [text = '', bytes] = part.split('\nGIT binary patch\n');
    return parsePatch(text).map((file) => fileOf({ ...file, isBinary: bytes !== undefined }));
  });
}

function fileOf(file: StructuredPatch): DiffFile {
  const { oldFileName, newFileName, isCreate, isDelete, isRename, isBinary, oldMode, newMode } = file;
  const pathOf = (name = ''): string => spelledOut(name.replace(/^[ab]\//, ''));
  const lines = file.hunks.flatMap(linesOf);
  const notes = [
    isCreate && 'new',
    isDelete && 'deleted',
    isRename && `moved from ${pathOf(oldFileName)}`,
    isBinary && 'binary',
    oldMode && newMode ? `mode ${oldMode} → ${newMode}` : MODE_NAMES[newMode ?? ''],
  ];
  return {
    path: pathOf(isDelete ? oldFileName : newFileName),
    notes: notes.filter((note) => typeof note === 'string'),
    added: lines.filter(({ kind }) => kind === 'added').length,
    removed: lines.filter(({ kind }) => kind === 'removed').length,
    lines,
  };
}

function linesOf({ oldStart, newStart, lines }: StructuredPatch['hunks'][number]): DiffLine[] {
  let [before, after] = [oldStart, newStart];
  const numbered = lines.map((line): DiffLine => {
    const text = spelledOut(line.slice(1).replace(/\r$/, ''));
    if (line.startsWith('+')) return { kind: 'added', text, after: after++ };
    if (line.startsWith('-')) return { kind: 'removed', text, before: before++ };
    if (line.startsWith('\\')) return { kind: 'remark', text: text.trim() };
    return { kind: 'same', text, before: before++, after: after++ };
  });
  return Math.max(oldStart, newStart) > 1 ? [{ kind: 'hunk', text: '' }, ...numbered] : numbered;
}

/** A reviewer must see the characters that hide or reorder code, so they are named and not dropped. */
function spelledOut(text: string): string {
  return text.replace(
    /[^\P{Cc}\t]|[\p{Cf}\p{Zl}\p{Zp}]/gu,
    (found) => `⟨U+${found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}
