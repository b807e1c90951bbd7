import { clip, closingNothing, firstLine, plainText } from '../base/text.ts';

/** How long a list in a comment or a pull request gets. */
export const MAX_LISTED = 20;
const MAX_WORDS_LENGTH = 6000;
const MAX_CELL_LENGTH = 200;
const CUT = '\n\n*The rest does not fit here.*';

/** A fenced block, which runs to the end of the text where nothing closes it. */
export const FENCED =
  /^ {0,3}(?<fence>`{3,}(?![^`\n]*`)|~{3,}(?!~))[^]*?(?:(?<close>^ {0,3}\k<fence>[`~]*[ \t]*$)|(?![^]))/gm;

/** In a fence, an agent's words can close no item, mention nobody and pass for nothing that Ratchet says. */
export function fenced(text: string, maxLength = MAX_WORDS_LENGTH): string {
  const shown = clip(plainText(text).trim(), maxLength).replace(/`{10,}/g, (run) => run.replace(/.{9}/g, '$& '));
  const longest = Math.max(2, ...(shown.match(/`{3,}/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${shown}\n${fence}`;
}

export function code(text: string): string {
  return `\`${firstLine(text.replaceAll('`', "'"), 300) || ' '}\``;
}

/** For a table, where a bar ends the cell even within code. */
export function cell(text: string): string {
  return text && code(clip(text.replace(/\s+/g, ' '), MAX_CELL_LENGTH)).replace(/\\*\|/g, String.raw`\|`);
}

/** A person's line of Markdown, shown as prose that mentions nobody, closes nothing and opens no tag. */
export function inert(line: string): string {
  return plainText(line).replace(/((?<!`)`[^`]+`(?!`))|`+|[^`]+/g, (part, span?: string) =>
    span === undefined
      ? closingNothing(part)
          .replace(/[\\`<]/g, String.raw`\$&`)
          .replace(/(?<![a-z\d])@|&(?=#?\w+;)/gi, '$&\u200B')
      : part,
  );
}

/** As much as fits, with no fence or code span left open, and no half of a character that a forge would replace. */
export function fitted(markdown: string, maxLength: number): string {
  const whole = markdown.replace(/\p{Cs}/gu, '\uFFFD');
  const closed = whole + closerOf(whole);
  if (closed.length <= maxLength) return closed;
  const longest = [...whole.matchAll(FENCED)].reduce(
    (most, { groups }) => Math.max(most, groups?.['fence']?.length ?? 0),
    0,
  );
  const start = whole.slice(0, Math.max(0, maxLength - CUT.length - longest - 1)).replace(/\p{Cs}$/u, '');
  const lastLine = start.lastIndexOf('\n') + 1;
  const kept = (/`|~~/.test(start.slice(lastLine)) ? start.slice(0, lastLine) : start).trimEnd();
  return kept + closerOf(kept) + CUT;
}

function closerOf(markdown: string): string {
  const { fence, close } = [...markdown.matchAll(FENCED)].at(-1)?.groups ?? {};
  return fence && close === undefined ? `\n${fence}` : '';
}
