import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { remember } from '../base/memo.ts';
import { clip, plainText } from '../base/text.ts';

const MAX_WRAPPED_LINES = 2000;
const MAX_REMEMBERED = 16;
const MAX_CAUSE_LENGTH = 220;
const TAB = '    ';

const wrapped = new Map<string, readonly string[]>();
const widths = new Map<string, number>();

/** Breaks painted text at words. The rest of a line keeps its indent. */
export function wrap(text: string, width: number): readonly string[] {
  if (wrapped.size > MAX_REMEMBERED) wrapped.clear();
  return remember(wrapped, `${width} ${text}`, () => {
    const lines = text.replaceAll('\t', TAB).split('\n');
    const more = lines.length - MAX_WRAPPED_LINES;
    const shown = lines.slice(0, MAX_WRAPPED_LINES).flatMap((line) => wrapLine(line, width));
    return more > 0 ? [...shown, `… and ${more} more lines`] : shown;
  });
}

function wrapLine(line: string, width: number): string[] {
  if (stringWidth(line) <= width) return [line];
  const indent = ' '.repeat(Math.min(line.length - line.trimStart().length, Math.floor(width / 2)));
  // What follows a mark, such as a stage's, lines up behind it.
  const hang = /^[^\p{L}\p{N}] /u.test(stripVTControlCharacters(line).trimStart()) ? '  ' : '';
  return wrapAnsi(line, width - indent.length - hang.length, { hard: true })
    .split('\n')
    .map((part, index) => `${indent}${index > 0 ? hang : ''}${part}`);
}

/** Cuts plain text into pieces of at most `width` columns, and drops nothing. It is quick enough for a whole patch. */
export function fold(text: string, width: number): string[] {
  const pieces: string[] = [];
  let [piece, used] = ['', 0];
  for (const character of text.replaceAll('\t', TAB)) {
    const columns = character < '\u007f' ? 1 : remember(widths, character, () => stringWidth(character));
    if (used + columns > width) {
      pieces.push(piece);
      [piece, used] = ['', 0];
    }
    piece += character;
    used += columns;
  }
  return [...pieces, piece];
}

/** `left` and `right` at the two ends of a line. Where both do not fit, `left` is cut. */
export function spread(
  left: string,
  right: string,
  width: number,
  fill = (count: number) => ' '.repeat(count),
): string {
  const room = Math.max(2, width - stringWidth(right) - 2);
  const start =
    stringWidth(left) <= room
      ? left
      : `${wrapAnsi(left, room - 1, { hard: true, trim: false })
          .split('\n')[0]
          ?.trimEnd()}…`;
  return `${start}${fill(Math.max(0, width - stringWidth(start) - stringWidth(right)))}${right}`;
}

export function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}

/** The cause is kept short, so that a footer has room for the next step too. */
export function faultText(cause: string, hint: string): string {
  return plainText(`${clip(oneLine(cause), MAX_CAUSE_LENGTH)}${hint && `\nhint: ${hint}`}`);
}

export function clamp(value: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(value, highest));
}
