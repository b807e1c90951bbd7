import type { MarkedToken, Token } from 'marked';
import { blocksOf } from '../markdown-blocks.ts';

export const CRITERIA_HEADING = 'Acceptance criteria';

const HEADING = /^[\W\d_]*acceptance\s+criteri(?:a|on)[\W_]*(?:\(.*\)[\W_]*)?$/i;
/** The last line of wrapped prose is no heading. */
const SENTENCE_END = /^[ \t]*a.*[^:]$/;
const BOLD_LINE = /^(\*\*|__).+\1:?$/;
const LABEL_LINE = /^[^\n]{1,60}:$/;
/** How people begin an item that Markdown does not take for one: a box alone, a pasted bullet, or no space after a dash. */
const LOOSE_ITEM = /^[ \t]*(?:[•●◦▪‣·–—☐☑][ \t]*|[-*+](?=\[|\p{L}[^*\n]*$)|(?=\[[ xX]?\][^(]))/gmu;
/** Deeper than any heading of Markdown's. */
const [BOLD_DEPTH, LABEL_DEPTH] = [7, 8];

export interface Outline {
  /** The first top-level heading. */
  readonly heading: string | undefined;
  readonly criteria: readonly string[];
}

/** Reads the body as a forge renders it, so that a heading in fenced text or in a comment is none. */
export function outlineOf(body: string, file: string): Outline {
  const criteria: string[] = [];
  let heading: string | undefined;
  let sectionDepth: number | undefined;
  for (const token of blocksOf(body, file).flatMap(splitAtLabel)) {
    const depth = depthOf(token);
    if (depth === undefined || !('text' in token)) {
      if (sectionDepth !== undefined) criteria.push(...criteriaIn(token, file));
      continue;
    }
    if (HEADING.test(token.text.slice(0, 200))) sectionDepth = depth;
    // Before the first item, a line that ends in a colon leads into the list.
    else if (depth <= (sectionDepth ?? 0) && (depth < LABEL_DEPTH || criteria.length > 0)) sectionDepth = undefined;
    if (depth === 1 && sectionDepth === undefined) heading ??= token.text;
  }
  return { heading, criteria };
}

/** With no empty line around it, a typed heading is one paragraph with its neighbours. */
function splitAtLabel(token: MarkedToken): MarkedToken[] {
  const lines = token.type === 'paragraph' ? token.text.split('\n') : [];
  const at = lines.findIndex((line) => HEADING.test(line.slice(0, 200)) && !SENTENCE_END.test(line));
  if (token.type !== 'paragraph' || at === -1) return [token];
  return [lines.slice(at, at + 1), lines.slice(at + 1)].map((part) => ({ ...token, text: part.join('\n').trim() }));
}

/** Undefined for what heads nothing. */
function depthOf(token: MarkedToken): number | undefined {
  if (token.type === 'heading') return token.depth;
  if (token.type !== 'paragraph') return undefined;
  if (BOLD_LINE.test(token.text)) return BOLD_DEPTH;
  return LABEL_LINE.test(token.text) || (token.text.length <= 200 && HEADING.test(token.text))
    ? LABEL_DEPTH
    : undefined;
}

function criteriaIn(token: MarkedToken, file: string): string[] {
  const isLoose = token.type === 'paragraph' || (token.type === 'code' && token.codeBlockStyle === 'indented');
  return isLoose ? blocksOf(token.text.replace(LOOSE_ITEM, '- '), file).flatMap(itemsOf) : itemsOf(token);
}

function itemsOf(token: Token): string[] {
  const list = token as MarkedToken;
  if (list.type !== 'list') return [];
  return list.items.flatMap(({ tokens }) => {
    const words = tokens.filter(({ type }) => type === 'text' || type === 'paragraph').map(({ raw }) => raw);
    const text = words
      .join(' ')
      .replace(/\s+/g, ' ')
      .replace(/^ ?\[[ x]?\](?!\()/i, '')
      .trim();
    return [...(text === '' ? [] : [text]), ...tokens.flatMap(itemsOf)];
  });
}
